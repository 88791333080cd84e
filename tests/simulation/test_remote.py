"""Every scheduler here is started by the test, on loopback."""

import json
import os
import pickle
import select
import socket
import subprocess
import sys
import time
import warnings
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

import hybrid
from hybrid import HybridWarning, InputError, SimulationError
from hybrid.engine.installation import BUNDLED
from hybrid.simulation import cluster as clusters
from hybrid.simulation.cluster import Cluster, connect
from hybrid.simulation.remote import chosen_scheduler
from hybrid.simulation.run import Job

JOB = Job("a", "", "", None)


def test_a_studys_scheduler_is_used_only_if_the_user_has_listed_it(monkeypatch):
    monkeypatch.setenv("HYBRID_TRUSTED_SCHEDULERS", "tcp://127.0.0.1:1, tcp://127.0.0.1:2")
    with pytest.warns(HybridWarning, match="run on this computer"):
        assert chosen_scheduler(None, "tcp://127.0.0.1:22") is None
    with warnings.catch_warnings(action="error"):
        assert chosen_scheduler(None, "tcp://127.0.0.1:2") == "tcp://127.0.0.1:2"
        assert chosen_scheduler("tcp://127.0.0.1:3", "tcp://127.0.0.1:22") == "tcp://127.0.0.1:3"


@pytest.mark.engine
def test_a_study_does_not_contact_the_scheduler_that_it_names(new_study):
    with socket.create_server(("127.0.0.1", 0)) as server:
        with (new_study / "study.toml").open("a") as study:
            study.write(f'[simulation]\nscheduler = "tcp://127.0.0.1:{server.getsockname()[1]}"\n')
        with pytest.warns(HybridWarning, match="not listed as trusted"):
            hybrid.check(new_study)
        assert not select.select([server], [], [], 0)[0]


def test_no_path_of_this_computer_travels_to_a_worker():
    client = SimpleNamespace(status="running", submit=lambda *task, pure: pickle.dumps(task))
    task = Cluster(client, "name", "tcp://127.0.0.1:1").submit(JOB, "build", 1)
    assert b"pathlib" not in task
    assert os.fsencode(BUNDLED.root.name) not in task


@pytest.fixture
def start(tmp_path):
    """Start a scheduler or a worker as a process of its own."""

    def start(role, *arguments, has_hybrid=True):
        program = "" if has_hybrid else "import sys; sys.modules['hybrid'] = None; "
        program += f"from distributed.cli.dask_{role} import main; main()"
        command = [sys.executable, "-c", program, *arguments, "--scheduler-file", "s.json", "--no-dashboard"]
        command += ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0"]
        process = stack.enter_context(subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL))
        stack.callback(process.kill)
        deadline = time.monotonic() + 60
        while not ((tmp_path / "s.json").exists() and (tmp_path / "s.json").read_text().endswith("}")):
            assert time.monotonic() < deadline
            time.sleep(0.05)
        return process, json.loads((tmp_path / "s.json").read_text())["address"]

    with ExitStack() as stack:
        yield start


def test_a_scheduler_that_lacks_the_package_is_named(start):
    _, address = start("scheduler", "--port", "0", has_hybrid=False)
    with pytest.raises(InputError, match="the scheduler cannot import hybrid"), connect(address, 1):
        pass


def test_a_cluster_says_when_a_worker_lacks_the_package_and_when_workers_or_the_scheduler_are_lost(start, monkeypatch):
    scheduler, address = start("scheduler", "--port", "0")
    worker, _ = start("worker", "--no-nanny", has_hybrid=False)
    with pytest.raises(InputError, match="a worker cannot import hybrid"), connect(address, 1):
        pass
    worker.kill()
    worker.wait()
    worker, _ = start("worker", "--no-nanny")
    with connect(address, 1) as cluster:
        worker.kill()
        worker.wait()
        waiting = cluster.submit(JOB, "build", 1)
        with monkeypatch.context() as patch:
            patch.setattr(clusters, "WORKER_WAIT_S", 0.1)
            with pytest.raises(SimulationError, match="no worker"):
                cluster.first_finished([waiting])
        scheduler.kill()
        for call in (lambda: cluster.first_finished([waiting]), cluster.threads, lambda: cluster.build(BUNDLED)):
            with pytest.raises(SimulationError, match="the scheduler was lost"):
                call()
