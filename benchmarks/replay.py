"""A whole study's time on more workers than this computer has, by replaying its measured tasks.

    python -m benchmarks.replay DATA_FOLDER WORK_FOLDER [CASE...]

The study runs with one worker, so that a run and the command's own work each have a core. In the replay, the command
does its own work in the measured time, hands each task to the first free worker as soon as it has prepared it, and
waits at the end of each batch. Fits share at most `MOST_THREADS` workers, and are taken not to wait for each other.
"""

import heapq
import os
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from unittest.mock import patch

import hybrid
from benchmarks.speed_cases import CASES, prepared
from benchmarks.timing import measured
from hybrid.core.threads import MOST_THREADS
from hybrid.simulation import cluster
from hybrid.simulation.batch import Batch


@dataclass
class Group:
    """Tasks that do not depend on each other. The command goes on when all have ended."""

    most_workers: int
    handed_over: list[float] = field(default_factory=list)
    """When each task was, by the command's own processor time."""
    seconds: list[float] = field(default_factory=list)


@dataclass
class Recorder:
    groups: list[Group] = field(default_factory=list)
    in_tasks_s: float = 0

    def own_s(self) -> float:
        return time.thread_time() - self.in_tasks_s

    def side_by_side(self, tasks: Iterable[Callable[[], object]]) -> Iterator[object]:
        self.groups.append(group := Group(MOST_THREADS))
        for task in tasks:
            group.handed_over.append(self.own_s())
            start, result = time.thread_time(), task()
            group.seconds.append(time.thread_time() - start)
            self.in_tasks_s += group.seconds[-1]
            yield result

    def run_study(self, study: Path) -> float:
        """The command's own processor time."""
        results, submit, run = Batch._results, cluster.Cluster.submit, cluster.run

        def new_batch(*arguments: object) -> object:
            self.groups.append(Group(sys.maxsize))
            return results(*arguments)

        def handed_over(*arguments: object) -> object:
            self.groups[-1].handed_over.append(self.own_s())
            return submit(*arguments)

        def timed(*arguments: object) -> object:
            start, output = time.perf_counter(), run(*arguments)
            self.groups[-1].seconds.append(time.perf_counter() - start)
            return output

        patch("hybrid.surrogate.trainer.side_by_side", self.side_by_side).start()
        patch.object(Batch, "_results", new_batch).start()
        patch.object(cluster.Cluster, "submit", handed_over).start()
        patch.object(cluster, "run", timed).start()
        self.in_tasks_s = time.thread_time()
        hybrid.run(study)
        patch.stopall()
        return self.own_s()


def replayed(groups: list[Group], own_s: float, workers: int) -> float:
    now = done_s = 0.0
    for group in groups:
        free = [now] * min(workers, group.most_workers)
        for handed_over, seconds in zip(group.handed_over, group.seconds, strict=True):
            now, done_s = now + handed_over - done_s, handed_over
            heapq.heapreplace(free, max(free[0], now) + seconds)
        now = max(now, *free)
    return now + own_s - done_s


def report(name: str, data: Path, work: Path) -> None:
    case, folder = prepared(name, data, work), work / "replay" / name
    shutil.rmtree(folder, ignore_errors=True)
    os.environ["HYBRID_CACHE_DIR"] = str(folder / "cache")
    with (hybrid.init(folder / "study", **case.options) / "study.toml").open("a", encoding="utf-8") as settings:
        settings.write("\n[simulation]\nworkers = 1\n")
    recorder, start_s = Recorder(), measured("-c", "import hybrid.api.study").processor_s
    own_s = recorder.run_study(folder / "study")
    on = {workers: start_s + replayed(recorder.groups, own_s, workers) for workers in (2, 4, 16, 1000)}
    print(f"{name}: " + ", ".join(f"{seconds:.0f} s on {workers}" for workers, seconds in on.items()))
    print(
        f"  16 workers are {on[2] / on[16]:.1f} times as fast as 2. The command's own work is {start_s + own_s:.0f} s."
    )


if __name__ == "__main__":
    for each in sys.argv[3:] or CASES:
        report(each, *(Path(path).resolve() for path in sys.argv[1:3]))
