import gc
import json
import os
import random
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from dataclasses import replace

import psutil
import pytest
from distributed import Client

import hybrid
from hybrid import SimulationError
from hybrid.building.outputs import end_uses
from hybrid.simulation.batch import Batch
from hybrid.simulation.cache import RunCache, key_of
from hybrid.simulation.cluster import connect
from hybrid.simulation.run import Job

pytestmark = pytest.mark.engine


@pytest.fixture(scope="module")
def job(rig, example_model):
    building = rig(example_model, "2018-07-18", "2018-07-19")

    def job(name, hvac=0.5, extra="", hours=48):
        return Job(name, building.driven.text(building.operation(hvac=hvac)) + extra, building.weather.text, hours)

    job.hours = building.hours
    return job


def run(jobs, **options):
    with Batch(**options) as batch:
        return batch.run(jobs, count=len(jobs), label="runs")


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


@pytest.fixture(autouse=True)
def _nothing_cached(empty_cache):
    pass


def test_outputs_keep_the_order_of_the_jobs_and_progress_counts_them(job, tmp_path):
    seen = []
    jobs = [job(str(share), share) for share in (0.2, 0.4, 0.6, 0.8, 1)]
    outputs = run(jobs, logs=tmp_path, progress=lambda *step: seen.append(step))
    totals = [end_uses(output.hourly, job.hours)["hvac_kwh"].sum() for output in outputs]
    assert totals == sorted(set(totals))
    assert seen == [("runs", done, 5) for done in range(6)]


def test_finished_jobs_are_not_kept_in_memory(job, tmp_path):
    with Batch(logs=tmp_path, workers=2) as batch:
        batch.run((job("passing", share / 10) for share in range(8)), count=8, label="")
        gc.collect()
        assert sum(type(each) is Job and each.name == "passing" for each in gc.get_objects()) <= 3


def test_the_local_worker_is_never_given_up_as_lost():
    with connect(None, 1) as cluster:
        assert cluster.client.cluster.scheduler.worker_ttl is None


def test_the_cluster_listens_on_loopback_only(job, tmp_path):
    hosts = set()

    def look(*_):
        hosts.update(each.laddr.ip for each in psutil.Process().net_connections() if each.status == "LISTEN")

    run([job("a")], logs=tmp_path, progress=look)
    assert hosts <= {"127.0.0.1"}


def test_a_rejected_model_keeps_its_log_and_does_not_stop_the_others(job, tmp_path, empty_cache):
    jobs = [job("bad one", extra="Lights,x,NOWHERE,Always,,5;"), job("a", 0.2), job("b", 0.4), job("c", 0.6)]
    with pytest.raises(SimulationError, match=r'(?s)"bad one" failed.*NOWHERE.*bad-one.err.*1 of 4 runs failed'):
        run(jobs, logs=tmp_path, workers=1)
    assert "Severe" in (tmp_path / "bad-one.err").read_text()
    assert len(list(empty_cache.iterdir())) == 3


def test_a_run_past_its_time_limit_is_stopped(job, tmp_path):
    with pytest.raises(SimulationError, match="time_limit_s"):
        run([job("slow")], logs=tmp_path, time_limit_s=0.02)
    assert not [child for child in psutil.Process().children() if "child.py" in " ".join(child.cmdline())]


def test_output_of_the_wrong_length_is_a_failure(job, tmp_path):
    with pytest.raises(SimulationError, match="48 hours, not 72"):
        run([job("short", hours=72)], logs=tmp_path)


def test_a_run_is_cached_by_all_that_affects_it(job, tmp_path):
    first = job("a")
    (output,) = run([first], logs=tmp_path)
    (again,) = run([replace(first, name="b")], logs=tmp_path, time_limit_s=1e-6)
    assert again.hourly.equals(output.hourly)
    assert (again.sizes(), again.warnings) == (output.sizes(), output.warnings)
    others = [
        replace(first, model=first.model + " "),
        replace(first, weather=first.weather.replace("Chicago", "Elsewhere")),
        replace(first, files={"a.csv": b"1"}),
        replace(first, files={"a.csv": b"2"}),
    ]
    assert len({key_of(each, "build") for each in (first, *others)} | {key_of(first, "other build")}) == 6


def test_a_damaged_entry_is_a_miss_and_never_a_wrong_result(job, tmp_path, empty_cache):
    (output,) = run([job("a")], logs=tmp_path)
    (path,) = empty_cache.iterdir()
    whole, rng = path.read_bytes(), random.Random(0)
    for at in [*rng.sample(range(len(whole)), 60), *range(len(whole) - 200, len(whole), 3)]:
        path.write_bytes(whole[:at] + (bytes([whole[at] ^ 0xFF]) + whole[at + 1 :]) * (at % 4 > 0))
        found = RunCache().get(path.name)
        assert found is None or (found.hourly.equals(output.hourly) and found.tables == output.tables)
    path.write_bytes(whole[:100])
    assert run([job("a")], logs=tmp_path)[0].hourly.equals(output.hourly)


def test_the_cache_keeps_to_its_limit_by_dropping_what_was_used_longest_ago(job, tmp_path, monkeypatch):
    (output,) = run([job("a")], logs=tmp_path)
    monkeypatch.setenv("HYBRID_CACHE_MB", str(round(4.6 * hybrid.run_cache().megabytes, 4)))
    cache = RunCache()
    for digit in "12345678":
        cache.put(digit * 64, output)
        time.sleep(0.01)
        assert cache.get("1" * 64)
    assert [digit for digit in "12345678" if cache.get(digit * 64)] == list("1678")
    assert hybrid.run_cache(clear=True).runs == 0


def test_a_full_disk_is_a_clear_error_and_leaves_no_half_entry(example_model, tmp_path, empty_cache):
    program = (
        "import resource, signal, sys; signal.signal(signal.SIGXFSZ, signal.SIG_IGN);"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)); from hybrid.cli import app; app()"
    )
    arguments = ["simulate", example_model, "--weather", "tmy3:Chicago", "--start", "07-01", "--end", "07-01"]
    hybrid.simulate(example_model, "tmy3:Miami", start="07-01", end="07-01")
    done = subprocess.run(
        [sys.executable, "-c", program, *arguments], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert (done.returncode, "File too large" in done.stderr, "Traceback" in done.stderr) == (2, True, False)
    assert len(list(empty_cache.iterdir())) == 1


@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_command_leaves_no_engine_and_goes_on_from_its_finished_runs(
    example_model, tmp_path, empty_cache, blow
):
    command = [sys.executable, "-m", "hybrid", "simulate", example_model, "--weather", "tmy3:Chicago", "--end", "01-20"]
    command += ["--set", "infiltration=1,2,3,4,5", "--workers", "1", "--csv", "out.csv"]
    (temporary := tmp_path / "tmp").mkdir()
    options = {"cwd": tmp_path, "env": os.environ | {"TMPDIR": str(temporary)}}
    with subprocess.Popen(
        command, **options, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler)
    ) as first:
        wait_for(lambda: len(list(empty_cache.glob("*[0-9a-f]"))) >= 2)
        children = wait_for(psutil.Process(first.pid).children)
        first.send_signal(blow)
    wait_for(lambda: not any(each.is_running() and each.status() != "zombie" for each in children), 5)
    assert not (tmp_path / "out.csv").exists()
    finished = {path: path.stat().st_ino for path in empty_cache.glob("*[0-9a-f]")}
    assert len(finished) < 5
    subprocess.run(command, check=True, **options)
    assert {path: path.stat().st_ino for path in finished} == finished
    assert len((tmp_path / "out.csv").read_text().splitlines()) == 6
    assert not list(temporary.glob("hybrid-run-*/in.idf"))


def test_a_cluster_that_shares_no_files_finishes_the_batch_when_a_worker_is_killed(job, tmp_path):
    def start(name, *arguments):
        (home := tmp_path / name).mkdir()
        environment = os.environ | {"TMPDIR": str(home), "HYBRID_CACHE_DIR": str(home)}
        command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0"]
        process = stack.enter_context(subprocess.Popen(command, cwd=home, env=environment, stderr=subprocess.DEVNULL))
        stack.callback(process.kill)
        return psutil.Process(process.pid)

    def kill_one_mid_run():
        orphans.extend(wait_for(workers[0].children))
        workers[0].kill()

    extra = "Schedule:File,Unused,,values.csv,1,0;"
    jobs = [replace(job(str(n), n / 8, extra), files={"values.csv": b"1\n" * 8760}) for n in range(1, 9)]
    with ExitStack() as stack:
        start("scheduler", "scheduler", "--port", "0", "--scheduler-file", tmp_path / "s.json")
        wait_for(lambda: (tmp_path / "s.json").exists() and (tmp_path / "s.json").read_text().endswith("}"))
        address = json.loads((tmp_path / "s.json").read_text())["address"]
        workers = [start(name, "worker", address, "--nthreads", "1", "--no-nanny") for name in "ab"]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        orphans = []
        (killer := threading.Thread(target=kill_one_mid_run)).start()
        outputs = run(jobs, logs=tmp_path, scheduler=address)
        killer.join()
    assert orphans
    assert not any(each.is_running() and each.status() != "zombie" for each in orphans)
    hybrid.run_cache(clear=True)
    assert outputs[3].hourly.equals(run(jobs[3:4], logs=tmp_path)[0].hourly)
    assert len({output.hourly["ELECTRICITY:FACILITY"].sum() for output in outputs}) == 8
