"""Downloading a model's files, from a stand-in for the hub on loopback."""

import dataclasses
import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from epig import EpigError
from epig.core.scoring import weights
from epig.core.scoring.models import MODELS, HubFile

DATA = np.random.default_rng(0).bytes(500_000)
FILE = HubFile("weights.bin", len(DATA), hashlib.sha256(DATA).hexdigest())
MODEL = dataclasses.replace(MODELS["ViT-B/32"], weights=FILE)


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        self.server.starts.append(start)
        body = self.server.data[start if self.server.resumes else 0 :]
        self.send_response(self.server.refusal or (206 if start and self.server.resumes else 200))
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.data, server.starts, server.resumes, server.refusal = DATA, [], True, None
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(weights, "hf_hub_url", lambda *_: f"http://127.0.0.1:{server.server_port}/file")
        monkeypatch.setattr(weights.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(weights.constants, "HF_HUB_OFFLINE", False)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_download_is_announced_and_watched_and_happens_once(hub, tmp_path, caplog):
    seen = []
    path = weights.find_file(MODEL, FILE, [tmp_path], lambda *counts: seen.append(counts))
    assert path.read_bytes() == DATA and "downloading" in caplog.text
    assert seen == sorted(seen) and len(seen) > 5 and seen[-1] == (len(DATA), len(DATA))
    assert (weights.find_file(MODEL, FILE, [tmp_path]), hub.starts) == (path, [0])


@pytest.mark.parametrize("resumes", [True, False])
def test_a_stopped_download_goes_on_from_where_it_was(hub, tmp_path, resumes):
    def cancel(done, total):
        if done > total / 2:
            raise KeyboardInterrupt  # like ComfyUI's interrupt, it is no Exception

    hub.resumes = resumes
    with pytest.raises(KeyboardInterrupt):
        weights.find_file(MODEL, FILE, [tmp_path], cancel)
    assert not list(tmp_path.rglob(FILE.name))
    assert weights.find_file(MODEL, FILE, [tmp_path]).read_bytes() == DATA
    assert len(DATA) / 2 < hub.starts[1] < len(DATA)


def test_offline_mode_asks_nothing_of_the_hub(hub, tmp_path, monkeypatch):
    monkeypatch.setattr(weights.constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(EpigError, match=r"HF_HUB_OFFLINE is set.*weights\.bin.*put it in"):
        weights.find_file(MODEL, FILE, [tmp_path])
    assert hub.starts == []


@pytest.mark.parametrize(
    ("fault", "cause"), [({"data": b"<html>Sign in"}, "another file"), ({"refusal": 403}, "answered 403")]
)
def test_a_failed_download_names_its_cause_and_spoils_no_later_one(hub, tmp_path, fault, cause):
    vars(hub).update(fault)
    with pytest.raises(EpigError, match=f"{cause}.*weights.bin.*put it in"):
        weights.find_file(MODEL, FILE, [tmp_path])
    hub.data, hub.refusal = DATA, None
    assert weights.find_file(MODEL, FILE, [tmp_path]).read_bytes() == DATA
