"""Threads that share the work on one image.

A job lasts about a millisecond, and `concurrent.futures` would spend a fifth of that on itself.
"""

import itertools
import threading
import weakref
from collections.abc import Callable, Sequence
from queue import SimpleQueue
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class _Job:
    def __init__(self, function: Callable[[Any], Any], items: Sequence[Any]) -> None:
        self.function, self.items = function, items
        self.results: list[Any] = [None] * len(items)
        self.errors: list[BaseException] = []
        self._begun, self._ended = itertools.count(), itertools.count(1)
        self.done = threading.Lock()  # held until the last item has ended
        self.done.acquire()

    def work(self) -> None:
        while (index := next(self._begun)) < len(self.items):
            try:
                if not self.errors:
                    self.results[index] = self.function(self.items[index])
            except BaseException as error:  # raised again in the caller
                self.errors.append(error)
            if next(self._ended) == len(self.items):
                self.done.release()


def _help(jobs: SimpleQueue[_Job | None]) -> None:
    while job := jobs.get():
        job.work()
        del job  # or its image would stay in memory
    jobs.put(None)


class ThreadPool:
    """The caller and `size - 1` helpers, which sleep while there is nothing to do.

    The caller never waits for a helper to start, so work may nest, and callers may share a pool.
    """

    def __init__(self, size: int = 1) -> None:
        self.size = size
        self._jobs: SimpleQueue[_Job | None] = SimpleQueue()
        self._helpers = [
            threading.Thread(target=_help, args=(self._jobs,), daemon=True) for _ in range(size - 1)
        ]
        for helper in self._helpers:
            helper.start()
        weakref.finalize(self, self._jobs.put, None)

    def parts(self, worth: float) -> int:
        """How many parts to cut a job into, if it is large enough for `worth` of them."""
        return max(min(self.size, int(worth)), 1)

    def map(self, function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """The results in the items' order, which is also the order in which they are begun."""
        if self.size == 1 or len(items) < 2 or not self._helpers[0].is_alive():  # as after a fork
            return [function(item) for item in items]
        job = _Job(function, items)
        for _ in range(min(self.size, len(items)) - 1):
            self._jobs.put(job)
        job.work()
        job.done.acquire()
        if job.errors:
            raise job.errors[0]
        return job.results


ONE_THREAD = ThreadPool()
