"""What a run records about this ComfyUI, so that it is never continued on another model."""

import asyncio
import hashlib
import platform
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import folder_paths
from aiohttp import web
from server import PromptServer

from ... import __version__
from ...core.comfy.graph import file_names
from .. import files

if TYPE_CHECKING:
    from ...core.comfy.client import Host

PIECES, PIECE_BYTES = 32, 2**17
MAX_NAMES = 1000


class _Stamp(NamedTuple):
    """Changes whenever a file is written or replaced, even by a copy that keeps its date."""

    size: int
    modified: int
    changed: int
    inode: int


_loaded: dict[Path, _Stamp] = {}
"""Each model file as it was when a prompt first named it, which is how ComfyUI may still hold it."""


def register() -> None:
    PromptServer.instance.routes.post("/epig/describe")(_answer)
    PromptServer.instance.add_on_prompt_handler(_note_models)


def describe(names: Iterable[str]) -> tuple["Host", list[str]]:
    """This host, and which of the named model files have been replaced since it may have loaded them.

    ComfyUI keeps a loaded model for as long as its name stays the same, so a replacement also makes it
    drop its cache before the next prompt.
    """
    from ...core.comfy.client import Host

    digests, replaced = {}, []
    for name in sorted(names):
        found = set()
        for path, is_model in _files_named(name):
            stamp = _stamp(path)
            found.add(_digest(path, stamp, is_model))
            if is_model and _loaded.setdefault(path, stamp) != stamp:
                _loaded[path] = stamp
                replaced.append(name)
        if found:
            digests[name] = "+".join(sorted(found))
    if replaced:
        _drop_cache()
    return Host(_versions(), digests), replaced


def _note_models(request: Any) -> Any:
    """Sees every prompt, from the page or from anywhere else, and leaves it as it is."""
    with suppress(LookupError, TypeError, AttributeError, OSError):  # The host says what is wrong with a request.
        for name in sorted(file_names(request["prompt"]))[:MAX_NAMES]:
            for path, is_model in _files_named(name):
                if is_model:
                    _loaded.setdefault(path, _stamp(path))
    return request


def _drop_cache() -> None:
    """Returns once no prompt queued from now on can run on the old cache.

    The host reads its flags after each prompt and when it is woken, but it misses a waking while it collects garbage.
    """
    queue = PromptServer.instance.prompt_queue
    queue.set_flag("free_memory", True)
    while queue.get_flags(reset=False).get("free_memory") and not queue.get_tasks_remaining():
        queue.set_flag("unload_models", True)  # Any flag wakes it, and the first implies this one.
        time.sleep(0.05)


async def _answer(request: Any) -> Any:
    try:
        names = (await request.json())["names"]
    except (ValueError, KeyError, TypeError):
        names = None
    if not isinstance(names, list) or len(names) > MAX_NAMES or not all(isinstance(name, str) for name in names):
        return web.json_response({"error": f'Send {{"names": [...]}} with up to {MAX_NAMES} file names.'}, status=400)
    host, _ = await asyncio.to_thread(describe, names)
    return web.json_response(asdict(host))


def _files_named(name: str) -> list[tuple[Path, bool]]:
    """The files of this name, and whether each is a model. A source picture may name its folder: "a.png [output]"."""
    name, named_folder = folder_paths.annotated_filepath(name)
    if not (parts := files.inner_parts(name)):
        return []
    folders = [(named_folder or folder_paths.get_input_directory(), False)]
    for kind, (paths, _) in folder_paths.folder_names_and_paths.items():
        if kind != "custom_nodes" and not named_folder:
            folders += [(path, kind != files.KEY) for path in paths]
    found = []
    for folder, is_model in folders:
        with suppress(OSError, ValueError):  # Most text with a dot in it is no file name.
            if (path := Path(folder, *parts)).is_file():
                found.append((path, is_model))
    return found


def _stamp(path: Path) -> _Stamp:
    status = path.stat()
    return _Stamp(status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)


@lru_cache(maxsize=256)
def _digest(path: Path, stamp: _Stamp, is_model: bool) -> str:
    """Equal on every machine. A model is known by pieces spread over it, which is as quick for 7 GB as for 4 MB."""
    digest = hashlib.sha256(str(stamp.size).encode("ascii"))
    starts: Iterable[int] = range(0, stamp.size, PIECE_BYTES)
    if is_model:
        starts = (max(stamp.size - PIECE_BYTES, 0) * piece // (PIECES - 1) for piece in range(PIECES))
    with path.open("rb") as file:
        for start in starts:
            file.seek(start)
            digest.update(file.read(PIECE_BYTES))
    return digest.hexdigest()[:16]


@lru_cache(maxsize=1)
def _versions() -> dict[str, str]:
    from importlib import metadata

    import comfy.model_management
    import comfyui_version

    versions = {"epig": __version__, "comfyui": comfyui_version.__version__, "python": platform.python_version()}
    for package in ("torch", "open_clip_torch", "spacy"):
        with suppress(metadata.PackageNotFoundError):
            versions[package] = metadata.version(package)
    manager = comfy.model_management
    return {**versions, "device": str(manager.get_torch_device_name(manager.get_torch_device()))}
