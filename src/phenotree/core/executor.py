"""Runs independent tasks on threads. Tasks never depend on the number of jobs, so results do not."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from phenotree.core.errors import InputError

Task = TypeVar("Task")
Result = TypeVar("Result")

_QUEUED_PER_THREAD = 4


def count_jobs(jobs: int | None) -> int:
    """Return the number of threads to use; None means every core that this process may use."""
    if jobs is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if jobs < 1:
        raise InputError(f"--jobs is {jobs}; give 1 or more, or leave it out to use every core.")
    return jobs


def stream(work: Callable[[Task], Result], tasks: Sequence[Task], jobs: int | None) -> Iterator[Result]:
    """Yield ``work(task)`` in order, holding only a few results at a time."""
    threads = min(count_jobs(jobs), len(tasks))
    if threads <= 1:
        yield from map(work, tasks)
        return
    pool = ThreadPoolExecutor(threads)
    queued: deque[Future[Result]] = deque()
    try:
        for task in tasks:
            queued.append(pool.submit(work, task))
            if len(queued) > _QUEUED_PER_THREAD * threads:
                yield queued.popleft().result()
        while queued:
            yield queued.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def run(work: Callable[[Task], Result], tasks: Sequence[Task], jobs: int | None) -> list[Result]:
    return list(stream(work, tasks, jobs))


def blocks(count: int, size: int) -> list[range]:
    """Cut ``range(count)`` into consecutive ranges of at most ``size``."""
    size = max(size, 1)
    return [range(start, min(start + size, count)) for start in range(0, count, size)]
