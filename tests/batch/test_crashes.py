"""Real processes die mid-run. What is saved in the end must equal an undisturbed run, pixel for pixel."""

import multiprocessing
import os
import random
import subprocess
import sys
import time

import pytest
from distributed import Client, LocalCluster
from epig.core.commands.cli import main
from epig.core.runs.store import load_run

ROWS = [(prompt, emotion, seed) for prompt in ("a cat", "a beach") for emotion in ("joy", "awe") for seed in range(4)]
# Each seed of the random crashes costs a start of the server. More of them: EPIG_CRASH_SEEDS=10 pytest -k random
CRASH_SEEDS = range(int(os.environ.get("EPIG_CRASH_SEEDS", "1")))
_reference = []


@pytest.fixture
def jobs(epig):
    return epig.table(ROWS)


@pytest.fixture
def reference(epig, comfy, spare, jobs):
    if not _reference:
        result = epig("batch", jobs, "--server", comfy.url, "--output", epig.folder / "reference")
        assert result.status == 0, result.err
        _reference.extend(epig.contents(result.folder))
        assert [(row["prompt"], row["emotion"], row["seed"]) for row in _reference] == ROWS
        assert len({row["pixels"] for row in _reference}) == len(ROWS)
    return _reference


def prompts_run(server):
    return len(server.get("/history"))


def wait_until_idle(server):
    while server.get("/prompt")["exec_info"]["queue_remaining"]:
        time.sleep(0.05)


def test_a_killed_client_resumes_and_picks_up_what_it_had_queued(epig, comfy, jobs, reference):
    before = prompts_run(comfy)
    client = epig.spawn("batch", jobs, "--server", comfy.url)
    folder = epig.wait_for_renders(2)
    client.kill()
    client.wait()
    assert 2 <= len(load_run(folder).rows) < len(ROWS)

    result = epig("batch", jobs, "--server", comfy.url)
    assert (result.status, result.folder) == (0, folder)
    assert epig.contents(folder) == reference
    assert prompts_run(comfy) - before == len(ROWS)


def test_a_stopped_client_withdraws_its_queue_and_keeps_its_table(epig, comfy, jobs, reference):
    before = prompts_run(comfy)
    client = epig.spawn("batch", jobs, "--server", comfy.url)
    folder = epig.wait_for_renders(1)
    client.terminate()
    assert client.wait() == 130
    assert comfy.get("/queue")["queue_pending"] == []
    assert "Traceback" not in epig.stderr()
    wait_until_idle(comfy)
    assert prompts_run(comfy) - before < len(ROWS)
    saved = epig.contents(folder)
    assert saved == reference[: len(saved)]
    assert [row["image"] for row in epig.results(folder) if row["image"]] == [row["image"] for row in saved]


def test_a_killed_server_stops_an_impatient_client_and_a_patient_one_carries_on(epig, spare, jobs, reference):
    spare.wait_until_ready()
    patient = epig.spawn("batch", jobs, "--server", spare.url, "--retries", "40", "--output", epig.folder / "patient")
    impatient = epig.spawn("batch", jobs, "--server", spare.url, "--retries", "1")
    folder = epig.wait_for_renders(1)
    other = epig.wait_for_renders(1, epig.folder / "patient")
    spare.kill()
    spare.start(wait=False)
    assert impatient.wait() == 1
    assert "the same command resumes" in epig.stderr()
    assert len(load_run(folder).rows) < len(ROWS)
    assert len(load_run(other).rows) < len(ROWS)

    assert patient.wait() == 0
    assert epig.contents(other) == reference
    assert epig("batch", jobs, "--server", spare.url).status == 0
    assert epig.contents(folder) == reference


class Batch:
    """One table, run again and again in processes that can be killed. They start from one that has loaded spaCy."""

    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload(["epig.core.enrich", "spacy"])

    def __init__(self, epig, name, workflow, server):
        self.epig, self.name, self.process = epig, name, None
        self.rows = [(f"a {name}", emotion, seed) for emotion in ("joy", "awe") for seed in range(12)]
        table = epig.table(self.rows).rename(epig.folder / f"{name}.csv")
        self.command = ["batch", table, "--workflow", workflow, "--no-score", "--name", name, "--retries", "0"]
        self.server = server

    def saved(self):
        return sum(path.read_bytes().count(b"\n") for path in self.epig.output.glob(f"{self.name}-*/renders.jsonl"))

    def run_until(self, more, pause):
        """Start it, and return a moment after it has saved so many more pictures, or has ended."""
        goal, arguments = self.saved() + more, self.epig.arguments(*self.command, "--server", self.server.url)
        self.process = self.processes.Process(target=main, args=(arguments,), daemon=True)
        self.process.start()
        while self.process.is_alive() and self.saved() < goal:
            time.sleep(0.005)
        time.sleep(pause)

    def kill(self):
        self.process.kill()
        self.process.join()


@pytest.mark.parametrize("seed", CRASH_SEEDS)
def test_after_random_crashes_and_reused_names_every_picture_is_its_own_rows(epig, comfy, spare, seed):
    chance = random.Random(seed)
    spare.wait_until_ready()
    workflow = epig.workflow()
    batches = [Batch(epig, name, workflow, spare) for name in ("cat", "beach")]
    rounds = 8
    crash = chance.randrange(3, rounds - 2)
    for number in range(rounds):
        batch = batches[number % 2]
        batch.run_until(chance.randint(1, 3), pause=chance.uniform(0, 0.2))
        if number == crash:
            spare.kill()
            spare.args = ["--disable-metadata"] if seed % 2 == 0 else []
            spare.start()
        batch.kill()
        if chance.random() < 0.7:
            wait_until_idle(spare)  # What the client had queued is now in the history, and in files.
        files = sorted((spare.base / "output" / epig.folder.name).glob("*.png"))
        for path in files[chance.choice([0, 0, len(files) // 2]) :]:  # The next pictures take these names.
            path.unlink()

    for batch in batches:
        resumed = epig(*batch.command, "--server", spare.url)
        fresh = epig(*batch.command, "--server", comfy.url, "--output", epig.folder / "fresh")
        assert (resumed.status, fresh.status) == (0, 0), resumed.err
        expected, found = epig.pixels(fresh.folder), epig.pixels(resumed.folder)
        assert len(set(expected.values())) == len(batch.rows)
        assert [row for row in batch.rows if found[row] != expected[row]] == []


@pytest.mark.parametrize("saver", ["QuietSaver", "PreviewImage"])
def test_a_saver_with_no_files_or_no_metadata_still_gives_its_pictures(epig, comfy, spare, saver):
    spare.wait_until_ready()
    command = ["batch", epig.table(ROWS[:2]), "--no-score", "--workflow"]
    expected = epig(*command, epig.workflow(), "--server", comfy.url)
    before = prompts_run(spare)
    result = epig(*command, epig.workflow(save=(saver, {"images": ["decode", 0]})), "--server", spare.url)
    assert result.status == 0, result.err
    assert epig.pixels(result.folder) == epig.pixels(expected.folder)
    assert prompts_run(spare) - before == 2


@pytest.fixture
def cluster(tmp_path):
    """A scheduler, and a function that adds a single-threaded worker beside a server."""
    workers = []

    def add_worker(url):
        home = tmp_path / f"worker{len(workers)}"
        home.mkdir()
        command = [sys.executable, "-m", "distributed.cli.dask_worker", local.scheduler_address, "--nthreads", "1"]
        options = ["--no-nanny", "--no-dashboard", "--host", "127.0.0.1", "--local-directory", str(home)]
        workers.append(subprocess.Popen([*command, *options], cwd=home, env={**os.environ, "EPIG_SERVER": url}))
        return workers[-1]

    with (
        LocalCluster(n_workers=0, host="127.0.0.1", protocol="tcp", dashboard_address="127.0.0.1:0") as local,
        Client(local, set_as_default=False) as client,
    ):
        try:
            yield client, add_worker
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_two_dask_workers_share_the_work_and_one_may_die(epig, comfy, spare, jobs, reference, cluster):
    client, add_worker = cluster
    spare.wait_until_ready()
    add_worker(comfy.url)
    doomed = add_worker(spare.url)
    client.wait_for_workers(2, timeout=120)
    dask = ["--dask", client.scheduler.address]

    before = [prompts_run(server) for server in (comfy, spare)]
    result = epig("batch", jobs, *dask, "--output", epig.folder / "shared")
    assert result.status == 0, result.err
    assert epig.contents(result.folder) == reference
    shares = [prompts_run(server) - count for server, count in zip((comfy, spare), before, strict=True)]
    assert min(shares) > 0
    assert sum(shares) == len(ROWS)

    run = epig.spawn("batch", jobs, *dask)
    folder = epig.wait_for_renders(2)
    doomed.kill()
    assert len(load_run(folder).rows) < len(ROWS)
    assert run.wait() == 0, epig.stderr()
    assert epig.contents(folder) == reference


def test_a_worker_whose_server_dies_hands_its_jobs_to_the_other(epig, comfy, spare, jobs, reference, cluster):
    client, add_worker = cluster
    spare.wait_until_ready()
    add_worker(comfy.url)
    add_worker(spare.url)
    client.wait_for_workers(2, timeout=120)
    dask = ["--dask", client.scheduler.address, "--retries", "1"]

    checkpoint = spare.base / "models/checkpoints/other.safetensors"
    checkpoint.write_bytes(b"only one machine has this")
    result = epig("batch", jobs, *dask, "--checkpoint", checkpoint.name)
    assert result.status == 1
    assert "differ in other.safetensors" in result.err

    run = epig.spawn("batch", jobs, *dask)
    folder = epig.wait_for_renders(2)
    spare.kill()
    assert run.wait() == 0, epig.stderr()
    spare.start(wait=False)  # for the tests that follow
    assert "gets no more jobs" in epig.stderr()
    assert epig.contents(folder) == reference


def test_a_search_that_is_killed_or_shared_among_workers_comes_to_the_same_picks(epig, comfy, spare, cluster):
    client, add_worker = cluster
    spare.wait_until_ready()
    add_worker(comfy.url)
    add_worker(spare.url)
    command = ["batch", epig.table(ROWS[::3]), "--tries", 3, "--within", 0]
    whole = epig(*command, "--server", comfy.url, "--output", epig.folder / "whole").folder

    def assert_same(folder):
        assert epig.results(folder, "tries.csv") == epig.results(whole, "tries.csv")
        assert epig.results(folder) == epig.results(whole)
        assert epig.pixels(folder) == epig.pixels(whole)

    before = prompts_run(comfy)
    run = epig.spawn(*command, "--server", comfy.url)
    folder = epig.wait_for_renders(7)
    run.kill()
    run.wait()
    assert len(load_run(folder).rows) < 18
    assert epig(*command, "--server", comfy.url).folder == folder
    assert prompts_run(comfy) - before == 18
    assert_same(folder)

    client.wait_for_workers(2, timeout=120)
    before = prompts_run(spare)
    assert_same(epig(*command, "--dask", client.scheduler.address, "--output", epig.folder / "shared").folder)
    assert 0 < prompts_run(spare) - before < 18
