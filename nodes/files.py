"""Users' own files, which live in ComfyUI's `models/epig` folder."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path, PureWindowsPath

import folder_paths

from ..errors import EpigError, quoted

KEY = "epig"


def register() -> None:
    folder = Path(folder_paths.models_dir) / KEY
    folder_paths.add_model_folder_path(KEY, str(folder))
    with suppress(OSError):  # a read-only models folder is no reason not to load
        folder.mkdir(parents=True, exist_ok=True)


def folders() -> list[Path]:
    """`models/epig`, and any folder that extra_model_paths.yaml lists under `epig`."""
    return [Path(folder) for folder in folder_paths.get_folder_paths(KEY)]


def choices(suffixes: Collection[str]) -> list[str]:
    """The names of the files with these endings, for a combo widget."""
    found = (path for folder in folders() for path in folder.glob("*") if path.suffix.lower() in suffixes)
    return sorted({path.name for path in found})


def resolve(name: str) -> Path:
    """The file or folder of this name. A name that leads outside the folder is refused."""
    parsed = PureWindowsPath(name)  # reads both kinds of slash
    if parsed.anchor or ".." in parsed.parts or not parsed.parts or "\0" in name:
        raise EpigError(f"{quoted(name)} is not a name inside ComfyUI's models/{KEY} folder. Put the file there.")
    for folder in folders():
        if (path := folder.joinpath(*parsed.parts)).exists():
            return path
    raise EpigError(f"{quoted(name)} is not in ComfyUI's models/{KEY} folder. Put it there, or choose another.")


def fingerprint(name: str | None) -> str:
    """Changes when the file does. It never raises: the host would then store NaN in saved images."""
    try:
        status = resolve(name or "").stat()
    except (EpigError, OSError):
        return ""
    return f"{status.st_mtime_ns}:{status.st_size}"
