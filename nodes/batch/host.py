"""What a run records about this ComfyUI, so that it is never continued on another model."""

import asyncio
import hashlib
import platform
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import folder_paths
from aiohttp import web
from server import PromptServer

from ... import __version__
from .. import files

if TYPE_CHECKING:
    from ...core.comfy.client import Host

PIECES, PIECE_BYTES = 32, 2**17
MAX_NAMES = 1000

_model_digests: dict[Path, str] = {}


def register() -> None:
    PromptServer.instance.routes.post("/epig/describe")(_answer)


def describe(names: Iterable[str]) -> tuple["Host", list[str]]:
    """This host, and which of the named model files have been replaced since it last looked.

    ComfyUI keeps a loaded model for as long as its name stays the same, so a replacement also makes it
    drop its cache before the next prompt.
    """
    from ...core.comfy.client import Host

    digests, replaced = {}, []
    for name in sorted(names):
        found = []
        for path, is_model in _files_named(name):
            status = path.stat()
            found.append(_digest(path, status.st_size, status.st_mtime_ns))
            if is_model and _model_digests.setdefault(path, found[-1]) != found[-1]:
                _model_digests[path] = found[-1]
                replaced.append(name)
        if found:
            digests[name] = "+".join(sorted(set(found)))
    if replaced:
        PromptServer.instance.prompt_queue.set_flag("free_memory", True)
    return Host(_versions(), digests), replaced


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
    """The files of this name in the model and input folders, and whether each is a model."""
    if not (parts := files.inner_parts(name.removesuffix(" [input]"))):
        return []
    folders = [(folder_paths.get_input_directory(), False)]
    for kind, (paths, _) in folder_paths.folder_names_and_paths.items():
        if kind != "custom_nodes":
            folders += [(path, kind != files.KEY) for path in paths]
    found = []
    for folder, is_model in folders:
        with suppress(OSError, ValueError):  # Most text with a dot in it is no file name.
            if (path := Path(folder, *parts)).is_file():
                found.append((path, is_model))
    return found


@lru_cache(maxsize=256)
def _digest(path: Path, size: int, modified: int) -> str:
    """Of the size and of pieces spread over the file: as quick for 7 GB as for 4 MB, and equal on every machine."""
    digest = hashlib.sha256(str(size).encode("ascii"))
    with path.open("rb") as file:
        for piece in range(PIECES):
            file.seek(max(size - PIECE_BYTES, 0) * piece // (PIECES - 1))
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
