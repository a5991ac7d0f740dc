"""A real scheduler and two worker processes, all on 127.0.0.1."""

import os
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import ExitStack

import pytest
from distributed import Client, LocalCluster
from evaluate.pupils import number_in, pupil, read_lines, riddles


@pytest.fixture
def cluster(tmp_path):
    """The scheduler's address, and the workers by their keys for the model."""
    with ExitStack() as stack:
        options = {"host": "127.0.0.1", "protocol": "tcp", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
        address = stack.enter_context(
            LocalCluster(n_workers=0, scheduler_kwargs={"dashboard": False}, **options)
        ).scheduler_address
        argv = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--host", "127.0.0.1", "--nthreads", "1"]
        argv += ["--no-nanny", "--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--local-directory", tmp_path]
        workers = {}
        for key in ("key-of-one", "key-of-two"):
            environment = os.environ | {"THEO_API_KEY": key}
            workers[key] = stack.enter_context(subprocess.Popen(argv, env=environment, stderr=subprocess.DEVNULL))
            stack.callback(workers[key].kill)
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=600)
        yield address, workers


def test_a_killed_worker_loses_nothing_and_the_results_are_the_local_ones(cluster, theo, tmp_path):
    (address, workers), questions, once = cluster, riddles(tmp_path, 12, scenes=4), threading.Lock()

    def answer(request):
        worker = workers.get(request["authorization"].split()[1])
        if worker and number_in(request) == 5 and once.acquire(blocking=False):  # the second of its scene's three
            worker.kill()
            time.sleep(0.2)
        return "AB"[number_in(request) % 3 == 0]

    with pupil(answer) as (model, requests):
        flags = [*model, "--without", "tools"]
        there = theo("eval", questions, "--out", tmp_path / "there", "--cluster", address, *flags)
        sent = list(requests)
        here = theo("eval", questions, "--out", tmp_path / "here", *flags)
    assert Counter(map(number_in, sent)) == Counter([*range(12), 5])
    askers = [{request["authorization"] for request in sent if number_in(request) % 4 == scene} for scene in range(4)]
    assert list(map(len, askers)) == [1, 2, 1, 1]
    assert (there["score"], there["interval"], there["n"]) == (here["score"], here["interval"], 12)

    def results(name):
        return [row | {"usage": row["usage"] | {"seconds": 0}} for row in read_lines(tmp_path / name / "results.jsonl")]

    assert results("there") == results("here")
