"""What the commands print beside their results: JSON, messages and progress."""

import contextlib
import json
import sys
import time
from collections.abc import Iterator
from typing import Any

from ..base.asking import announced
from ..base.progress import Progress
from ..report.text import legible

_SECONDS_BETWEEN_LINES = 10.0


def print_json(document: Any) -> None:
    from ..hindsight.verdicts import json_ready

    print(json.dumps(json_ready(document), indent=1, allow_nan=False))


def say(text: str, aside: bool = False) -> None:
    """Print a line. An aside goes to standard error."""
    print(legible(text), file=sys.stderr if aside else sys.stdout, flush=True)


def strategies_print_to_stderr() -> contextlib.AbstractContextManager[Any]:
    """Keep a `print` in a user's strategy out of the JSON on standard output."""
    return contextlib.redirect_stdout(sys.stderr)


@contextlib.contextmanager
def watching() -> Iterator[Progress]:
    """Shows how the command is getting on, and any slow step within it, such as reading a file."""
    from ..base.progress import listening

    reached = 0.0

    def show(words: str, share: float) -> None:
        nonlocal reached
        display(words, reached := share)

    with _display() as display, listening(lambda step, done: show(f"{step}: {done:.0%}", reached)):
        yield show


@contextlib.contextmanager
def _display() -> Iterator[Progress]:
    """On standard error: a bar that a terminal redraws and wipes, or else a line now and then."""
    if not sys.stderr.isatty():
        yield _lines_for_a_log()
        return
    from rich import progress
    from rich.table import Column

    from ..report.console import console

    one_line = Column(no_wrap=True, overflow="ellipsis", ratio=1)
    text = progress.TextColumn("{task.description}", markup=False, table_column=one_line)
    columns = progress.BarColumn(20), progress.TimeElapsedColumn(), text
    screen = console(stderr=True)
    bar = progress.Progress(*columns, console=screen, transient=True, expand=True)
    with bar, announced(bar.stop):
        task = bar.add_task("Starting", total=None)
        # Until some of the work is done the bar pulses, as not all work can say how much.
        yield lambda words, share: bar.update(
            task, description=legible(words), total=1 if share else None, completed=share
        )


def _lines_for_a_log() -> Progress:
    last = time.monotonic()

    def show(words: str, share: float) -> None:
        nonlocal last
        if time.monotonic() - last >= _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            say(words, aside=True)

    return show
