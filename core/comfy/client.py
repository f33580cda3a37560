"""ComfyUI's HTTP API. Each answer is checked here, and its complaints are put into plain words."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

from .connection import Address, Connection, Reply, ServerError
from .graph import Graph, Json, Place

CLIENT_ID = "epig"
_LISTED_CHOICES = 80  # enough for every sampler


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


class Refusal(NamedTuple):
    message: str
    inputs: set[Place]  # those at fault, if the server names any


class NodeFailure(NamedTuple):
    node_id: str
    message: str


@dataclass(frozen=True)
class Finished:
    """A prompt in the server's history. One that did not succeed and has no `failure` was interrupted."""

    graph: Graph
    outputs: dict[str, Json]  # by node id
    succeeded: bool
    failure: NodeFailure | None


class Server:
    def __init__(self, address: Address) -> None:
        self.address = address
        self._connection = Connection(address)
        self.url = self._connection.url
        self._system: Json = {}

    def close(self) -> None:
        self._connection.close()

    @property
    def writes_metadata(self) -> bool:
        """Whether its savers put the graph into their files, as far as `describe` has learnt."""
        return "--disable-metadata" not in str(self._system.get("argv"))

    def describe(self, names: Collection[str], first_contact: bool = False) -> Host:
        """What the server has. At first contact it is likelier to be the wrong address, so this gives up sooner."""
        if not self._system:
            with self._answer(
                "/system_stats", retries=min(2, self.address.retries) if first_contact else None
            ) as stats:
                self._system = dict(stats["system"])
        reply = self._connection.request("/epig/describe", {"names": sorted(names)})
        if reply.status in (404, 405):
            return Host({"comfyui": self._system.get("comfyui_version")}, {})
        with self._reading("/epig/describe", reply) as described:
            return Host(dict(described["versions"]), dict(described["files"]))

    def submit(self, graph: Graph, prompt_id: str) -> Refusal | None:
        """Queue a graph whole, or else none of it."""
        body = {"prompt": graph, "prompt_id": prompt_id, "client_id": CLIENT_ID}
        reply = self._connection.request("/prompt", body, repeatable=False)
        with self._reading("/prompt", reply, accept=(200, 400)) as answer:
            if answer.get("error") or answer.get("node_errors"):
                if "prompt_id" in answer:  # The server would run the outputs that are valid.
                    self.cancel([prompt_id])
                return self._refusal(answer)
            if answer["prompt_id"] != prompt_id:
                self.cancel([answer["prompt_id"]])
                raise ServerError(f"ComfyUI at {self.url} is too old for this. Update it.")
        return None

    def queue(self, retries: int | None = None) -> tuple[list[str], list[str]]:
        """The ids of the running prompts and of the waiting ones."""
        with self._answer("/queue", retries) as queue:
            return [item[1] for item in queue["queue_running"]], [item[1] for item in queue["queue_pending"]]

    def history(self, prompt_id: str) -> Finished | None:
        with self._answer(f"/history/{prompt_id}") as history:
            if (entry := history.get(prompt_id)) is None:
                return None
            errors = (details for event, details in entry["status"]["messages"] if event == "execution_error")
            _number, _id, graph, *_ = entry["prompt"]
            return Finished(
                {id_: {**each, "inputs": dict(each["inputs"])} for id_, each in graph.items()},
                {id_: dict(output or {}) for id_, output in entry["outputs"].items()},
                entry["status"]["status_str"] == "success",
                next(map(_node_failure, errors), None),
            )

    def forget(self, prompt_id: str) -> None:
        self._connection.request("/history", {"delete": [prompt_id]})

    def cancel(self, prompt_ids: Collection[str]) -> None:
        """Withdraw these prompts, and nobody else's."""
        self._connection.request("/queue", {"delete": list(prompt_ids)}, retries=0)
        for running in self.queue(retries=0)[0]:
            if running in prompt_ids:
                self._connection.request("/interrupt", {"prompt_id": running}, retries=0)

    def view(self, file: Json) -> bytes | None:
        """The file behind an item of an output's `images`, or None if it is no longer there."""
        query: Json = {key: file[key] for key in ("filename", "subfolder", "type") if key in file}
        reply = self._connection.request(f"/view?{urlencode(query)}")
        return reply.data if reply.status == 200 else None

    @contextmanager
    def _answer(self, path: str, retries: int | None = None) -> Iterator[Any]:
        with self._reading(path, self._connection.request(path, retries=retries)) as answer:
            yield answer

    @contextmanager
    def _reading(self, path: str, reply: Reply, accept: Collection[int] = (200,)) -> Iterator[Any]:
        """A reply's JSON. If it proves to have another shape than ComfyUI's, that is the error."""
        if reply.status not in accept:
            raise ServerError(
                f"{self.url} answered {path} with HTTP {reply.status} {reply.reason}. "
                "Check the address, any user name and password in it, and the server's log."
            )
        try:
            yield json.loads(reply.data)
        except ServerError:
            raise
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise ServerError(f"{self.url} does not answer {path} as ComfyUI does. Check the address.") from None

    def _refusal(self, answer: Json) -> Refusal:
        """A validation failure of /prompt, with a line for each cause."""
        lines, inputs = [], set()
        for node_id, node in (answer.get("node_errors") or {}).items():
            for error in node["errors"]:
                lines.append(f"{node['class_type']} (node {node_id}): {self._explain(error, node['class_type'])}")
                inputs.add((node_id, (error.get("extra_info") or {}).get("input_name", "")))
        causes = "\n".join(lines or [self._explain(answer["error"], "")])
        return Refusal(f"ComfyUI refused the workflow. {causes}", inputs)

    def _explain(self, error: Json | str, class_type: str) -> str:
        if isinstance(error, str):
            return error
        info = error.get("extra_info") or {}
        name = info.get("input_name", "")
        if error.get("type") == "missing_node_type":
            return f"It has no node type {info.get('class_type')}. Install the pack that provides it."
        if error.get("type") == "required_input_missing":
            return f"its input {name} is not set. Connect or fill it, and export the workflow again."
        if error.get("type") == "value_not_in_list":
            value, choices = str(info.get("received_value")), self._choices(class_type, name)
            nearest = get_close_matches(value, choices, _LISTED_CHOICES, cutoff=0)
            more = f" and {len(choices) - len(nearest):,} more" if len(choices) > len(nearest) else ""
            fix = f"Choose from: {', '.join(nearest)}{more}." if choices else "Choose from that node's list in ComfyUI."
            return f"the server has no {name} {value!r}. {fix}" + (" Or put that file there." if "." in value else "")
        return ": ".join(str(part) for part in (error.get("message"), error.get("details")) if part)

    def _choices(self, class_type: str, name: str) -> list[str]:
        """What a node's list input offers, if the server says. Its refusals leave long lists out."""
        with suppress(ServerError), self._answer(f"/object_info/{quote(class_type, safe='')}", retries=0) as schemas:
            inputs = schemas[class_type]["input"]
            kind, *rest = {**inputs.get("required", {}), **inputs.get("optional", {})}[name]
            return [str(each) for each in (kind if isinstance(kind, list) else rest[0]["options"])]
        return []


def _node_failure(details: Json) -> NodeFailure:
    where = f"{details['node_type']} (node {details['node_id']})"
    return NodeFailure(details["node_id"], f"{where} failed: {details['exception_message'].strip()}")
