"""Many runs at once: each taken from the cache, or simulated on Dask and then kept there."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Self

from hybrid.core.errors import SimulationError
from hybrid.core.progress import Progress, silent
from hybrid.engine.trust import runs_code
from hybrid.simulation.cache import RunCache, key_of
from hybrid.simulation.cluster import Cluster, connect, default_workers
from hybrid.simulation.output import Output
from hybrid.simulation.run import FailedRun, Failure, Job

MOST_DESCRIBED = 3


@dataclass(kw_only=True)
class Batch:
    """Use it in a `with` block. Its cluster starts with the first run that the cache lacks."""

    logs: Path
    """Where a failed run's log is kept."""
    workers: int | None = None
    time_limit_s: float = 3600
    scheduler: str | None = None
    progress: Progress = silent
    meanwhile: list[Callable[[], object]] = field(default_factory=list)
    """Other work, which is done when the batch first has to wait for a run."""
    _stack: ExitStack = field(default_factory=ExitStack, init=False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def run(self, jobs: Iterable[Job], *, count: int, label: str) -> list[Output]:
        """The outputs of all `count` jobs, in order. If any fails, the others finish first."""
        results = sorted(self.each(jobs, count=count, label=label), key=lambda result: result[0])
        if failures := [result for _, result in results if isinstance(result, FailedRun)]:
            raise SimulationError(summarise(failures, count, self.logs))
        return [result for _, result in results if isinstance(result, Output)]

    def each(self, jobs: Iterable[Job], *, count: int, label: str | None) -> Iterator[tuple[int, Output | FailedRun]]:
        """Each job's position with its output or its failure, as they finish."""
        report = self.progress if label else silent
        report(label or "", 0, count)
        for done, result in enumerate(self._results(jobs, count), start=1):
            report(label or "", done, count)
            yield result

    def _results(self, jobs: Iterable[Job], count: int) -> Iterator[tuple[int, Output | FailedRun]]:
        """One job is prepared ahead of the free cores, so memory does not grow with the batch."""
        running: dict[Any, tuple[int, str, str | None]] = {}
        started = 0
        build_of = cache(lambda engine: self._cluster.build(engine) if self.scheduler else engine.build)
        for position, job in enumerate(jobs):
            # No key can cover the code that a model runs, so such a run is never kept.
            key = None if runs_code(job.model) else key_of(job, build_of(job.engine))
            if key and (output := self._cache.get(key)):
                yield position, output
                continue
            while len(running) >= self._width(started, count - position):
                yield self._finish_one(running)
            future = self._cluster.submit(job, build_of(job.engine), self.time_limit_s)
            running[future] = position, job.name, key
            started += 1
        while running:
            yield self._finish_one(running)

    def _width(self, started: int, waiting: int) -> int:
        """How many runs may be under way. The last few join the round before, and share all the cores with it."""
        if self.scheduler:
            return 2 * max(1, self._cluster.threads())
        workers, most = self._local_width
        return most if started % workers + waiting < workers else workers

    def _finish_one(self, running: dict[Any, tuple[int, str, str | None]]) -> tuple[int, Output | FailedRun]:
        while self.meanwhile:
            self.meanwhile.pop()()
        future, result = self._cluster.first_finished(list(running))
        position, name, key = running.pop(future)
        if isinstance(result, Failure):
            return position, result.logged(name, self.logs)
        if key:
            self._cache.put(key, result)
        return position, result

    @cached_property
    def _local_width(self) -> tuple[int, int]:
        """The runs at a time, and the most in a batch's last round. A number that the user set is never passed."""
        if self.workers:
            return self.workers, self.workers
        workers, room = default_workers()
        return workers, min(2 * workers - 1, room)

    @cached_property
    def _cluster(self) -> Cluster:
        return self._stack.enter_context(connect(self.scheduler, self._local_width[1]))

    @cached_property
    def _cache(self) -> RunCache:
        return RunCache()


def summarise(failures: list[FailedRun], count: int, logs: Path) -> str:
    """The first few accounts of failure, and how many there are."""
    if count == 1:
        return failures[0].message
    tally = f"{len(failures)} of {count} runs failed; their logs are in {logs}. The others are kept in the cache."
    return "\n".join([*(failure.message for failure in failures[:MOST_DESCRIBED]), tally])
