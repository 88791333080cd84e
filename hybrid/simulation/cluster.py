"""Where runs happen: a Dask cluster in this process, or an existing one."""

import logging
import threading
import uuid
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any

import psutil

from hybrid.core.errors import InputError, SimulationError
from hybrid.engine.installation import Engine, counterpart
from hybrid.simulation.output import Output
from hybrid.simulation.run import Failure, Job, remove_abandoned_folders, run

BYTES_PER_RUN = 600e6
CONNECT_S = 10
LOCAL = {
    # After the computer has slept, the scheduler would drop its only worker as lost, and wait for ever.
    "scheduler.worker-ttl": None,
    # Dask watching itself takes a few percent of a core from EnergyPlus.
    "worker.profile.enabled": False,
    "admin.tick.interval": "1s",
    "admin.system-monitor.interval": "60s",
    "admin.system-monitor.gil.enabled": False,
    "worker.memory.monitor-interval": "60s",
    "scheduler.work-stealing": False,
    "scheduler.active-memory-manager.start": False,
}
_STOPS: dict[str, threading.Event] = {}
"""On a worker: for each client, the event that ends its runs."""


@dataclass(frozen=True)
class Cluster:
    client: Any
    name: str
    remote: bool

    def submit(self, job: Job, build: str, time_limit_s: float) -> Any:
        return self.client.submit(_task, job, build, time_limit_s, self.name, self.remote, pure=False)

    def first_finished(self, futures: list[Any]) -> tuple[Any, Output | Failure]:
        """Dask gives the run of a worker that dies to another."""
        from distributed import KilledWorker, as_completed

        future = next(as_completed(futures, loop=self.client.loop))
        try:
            return future, future.result()
        except KilledWorker:
            return future, Failure("every worker that took it died", "")
        except CancelledError:
            raise SimulationError("The scheduler was lost. The same command goes on from the finished runs.") from None

    def threads(self) -> int:
        return sum(self.client.nthreads().values())

    def build(self, engine: Engine) -> str:
        """Of the workers' copy of this engine."""
        return self.client.submit(_build, engine, pure=False).result()


def default_workers() -> tuple[int, int]:
    """How many runs the cores suit, and how many the memory holds."""
    from dask.system import CPU_COUNT
    from distributed.system import MEMORY_LIMIT

    room = max(1, int(min(psutil.virtual_memory().available, MEMORY_LIMIT) / BYTES_PER_RUN))
    return min(CPU_COUNT, room), room


@contextmanager
def connect(scheduler: str | None, threads: int) -> Iterator[Cluster]:
    """The local cluster's threads only wait for EnergyPlus's own processes.

    So it starts at once, and a user's script needs no `__main__` guard.
    """
    from dask import config
    from distributed import Client, LocalCluster

    name = uuid.uuid4().hex
    with ExitStack() as stack:
        # Dask would keep its last thousand messages, each with a whole model and its weather.
        stack.enter_context(config.set({"distributed.admin.low-level-log-length": 0}))
        if scheduler:
            try:
                client = stack.enter_context(Client(scheduler, timeout=CONNECT_S, set_as_default=False))
                client.wait_for_workers(1, timeout=6 * CONNECT_S)
                client.run(remove_abandoned_folders)
            except ImportError as error:
                raise InputError(f"{scheduler}: install this release of hybrid on every worker ({error}).") from None
            except (OSError, ValueError) as error:
                raise InputError(f"{scheduler}: no Dask scheduler with a worker answers here ({error}).") from None
        else:
            remove_abandoned_folders()
            stack.enter_context(config.set({f"distributed.{name}": value for name, value in LOCAL.items()}))
            local = LocalCluster(
                n_workers=1,
                threads_per_worker=threads,
                processes=False,
                # Dask serves status pages even without a dashboard, by default on every interface.
                dashboard_address="127.0.0.1:0",
                worker_dashboard_address="127.0.0.1:0",
                scheduler_kwargs={"dashboard": False},
                memory_limit=None,
                silence_logs=logging.CRITICAL,
            )
            client = stack.enter_context(Client(stack.enter_context(local), set_as_default=False))
        try:
            yield Cluster(client, name, bool(scheduler))
        finally:
            with suppress(OSError, RuntimeError):  # The scheduler has gone.
                client.run(_stop, name, on_error="ignore") if scheduler else _stop(name)


def _stop(name: str) -> None:
    _STOPS.setdefault(name, threading.Event()).set()


def _build(engine: Engine) -> str:
    return counterpart(engine).build


def _task(job: Job, build: str, time_limit_s: float, name: str, remote: bool) -> Output | Failure:
    if remote:
        job = replace(job, engine=counterpart(job.engine))
        if job.engine.build != build:
            return Failure("the workers have different builds of EnergyPlus", "")
    return run(job, time_limit_s, _STOPS.setdefault(name, threading.Event()))
