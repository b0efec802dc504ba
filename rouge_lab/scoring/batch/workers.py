"""Run chunks of work on threads, so that the caller can still be interrupted."""

import os
import threading
from collections.abc import Callable, Sequence
from queue import Empty, SimpleQueue
from typing import TypeAlias

from rouge_lab.screen import Advance

Chunk: TypeAlias = tuple[int, int]
"""The first row, and the one after the last."""

_MOST_THREADS = 8  # the Python between kernels takes turns, so more threads only wait


def default_threads() -> int:
    """Return how many threads to use when the caller does not say."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_THREADS)


def run_chunks(
    work: Callable[[Chunk], None], chunks: Sequence[Chunk], threads: int, advance: Advance
) -> None:
    """Do the work, and tell `advance` of the rows done, or of none now and then while waiting.

    With no threads, the caller's own does it. Threads live for one call, which is safe across
    fork, and are daemons: unlike those of an executor, they do not hold up an interrupted exit.
    """
    if threads == 0:
        for first, last in chunks:
            work((first, last))
            advance(last - first)
        return

    waiting = iter(list(enumerate(chunks)))
    finished: SimpleQueue[int | None] = SimpleQueue()
    errors: dict[int, BaseException] = {}
    stop = threading.Event()

    def serve() -> None:
        while not stop.is_set() and (entry := next(waiting, None)):
            try:
                work(entry[1])
            except BaseException as error:
                errors[entry[0]] = error
                stop.set()
            finished.put(entry[0])
        finished.put(None)

    running = min(threads, len(chunks))
    try:
        for _ in range(running):
            threading.Thread(target=serve, name="rouge-lab", daemon=True).start()
        while running:
            try:
                number = finished.get(timeout=0.2)
            except Empty:
                advance(0)
                continue
            if number is None:  # a thread has ended
                running -= 1
            else:
                advance(chunks[number][1] - chunks[number][0])
    finally:
        stop.set()
    if errors:
        raise errors[min(errors)]  # the earliest, so that the message does not depend on timing
