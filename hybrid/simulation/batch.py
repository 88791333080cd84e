"""Many runs at once, on Dask."""

import logging
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import psutil

from hybrid.errors import SimulationError
from hybrid.events import Progress, silent
from hybrid.simulation.output import Output
from hybrid.simulation.run import Failure, Job, run

BYTES_PER_RUN = 600e6


@dataclass(frozen=True, kw_only=True)
class Batch:
    logs: Path
    """Where a failed run's log is kept."""
    workers: int | None = None
    time_limit_s: float = 3600
    progress: Progress = silent

    def run(self, jobs: Iterable[Job], *, count: int, label: str) -> list[Output]:
        """The outputs of `count` jobs, in order. Jobs are drawn only just before a core is free for them."""
        from distributed import as_completed

        workers = min(count, self.workers or _default_workers())
        waiting = enumerate(jobs)
        outputs: dict[int, Output] = {}
        self.progress(label, 0, count)
        with _cluster(workers) as client:
            running, submitted = as_completed(loop=client.loop), {}

            def submit(number: int) -> None:
                for position, job in islice(waiting, number):
                    future = client.submit(_task, job, self.time_limit_s, pure=False)
                    submitted[future.key] = position, job.name
                    running.add(future)

            submit(workers + 1)
            for future in running:
                position, name = submitted[future.key]
                result = future.result()
                if isinstance(result, Failure):
                    raise SimulationError(result.describe(name, self.logs))
                outputs[position] = result
                self.progress(label, len(outputs), count)
                submit(1)
        return [outputs[position] for position in range(count)]


def _default_workers() -> int:
    from dask.system import CPU_COUNT

    return max(1, min(CPU_COUNT, int(psutil.virtual_memory().available / BYTES_PER_RUN)))


def _task(job: Job, time_limit_s: float) -> Output | Failure:
    from distributed import get_worker

    return run(job, time_limit_s, _stop_signal(get_worker()))


def _stop_signal(dask_worker: Any) -> threading.Event:
    """The event that ends a worker's runs."""
    return vars(dask_worker).setdefault("hybrid_stop", threading.Event())


@contextmanager
def _cluster(workers: int) -> Iterator[Any]:
    """A cluster inside this process. Its threads only wait for EnergyPlus's own processes.

    So it starts at once, and a user's script needs no `__main__` guard.
    """
    from distributed import Client, LocalCluster

    with (
        LocalCluster(
            n_workers=1,
            threads_per_worker=workers,
            processes=False,
            # Dask serves status pages even without a dashboard, by default on every interface.
            dashboard_address="127.0.0.1:0",
            worker_dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            memory_limit=None,
            silence_logs=logging.CRITICAL,
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        try:
            yield client
        finally:
            for worker in cluster.workers.values():
                _stop_signal(worker).set()
