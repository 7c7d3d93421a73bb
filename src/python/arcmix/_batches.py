"""Maps a function over a stream in batches, lazily, on threads and in order."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from queue import SimpleQueue
from threading import Thread
from typing import Generic, TypeVar

from arcmix._core import Cancellation

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

# Some 8,000 words, as in the command.
_BATCH_CHARACTERS = 44_000
_MOST_ITEMS = 512


def map_in_batches(
    work: Callable[[list[_Item], Cancellation], list[_Result]],
    items: Iterable[_Item],
    size_of: Callable[[_Item], int],
    threads: int,
) -> Iterator[_Result]:
    """Yields a result for each item. An exception comes after the results of the items before it.

    At most a batch for each thread, and one more, is read ahead. However the iterator ends, the
    work in hand is cancelled.
    """
    workers = _Workers(work, threads)
    pending: deque[tuple[list[_Item], Future[list[_Result]]]] = deque()
    process = os.getpid()

    def finish_oldest() -> Iterator[_Result]:
        batch, future = pending.popleft()
        if future.exception() is None:
            results: Iterable[_Result] = future.result()
        else:
            results = (work([item], workers.cancellation)[0] for item in batch)
        for result in results:
            yield result
            if os.getpid() != process:
                raise RuntimeError(
                    "this pipe was started before a fork, which leaves its threads behind; "
                    "call pipe in the child process"
                )

    try:
        fault = None
        for batch, fault in _cut_batches(items, size_of):  # noqa: B007  # The last fault counts.
            pending.append((batch, workers.submit(batch)))
            while pending and (len(pending) > threads or pending[0][1].done()):
                yield from finish_oldest()
        while pending:
            yield from finish_oldest()
        if fault is not None:
            raise fault
    finally:
        workers.stop()


class _Workers(Generic[_Item, _Result]):
    """Daemon threads. Python would wait for those of a ThreadPoolExecutor before it exits."""

    def __init__(
        self, work: Callable[[list[_Item], Cancellation], list[_Result]], most: int
    ) -> None:
        self.cancellation = Cancellation()
        self._work, self._most, self._started = work, most, 0
        self._tasks: SimpleQueue[tuple[list[_Item], Future[list[_Result]]] | None] = SimpleQueue()

    def submit(self, batch: list[_Item]) -> Future[list[_Result]]:
        if self._started < self._most:
            self._started += 1
            Thread(target=self._serve, name="arcmix", daemon=True).start()
        future: Future[list[_Result]] = Future()
        self._tasks.put((batch, future))
        return future

    def stop(self) -> None:
        self.cancellation.set()
        for _ in range(self._started):
            self._tasks.put(None)

    def _serve(self) -> None:
        for batch, future in iter(self._tasks.get, None):
            try:
                future.set_result(self._work(batch, self.cancellation))
            except BaseException as fault:
                future.set_exception(fault)


def _cut_batches(
    items: Iterable[_Item], size_of: Callable[[_Item], int]
) -> Iterator[tuple[list[_Item], Exception | None]]:
    """The last batch comes with what cut the items short, if anything did.

    Batches start small, so that the first results come soon.
    """
    batch: list[_Item] = []
    size, most_items = 0, 1
    try:
        for item in items:
            batch.append(item)
            size += size_of(item)
            if size >= _BATCH_CHARACTERS or len(batch) == most_items:
                yield batch, None
                batch, size, most_items = [], 0, min(2 * most_items, _MOST_ITEMS)
    except Exception as fault:
        yield batch, fault
    else:
        yield batch, None
