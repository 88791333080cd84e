"""Independent pieces of numerical work, side by side."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")
MOST_THREADS = 8
"""Each may hold a hundred megabytes."""


def side_by_side(tasks: Sequence[Callable[[], T]]) -> Iterator[T]:
    """The results, in order. Each task keeps to one core, so they are the same on any number of cores."""
    from joblib import Parallel, cpu_count, delayed
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):
        run = Parallel(min(cpu_count(), MOST_THREADS), prefer="threads", return_as="generator")
        yield from run(delayed(task)() for task in tasks)
