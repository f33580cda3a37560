"""Users' own files, which live in ComfyUI's `models/epig` folder."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path, PureWindowsPath

import folder_paths

from ..errors import EpigError, quoted

KEY = "epig"
BUILT_IN = "built-in"
TABLES = (".csv", ".tsv", ".txt", ".jsonl")
LEXICONS = (*TABLES, ".zip")


def register() -> None:
    folder = Path(folder_paths.models_dir) / KEY
    folder_paths.add_model_folder_path(KEY, str(folder))
    with suppress(OSError):  # a read-only models folder is no reason not to load
        folder.mkdir(parents=True, exist_ok=True)


def folders() -> list[Path]:
    """`models/epig`, and any folder that extra_model_paths.yaml lists under `epig`."""
    return [Path(folder) for folder in folder_paths.get_folder_paths(KEY)]


def choices(suffixes: Collection[str]) -> list[str]:
    """For a combo widget: the pack's own data, then the files with these endings."""
    found = (path for folder in folders() for path in folder.glob("*") if path.suffix.lower() in suffixes)
    return [BUILT_IN, *sorted({path.name for path in found})]


def chosen(name: str) -> Path | None:
    """The file that one of `choices` stands for, or None for the pack's own data."""
    return None if name == BUILT_IN else resolve(name)


def inner_parts(name: str) -> tuple[str, ...]:
    """The steps of a name inside some folder, with either kind of slash. Empty if it would lead outside."""
    parsed = PureWindowsPath(name)
    return () if parsed.anchor or ".." in parsed.parts or "\0" in name else parsed.parts


def resolve(name: str) -> Path:
    """The file or folder of this name. A name that leads outside the folder is refused."""
    if not (parts := inner_parts(name)):
        raise EpigError(f"{quoted(name)} is not a name inside ComfyUI's models/{KEY} folder. Put the file there.")
    for folder in folders():
        if (path := folder.joinpath(*parts)).exists():
            return path
    raise EpigError(f"{quoted(name)} is not in ComfyUI's models/{KEY} folder. Put it there, or choose another.")


def fingerprint(name: str | None) -> str:
    """Changes when the file does. It never raises: the host would then store NaN in saved images."""
    try:
        status = resolve(name or "").stat()
    except (EpigError, OSError):
        return ""
    return f"{status.st_mtime_ns}:{status.st_size}"
