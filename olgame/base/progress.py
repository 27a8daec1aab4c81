"""Lets slow work say how far it is, to whoever listens. Nothing here prints."""

import contextlib
import time
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from typing import TypeAlias

Progress: TypeAlias = Callable[[str, float], None]
"""Is told what is going on, and the share of it that is done."""

QUIET_SECONDS = 2.0
_listener: ContextVar[Progress | None] = ContextVar("listener", default=None)


@contextlib.contextmanager
def listening(listener: Progress) -> Iterator[None]:
    """Inside, `listener(activity, share done)` hears of work that has taken QUIET_SECONDS."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def reporter(activity: str) -> Callable[[float], None]:
    """What work that starts now calls, now and then, with the share of it that is done."""
    began = time.monotonic()

    def report(done: float) -> None:
        if (listener := _listener.get()) and time.monotonic() - began >= QUIET_SECONDS:
            listener(activity, done)

    return report


def through(activity: str, prefixes: Sequence[int]) -> Iterator[int]:
    """The prefixes in turn, for work on each that takes time in proportion to its length."""
    report, done, total = reporter(activity), 0, sum(prefixes)
    for rounds in prefixes:
        report(done / total)
        yield rounds
        done += rounds
