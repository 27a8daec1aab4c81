"""Spreads matches over worker processes on this machine."""

import collections
import os
import signal
import threading
import time
from collections.abc import Generator, Iterable
from concurrent import futures
from typing import Any

from joblib.externals import loky

from .plan import Job
from .playing import LOST_WORKER, Outcome, failure, play_job

_TRIES = 2


def play_on_cores(jobs: Iterable[Job], workers: int) -> Generator[Outcome, None, None]:
    """Outcomes as they come. Each worker has a pool to itself, so a crash costs one match."""
    waiting = collections.deque((job, 1) for job in jobs)
    pools = [_new_pool() for _ in range(min(workers, len(waiting), max(2, loky.cpu_count())))]
    running: dict[Any, tuple[int, Job, int]] = {}

    def start_next(lane: int) -> None:
        if not waiting:
            return
        job, tries = waiting.popleft()
        try:
            future = pools[lane].submit(play_job, job)
        except loky.BrokenProcessPool:
            pools[lane] = _new_pool()
            future = pools[lane].submit(play_job, job)
        running[future] = lane, job, tries

    try:
        for lane in range(len(pools)):
            start_next(lane)
        while running:
            for future in futures.wait(running, return_when=futures.FIRST_COMPLETED).done:
                lane, job, tries = running.pop(future)
                lost = isinstance(future.exception(), loky.BrokenProcessPool)
                if lost and tries < _TRIES:
                    waiting.appendleft((job, tries + 1))
                start_next(lane)
                if not lost:
                    yield future.result()
                elif tries == _TRIES:
                    yield failure(job, LOST_WORKER)
    finally:
        for pool in pools:
            pool.shutdown(kill_workers=True)


def _new_pool() -> Any:
    return loky.ProcessPoolExecutor(1, initializer=_start_worker, initargs=(os.getpid(),))


def _start_worker(parent: int) -> None:
    # Ctrl-C is the parent's to handle, and standard output may be carrying its JSON.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    """A parent that is killed cannot stop its workers."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
