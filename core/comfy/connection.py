"""Requests to one server, each bounded in time as a whole and tried a bounded number of times."""

from __future__ import annotations

import queue
import threading
import time
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import unquote

import urllib3
from urllib3.exceptions import ConnectTimeoutError, HTTPError, LocationParseError, SSLError

from ...errors import EpigError
from .graph import Json

GATEWAY_ERRORS = (429, 502, 503, 504)
LONGEST_PAUSE = 15  # seconds between two tries


class ServerError(EpigError):
    """This server cannot do the run: it is gone, or cannot execute the graph for any row."""


class UnansweredError(ServerError):
    """A request may or may not have reached the server."""


@dataclass(frozen=True)
class Address:
    """Where a server is, and how long to bear with it. The default retries span a minute."""

    url: str
    timeout: float = 30.0
    retries: int = 8
    job_timeout: float = 1800.0


class Reply(NamedTuple):
    status: int
    reason: str | None
    data: bytes


class Connection:
    """A direct one: urllib3 reads no proxy settings, and redirects are not followed."""

    def __init__(self, address: Address) -> None:
        self._address = address
        try:
            url = urllib3.util.parse_url(address.url if "://" in address.url else f"http://{address.url}")
        except LocationParseError:
            url = urllib3.util.Url()
        if url.scheme not in ("http", "https") or not url.host:
            raise EpigError("The server's address should look like http://127.0.0.1:8188.")
        self.url = url._replace(auth=None, query=None, fragment=None).url.rstrip("/")
        headers = urllib3.make_headers(basic_auth=unquote(url.auth)) if url.auth else None
        self._pool = urllib3.PoolManager(headers=headers, timeout=address.timeout, retries=False)

    def close(self) -> None:
        self._pool.clear()

    def request(
        self, path: str, body: Json | None = None, repeatable: bool = True, retries: int | None = None
    ) -> Reply:
        """GET, or POST a body. A request that is not `repeatable` is only tried again if it was surely not sent."""
        tries = 1 + (self._address.retries if retries is None else retries)
        for attempt in range(tries):
            if attempt > 1:
                time.sleep(min(2 ** (attempt - 2), LONGEST_PAUSE))
            try:
                reply = self._in_time(path, body)
            except (ConnectTimeoutError, SSLError) as error:  # A refused connection is the first kind too.
                cause = str(error.__cause__ or error)
                continue
            except (HTTPError, OSError) as error:
                cause = str(error)
            else:
                if reply.status not in GATEWAY_ERRORS:
                    return reply
                cause = f"HTTP {reply.status} {reply.reason}"
            if not repeatable:
                raise UnansweredError(f"{self.url} did not answer {path} ({cause}).")
        raise ServerError(
            f"No answer from ComfyUI at {self.url} after {tries} {'tries' if tries > 1 else 'try'} ({cause}). "
            "Check that it is running at that address."
        )

    def _in_time(self, path: str, body: Json | None) -> Reply:
        """urllib3's timeout starts anew with every byte, so the request runs in a thread that can be left behind."""
        outcomes: queue.SimpleQueue[Reply | Exception] = queue.SimpleQueue()
        abandoned = threading.Event()

        def exchange() -> None:
            try:
                outcomes.put(self._exchange(path, body, abandoned))
            except Exception as error:  # It is raised again in the thread that waits.
                outcomes.put(error)

        threading.Thread(target=exchange, daemon=True).start()
        try:
            outcome = outcomes.get(timeout=self._address.timeout)
        except queue.Empty:
            raise TimeoutError(f"no whole reply within the --timeout of {self._address.timeout:g} s") from None
        finally:
            abandoned.set()
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def _exchange(self, path: str, body: Json | None, abandoned: threading.Event) -> Reply:
        method = "GET" if body is None else "POST"
        response = self._pool.request(method, self.url + path, json=body, redirect=False, preload_content=False)
        chunks = []
        for chunk in response.stream():
            if abandoned.is_set():
                response.close()
                break
            chunks.append(chunk)
        response.release_conn()
        return Reply(response.status, response.reason, b"".join(chunks))
