"""ComfyUI's HTTP API, with bounded retries and its complaints put into plain words."""

from __future__ import annotations

import json
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any
from urllib.parse import quote, unquote, urlencode

import urllib3
from urllib3.exceptions import HTTPError, LocationParseError, MaxRetryError

from ...errors import EpigError
from .graph import Json

CLIENT_ID = "epig"
_GATEWAY_ERRORS = (429, 502, 503, 504)
_LISTED_CHOICES = 80  # enough for every sampler


class ServerError(EpigError):
    """This server cannot do the run: it is gone, or cannot execute the graph for any row."""


class UnansweredError(ServerError):
    """A request may or may not have reached the server."""


@dataclass(frozen=True)
class Host:
    """A ComfyUI's versions, and digests of the files that a graph names. Without EPIG it has no digests."""

    versions: Json
    files: dict[str, str]

    @property
    def has_epig(self) -> bool:
        return "epig" in self.versions

    def differences(self, other: Host) -> str:
        """What would make the two give different rows; empty if nothing would."""
        mine, theirs = ({**host.files, "EPIG's version": host.versions.get("epig")} for host in (self, other))
        return ", ".join(sorted(name for name in {*mine, *theirs} if mine.get(name) != theirs.get(name)))


@dataclass(frozen=True)
class Address:
    """Where a server is, and how long to bear with it. The default retries span a minute."""

    url: str
    timeout: float = 30.0
    retries: int = 8
    job_timeout: float = 1800.0


class Server:
    """A direct connection: urllib3 reads no proxy settings, and redirects are not followed."""

    def __init__(self, address: Address) -> None:
        self.address = address
        try:
            url = urllib3.util.parse_url(address.url if "://" in address.url else f"http://{address.url}")
        except LocationParseError:
            url = urllib3.util.Url()
        if url.scheme not in ("http", "https") or not url.host:
            raise EpigError("The server's address should look like http://127.0.0.1:8188.")
        self.url = url._replace(auth=None, query=None, fragment=None).url.rstrip("/")
        headers = urllib3.make_headers(basic_auth=unquote(url.auth)) if url.auth else None
        self._pool = urllib3.PoolManager(headers=headers, timeout=address.timeout)

    def close(self) -> None:
        self._pool.clear()

    def describe(self, names: Collection[str], first_contact: bool = False) -> Host:
        """What the server has. At first contact it is likelier to be the wrong address, so this gives up sooner."""
        stats = self._json("/system_stats", retries=min(2, self.address.retries) if first_contact else None)
        if not isinstance(stats, dict) or "system" not in stats:
            raise ServerError(f"{self.url} does not answer as ComfyUI does. Check the address.")
        response = self._request("/epig/describe", {"names": sorted(names)})
        if response.status in (404, 405):
            return Host({"comfyui": stats["system"].get("comfyui_version")}, {})
        described = self._parse("/epig/describe", response)
        return Host(described["versions"], described["files"])

    def submit(self, graph: Json, prompt_id: str) -> Json:
        """The server's answer, which holds `error` or `node_errors` if it refused any part."""
        body = {"prompt": graph, "prompt_id": prompt_id, "client_id": CLIENT_ID}
        response = self._request("/prompt", body, repeatable=False)
        if response.status in _GATEWAY_ERRORS:
            raise UnansweredError(f"{self.url} answered /prompt with HTTP {response.status}.")
        answer: Json = self._parse("/prompt", response, accept=(200, 400))
        return answer

    def choices(self, class_type: str, name: str) -> list[str]:
        """What a node's list input offers, if the server says. Its refusals leave long lists out."""
        with suppress(ServerError, LookupError):
            inputs = self._json(f"/object_info/{quote(class_type, safe='')}", retries=0)[class_type]["input"]
            kind, *rest = {**inputs.get("required", {}), **inputs.get("optional", {})}[name]
            return [str(each) for each in (kind if isinstance(kind, list) else rest[0]["options"])]
        return []

    def queue(self) -> tuple[list[str], list[str]]:
        """The ids of the running prompts and of the waiting ones."""
        queue = self._json("/queue")
        return [i[1] for i in queue["queue_running"]], [i[1] for i in queue["queue_pending"]]

    def history(self, prompt_id: str) -> Json | None:
        entry: Json | None = self._json(f"/history/{prompt_id}").get(prompt_id)
        return entry

    def forget(self, prompt_id: str) -> None:
        self._request("/history", {"delete": [prompt_id]})

    def cancel(self, prompt_ids: Collection[str]) -> None:
        """Withdraw these prompts, and nobody else's."""
        self._request("/queue", {"delete": list(prompt_ids)}, retries=0)
        for running in self._json("/queue", retries=0)["queue_running"]:
            if running[1] in prompt_ids:
                self._request("/interrupt", {"prompt_id": running[1]}, retries=0)

    def view(self, image: Json) -> bytes | None:
        """The file behind an item of an output's `images`, or None if it is no longer there."""
        query: Json = {key: image[key] for key in ("filename", "subfolder", "type") if key in image}
        response = self._request(f"/view?{urlencode(query)}")
        return response.data if response.status == 200 else None

    def _json(self, path: str, retries: int | None = None) -> Any:
        return self._parse(path, self._request(path, retries=retries))

    def _parse(self, path: str, response: urllib3.BaseHTTPResponse, accept: Collection[int] = (200,)) -> Any:
        if response.status not in accept:
            raise ServerError(
                f"{self.url} answered {path} with HTTP {response.status} {response.reason}. "
                "Check the address, any user name and password in it, and the server's log."
            )
        try:
            return json.loads(response.data)
        except ValueError:
            raise ServerError(f"{self.url} does not answer {path} as ComfyUI does. Check the address.") from None

    def _request(
        self, path: str, body: Json | None = None, repeatable: bool = True, retries: int | None = None
    ) -> urllib3.BaseHTTPResponse:
        retries = self.address.retries if retries is None else retries
        policy = urllib3.Retry(
            total=retries,
            # A failure to connect is retried in any case, since nothing was sent.
            allowed_methods=("GET", "POST") if repeatable else ("GET",),
            status_forcelist=_GATEWAY_ERRORS,
            respect_retry_after_header=False,
            backoff_factor=0.5,
            backoff_max=15,
        )
        method = "GET" if body is None else "POST"
        try:
            return self._pool.request(method, self.url + path, json=body, retries=policy, redirect=False)
        except MaxRetryError as error:
            cause = getattr(error.reason, "__cause__", None) or error.reason
            raise ServerError(
                f"No answer from ComfyUI at {self.url} after {retries + 1} tries ({cause}). "
                "Check that it is running at that address."
            ) from error
        except HTTPError as error:
            raise UnansweredError(f"The connection to {self.url} broke ({error}).") from error


def explain_refusal(answer: Json, server: Server) -> str:
    """A validation failure of /prompt, a line for each cause."""
    lines = [
        f"{node['class_type']} (node {node_id}): {_explain(error, node['class_type'], server)}"
        for node_id, node in (answer.get("node_errors") or {}).items()
        for error in node["errors"]
    ]
    return "ComfyUI refused the workflow. " + "\n".join(lines or [_explain(answer["error"], "", server)])


def _explain(error: Json | str, class_type: str, server: Server) -> str:
    if isinstance(error, str):
        return error
    info = error.get("extra_info") or {}
    name = info.get("input_name", "")
    if error.get("type") == "missing_node_type":
        return f"It has no node type {info.get('class_type')}. Install the pack that provides it."
    if error.get("type") == "required_input_missing":
        return f"its input {name} is not set. Connect or fill it, and export the workflow again."
    if error.get("type") == "value_not_in_list":
        value, choices = str(info.get("received_value")), server.choices(class_type, name)
        nearest = get_close_matches(value, choices, _LISTED_CHOICES, cutoff=0)
        more = f" and {len(choices) - len(nearest):,} more" if len(choices) > len(nearest) else ""
        fix = f"Choose from: {', '.join(nearest)}{more}." if choices else "Choose from that node's list in ComfyUI."
        return f"the server has no {name} {value!r}. {fix}" + (" Or put that file there." if "." in value else "")
    return ": ".join(str(part) for part in (error.get("message"), error.get("details")) if part)
