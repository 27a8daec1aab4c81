"""Reports a fault in a user's own code with a traceback cut to that code."""

import contextlib
import traceback
from collections.abc import Iterator

from .errors import OlgameError, StrategyError

_NOT_THE_USERS = ("olgame", "numba", "importlib", "contextlib")


@contextlib.contextmanager
def blame(culprit: str) -> Iterator[None]:
    """Turn any exception but olgame's own into a StrategyError that begins with `culprit`."""
    try:
        yield
    except OlgameError:
        raise
    except Exception as error:
        raise StrategyError(f"{culprit} failed: {describe(error)}") from error


def describe(error: BaseException) -> str:
    summary = "".join(traceback.format_exception_only(error)).strip()
    frames = users_frames(error)
    return "\n".join([summary, "".join(frames.format()).rstrip()]) if frames else summary


def users_frames(error: BaseException) -> traceback.StackSummary:
    steps = [
        (frame, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").partition(".")[0] not in _NOT_THE_USERS
    ]
    return traceback.StackSummary.extract(iter(steps))
