import psutil
import pytest

from hybrid import SimulationError
from hybrid.building.outputs import end_uses
from hybrid.simulation.batch import Batch
from hybrid.simulation.run import Job


@pytest.fixture(scope="module")
def job(rig, example_model):
    building = rig(example_model, "2018-07-18", "2018-07-19")

    def job(name, hvac=0.5, extra="", hours=48):
        return Job(name, building.driven.text(building.operation(hvac=hvac)) + extra, building.weather.text, hours)

    job.hours = building.hours
    return job


def test_outputs_keep_the_order_of_the_jobs_and_progress_counts_them(job, tmp_path):
    seen = []
    batch = Batch(logs=tmp_path, workers=2, progress=lambda *step: seen.append(step))
    outputs = batch.run((job(str(share), share) for share in (0.2, 0.4, 0.6, 0.8)), count=4, label="runs")
    totals = [end_uses(output.hourly, job.hours)["hvac_kwh"].sum() for output in outputs]
    assert totals == sorted(set(totals))
    assert seen == [("runs", done, 4) for done in range(5)]


def test_the_cluster_listens_on_loopback_only(job, tmp_path):
    hosts = set()

    def look(*_):
        hosts.update(each.laddr.ip for each in psutil.Process().net_connections() if each.status == "LISTEN")

    Batch(logs=tmp_path, progress=look).run([job("a")], count=1, label="")
    assert hosts <= {"127.0.0.1"}


def test_a_rejected_model_shows_the_severe_error_and_keeps_its_log(job, tmp_path):
    with pytest.raises(SimulationError, match=r'(?s)"bad one" failed.*NOWHERE.*bad-one.err'):
        Batch(logs=tmp_path).run([job("bad one", extra="Lights,x,NOWHERE,Always,,5;")], count=1, label="")
    assert "Severe" in (tmp_path / "bad-one.err").read_text()


def test_a_run_past_its_time_limit_is_stopped(job, tmp_path):
    with pytest.raises(SimulationError, match="time_limit_s"):
        Batch(logs=tmp_path, time_limit_s=0.02).run([job("slow")], count=1, label="")
    assert not [child for child in psutil.Process().children() if "child.py" in " ".join(child.cmdline())]


def test_output_of_the_wrong_length_is_a_failure(job, tmp_path):
    with pytest.raises(SimulationError, match="48 hours, not 72"):
        Batch(logs=tmp_path).run([job("short", hours=72)], count=1, label="")
