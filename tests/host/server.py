"""A real ComfyUI server on loopback, with the pack installed as a user's unzipped download.

To run one by hand: ``COMFYUI_DIR=... python tests/host/server.py BASE PORT [ComfyUI's options]``.
"""

import contextlib
import copy
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.parse
import urllib.request
import uuid
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PACK_FOLDER = "My Pack-main"
CHECKPOINT = "sd_xl_turbo_1.0_fp16.safetensors"
NOT_THE_PACK = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "dist", "tests", "tools", "venv")


class ComfyError(RuntimeError):
    """The server refused a request or failed to run a graph; the text is the server's."""


def host_dir():
    """The ComfyUI checkout that COMFYUI_DIR names."""
    folder = os.environ.get("COMFYUI_DIR", "")
    if not folder or not Path(folder, "main.py").is_file():
        raise ComfyError(
            f"COMFYUI_DIR={folder!r} is not a ComfyUI checkout. Set it to one, or run tests/run.sh, which installs one."
        )
    return Path(folder).resolve()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def node(class_type, **inputs):
    """One node of an API graph."""
    return {"class_type": class_type, "inputs": inputs}


def tiny(graph, size=64):
    """Copy an API graph with the tiny model as its loader; ``size=None`` keeps its picture size."""
    graph = copy.deepcopy(graph)
    for each in graph.values():
        if each["class_type"] == "CheckpointLoaderSimple":
            each["class_type"] = "TinyCheckpoint"
        for side in ("width", "height"):
            if size and isinstance(each["inputs"].get(side), int):
                each["inputs"][side] = size
        if size and "megapixels" in each["inputs"]:
            each["inputs"]["megapixels"] = max(0.01, size**2 / 2**20)
    return graph


class Comfy:
    """One server process. It can be stopped or killed, and started again on the same port."""

    def __init__(self, base_dir, port=None, args=()):
        self.base = Path(base_dir).resolve()
        self.port = port or free_port()
        self.args = [str(arg) for arg in args]
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = self.base / "server.log"
        self.process = None

    @property
    def pid(self):
        return self.process.pid

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        self.stop()

    def start(self, wait=True):
        """Start the server. With ``wait=False``, call ``wait_until_ready`` before using it."""
        command = [
            *(
                sys.executable,
                str(host_dir() / "main.py"),
                "--cpu",
                "--disable-api-nodes",
            ),
            *("--listen", "127.0.0.1", "--port", str(self.port)),
            *(
                "--base-directory",
                str(self.base),
                "--database-url",
                "sqlite:///:memory:",
            ),
            *("--use-pytorch-cross-attention", *self.args),
        ]
        self._install()
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                command,
                cwd=self.base,
                env={"OMP_NUM_THREADS": "1", **os.environ},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
            )
        return self.wait_until_ready() if wait else self

    def _install(self):
        packs = {
            PACK_FOLDER: ROOT,
            "tiny_checkpoint": Path(__file__).parent / "tiny_checkpoint",
            "clean_ups": Path(__file__).parent / "clean_ups",
        }
        for name, source in packs.items():
            target = self.base / "custom_nodes" / name
            shutil.rmtree(target, ignore_errors=True)
            shutil.copytree(source, target, ignore=NOT_THE_PACK)
        for folder in ("input", "output", "models/checkpoints"):
            (self.base / folder).mkdir(parents=True, exist_ok=True)
        shutil.copy(host_dir() / "input/example.png", self.base / "input")
        # An empty stand-in, so that the frontend does not report the templates' model as missing.
        (self.base / "models/checkpoints" / CHECKPOINT).touch()

    def wait_until_ready(self, timeout=300):
        deadline = time.monotonic() + timeout
        while self.process.poll() is None and time.monotonic() < deadline:
            with contextlib.suppress(OSError):
                self.get("/queue")
                return self
            time.sleep(0.1)
        self.kill()
        raise ComfyError(f"ComfyUI did not start:\n{self.log_tail()}")

    def stop(self):
        if self.process:
            self.process.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.process.wait(10)
            self.kill()

    def kill(self):
        """End the server at once, as a crash would."""
        self.process.kill()
        self.process.wait()

    def log_tail(self):
        return self.log.read_text(encoding="utf-8", errors="replace")[-4000:]

    def request(self, path, body=None):
        """The bytes that ``path`` answers with; a ``body`` is posted as JSON."""
        data = None if body is None else json.dumps(body).encode("utf-8")
        request = urllib.request.Request(self.url + path, data, {"Content-Type": "application/json"})
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with direct.open(request, timeout=120) as response:
                return response.read()
        except urllib.error.HTTPError as error:
            text = error.read().decode("utf-8", errors="replace")
            raise ComfyError(f"HTTP {error.code} from {path}: {text}") from None

    def get(self, path):
        return json.loads(self.request(path))

    def post(self, path, body):
        return json.loads(self.request(path, body) or "null")

    def view(self, image):
        """The file behind one item of an output's ``images``."""
        return self.request("/view?" + urllib.parse.urlencode(image))

    def submit(self, graph, client_id="tests"):
        """Queue an API graph and return its prompt id; ``client_id=None`` sends none."""
        body = {"prompt": graph, "prompt_id": str(uuid.uuid4())}
        answer = self.post("/prompt", body | ({"client_id": client_id} if client_id else {}))
        if answer.get("node_errors"):
            raise ComfyError(json.dumps(answer["node_errors"], ensure_ascii=False))
        return answer["prompt_id"]

    def wait(self, prompt_id, timeout=600):
        """The history entry of a queued prompt, however it ended."""
        deadline = time.monotonic() + timeout
        while self.process.poll() is None and time.monotonic() < deadline:
            if entry := self.get(f"/history/{prompt_id}").get(prompt_id):
                return entry
            time.sleep(0.03)
        raise ComfyError(f"The prompt did not finish:\n{self.log_tail()}")

    def run(self, graph, client_id="tests", timeout=600):
        """Run an API graph and return its history entry, or raise the server's message."""
        return self.succeeded(self.submit(graph, client_id), timeout)

    def succeeded(self, prompt_id, timeout=600):
        entry = self.wait(prompt_id, timeout)
        if entry["status"]["status_str"] != "success":
            event, details = entry["status"]["messages"][-1]
            message = details.get("exception_message", event).strip()
            raise ComfyError(f"{details.get('node_type')}: {message}")
        return entry


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    server = Comfy(sys.argv[1], int(sys.argv[2]), sys.argv[3:])
    try:
        server.start()
        print(f"{server.url} is process {server.pid}; its log is {server.log}", flush=True)
        server.process.wait()
    except KeyboardInterrupt:
        pass
    finally:
        server.stop()
