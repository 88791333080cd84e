"""Where runs happen: a Dask cluster in this process, or an existing one."""

import logging
import threading
import uuid
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import psutil

from hybrid.core.errors import HybridError, InputError, SimulationError
from hybrid.engine.installation import Engine, Version
from hybrid.engine.search import installation_of
from hybrid.simulation.output import Output
from hybrid.simulation.remote import check_scheduler, check_workers
from hybrid.simulation.run import Failure, Job, remove_abandoned_folders, run

BYTES_PER_RUN = 600e6
CONNECT_S = 10
WORKER_WAIT_S = 60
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
    address: str | None
    """Of an existing scheduler."""

    def submit(self, job: Job, build: str, time_limit_s: float) -> Any:
        if self.address is None:
            return self.client.submit(_run_here, job, time_limit_s, self.name, pure=False)
        # The engine goes as its version. Its folder is this computer's, and Linux cannot unpickle a Windows path.
        parts = {name: value for name, value in vars(job).items() if name != "engine"}
        with self._remote_errors():
            return self.client.submit(_run_there, parts, job.engine.version, build, time_limit_s, self.name, pure=False)

    def first_finished(self, futures: list[Any]) -> tuple[Any, Output | Failure]:
        """Dask gives the run of a worker that dies to another."""
        from distributed import KilledWorker

        with self._remote_errors():
            future = self._wait(futures)
            try:
                return future, future.result()
            except KilledWorker:
                return future, Failure("every worker that took it died", "")

    def threads(self) -> int:
        with self._remote_errors():
            return sum(self.client.nthreads().values())

    def build(self, engine: Engine) -> str:
        """Of the workers' copy of this engine."""
        with self._remote_errors():
            return self._wait([self.client.submit(_build, engine.version, pure=False)]).result()

    def _wait(self, futures: list[Any]) -> Any:
        """The first to finish. Dask itself would wait for ever on a cluster that has lost all its workers."""
        from distributed import as_completed

        while True:
            try:
                return next(as_completed(futures, loop=self.client.loop, timeout=WORKER_WAIT_S))
            except TimeoutError:
                if self.address:
                    self.client.wait_for_workers(1, timeout=WORKER_WAIT_S)

    @contextmanager
    def _remote_errors(self) -> Iterator[None]:
        """Dask reports a lost scheduler by one of many types of error, depending on what it was doing."""
        try:
            if self.address and self.client.status != "running":
                raise CancelledError  # Each further call would wait for the connection to time out.
            yield
        except Exception as error:
            if self.address is None or isinstance(error, HybridError):
                raise
            raise SimulationError(
                f"{self.address}: {self._cause(error)}. The same command goes on from the finished runs."
            ) from error

    def _cause(self, error: Exception) -> str:
        if self.client.status == "running" and not isinstance(error, CancelledError):
            with suppress(OSError):  # The client has yet to notice that the scheduler has gone.
                if not self.client.nthreads():
                    return f"the cluster has had no worker for {WORKER_WAIT_S} s"
                check_workers(self.client, str(self.address))  # One may have joined since the start.
                return f"the cluster failed ({error})"
        return "the scheduler was lost"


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
    from distributed.utils import silence_logging_cmgr

    name = uuid.uuid4().hex
    with ExitStack() as stack:
        # Dask would keep its last thousand messages, each with a whole model and its weather.
        stack.enter_context(config.set({"distributed.admin.low-level-log-length": 0}))
        if scheduler:
            stack.enter_context(silence_logging_cmgr(logging.CRITICAL + 1))  # Dask logs a lost one as tracebacks.
            try:
                client = stack.enter_context(Client(scheduler, timeout=CONNECT_S, set_as_default=False))
                check_scheduler(client, scheduler)
                client.wait_for_workers(1, timeout=WORKER_WAIT_S)
                check_workers(client, scheduler)
                client.run(remove_abandoned_folders)
            except InputError:
                raise
            except ImportError as error:
                raise InputError(f"{scheduler}: a worker lacks a library that hybrid needs ({error}).") from None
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
            yield Cluster(client, name, scheduler or None)
        finally:
            if not scheduler:
                _stop(name)
            elif client.status == "running":
                with suppress(OSError, RuntimeError):  # The scheduler has only just gone.
                    client.run(_stop, name, on_error="ignore")


def _stop(name: str) -> None:
    _STOPS.setdefault(name, threading.Event()).set()


def _build(version: Version) -> str:
    return installation_of(version).build


def _run_here(job: Job, time_limit_s: float, name: str) -> Output | Failure:
    return run(job, time_limit_s, _STOPS.setdefault(name, threading.Event()))


def _run_there(parts: dict[str, Any], version: Version, build: str, time_limit_s: float, name: str) -> Output | Failure:
    engine = installation_of(version)
    if engine.build != build:
        return Failure("the workers have different builds of EnergyPlus", "")
    return _run_here(Job(**parts, engine=engine), time_limit_s, name)
