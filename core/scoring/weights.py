"""Finding a model's files on this machine, or downloading them into Hugging Face's cache.

The hub's own downloader is not used, since it can be neither watched nor stopped from another program.
"""

import hashlib
import logging
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from tqdm import tqdm

from ...errors import EpigError, needs
from .models import HubFile, Model

with needs("huggingface_hub"):
    from huggingface_hub import constants, hf_hub_url
with needs("requests"):
    import requests
with needs("filelock"):
    from filelock import FileLock, Timeout

Watcher = Callable[[int, int], None]
"""Told often how many of a download's bytes are here, and of how many. It stops the download by raising."""
_CHUNK = 2**16


def find_file(model: Model, file: HubFile, folders: Sequence[Path], watcher: Watcher | None = None) -> Path:
    """The file from one of `folders`, else from the hub's cache, else downloaded into that cache."""
    for folder in folders:
        if (own := folder / model.repository / file.name).is_file():
            return own
        loose = folder / file.name
        if loose.is_file() and loose.stat().st_size == file.size:  # all the models use the same file names
            return loose

    snapshots = Path(constants.HF_HUB_CACHE, f"models--timm--{model.repository}", "snapshots")
    for cached in snapshots.glob(f"*/{file.name}"):
        if cached.is_file() and cached.stat().st_size == file.size:
            return cached

    what = f"{file.name} ({file.size / 1e6:,.0f} MB)"
    path = snapshots / model.revision / file.name
    try:
        if constants.HF_HUB_OFFLINE:
            raise ConnectionError("HF_HUB_OFFLINE is set")
        logging.getLogger(__name__).warning("EPIG: downloading CLIP %s from Hugging Face, once: %s", model.name, what)
        with _console_bar(file) as show:
            _download(hf_hub_url(f"timm/{model.repository}", file.name), file, path, watcher or show)
    except OSError as error:  # those of requests too
        raise EpigError(
            f"CLIP {model.name} is not on this machine and could not be downloaded ({_cause(error)}). Try again, "
            f"or get {what} from {model.url(file)} and put it in {folders[0] / model.repository}"
        ) from error
    return path


def _download(url: str, file: HubFile, path: Path, watcher: Watcher) -> None:
    """Go on from what an earlier try left, and give the file its name only when it is whole and right."""
    path.parent.mkdir(parents=True, exist_ok=True)
    part = path.with_name(f"{path.name}.part")
    with _alone_with(part, waiting=lambda: watcher(0, file.size)):
        if path.is_file() and path.stat().st_size == file.size:  # another process was downloading it
            return
        with closing(_fetch(url, part, file.size)) as counts:
            for count in counts:
                watcher(count, file.size)
        if _sha256(part) != file.sha256:
            part.unlink()
            raise ConnectionError("what arrived is another file")
        part.replace(path)


def _fetch(url: str, part: Path, size: int) -> Generator[int, None, None]:
    """Append the rest of the file to `part`, and yield its length as it grows."""
    with part.open("ab") as out:
        yield (start := out.tell())
        if start >= size:
            return
        headers = {"Range": f"bytes={start}-"} if start else {}
        with requests.get(url, headers=headers, stream=True, timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT) as response:
            response.raise_for_status()
            if response.status_code != requests.codes.partial_content:
                out.truncate(out.seek(0))
            for chunk in response.iter_content(_CHUNK):
                out.write(chunk)
                yield out.tell()
                if out.tell() > size:
                    return


@contextmanager
def _alone_with(path: Path, waiting: Callable[[], None]) -> Iterator[None]:
    lock = FileLock(f"{path}.lock", timeout=0.2)
    while not lock.is_locked:
        try:
            lock.acquire()
        except Timeout:
            waiting()
    try:
        yield
    finally:
        lock.release()


def _sha256(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while chunk := file.read(_CHUNK):
            digest.update(chunk)
    return digest.hexdigest()


@contextmanager
def _console_bar(file: HubFile) -> Iterator[Watcher]:
    with tqdm(total=file.size, unit="B", unit_scale=True, disable=None, leave=False, delay=1) as bar:

        def show(done: int, total: int) -> None:
            bar.update(done - bar.n)

        yield show


def _cause(error: OSError) -> str:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"the server answered {error.response.status_code}"
    if isinstance(error, requests.RequestException):  # whose own text runs to several lines
        return f"the connection failed: {type(error).__name__}"
    return error.strerror or str(error)
