"""Maps a function over a stream in batches, lazily, on threads and in order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

# Some 3,000 words, as in the command.
_BATCH_CHARACTERS = 16_000
_MOST_ITEMS = 512


def map_in_batches(
    work: Callable[[list[_Item]], list[_Result]],
    items: Iterable[_Item],
    size_of: Callable[[_Item], int],
    threads: int,
) -> Iterator[_Result]:
    """Yields a result for each item. An exception comes after the results of the items before it.

    At most a batch for each thread, and one more, is read ahead.
    """
    pool = ThreadPoolExecutor(threads, thread_name_prefix="arcmix")
    pending: deque[tuple[list[_Item], Future[list[_Result]]]] = deque()

    def finish_oldest() -> Iterator[_Result]:
        batch, future = pending.popleft()
        if future.exception() is None:
            yield from future.result()
        else:
            for item in batch:
                yield from work([item])

    try:
        fault = None
        for batch, fault in _cut_batches(items, size_of):  # noqa: B007  # The last fault counts.
            pending.append((batch, pool.submit(work, batch)))
            while pending and (len(pending) > threads or pending[0][1].done()):
                yield from finish_oldest()
        while pending:
            yield from finish_oldest()
        if fault is not None:
            raise fault
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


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
