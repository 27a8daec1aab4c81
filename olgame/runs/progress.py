"""Shows on standard error how a long run is getting on."""

import contextlib
import sys
import time
from collections.abc import Iterator
from typing import Any

from ..cli import output
from . import wording
from .records import Slot
from .runner import Watcher

_SECONDS_BETWEEN_LINES = 10.0


class Lines(Watcher):
    """A line now and then, for a log file."""

    def __init__(self) -> None:
        self.planned = self.done = 0
        self._last_line = time.monotonic()

    def begun(self, planned: int, resumed: int) -> None:
        self.planned, self.done = planned, resumed
        if resumed:
            print(f"Resuming: {resumed:,} of {planned:,} matches are stored.", file=sys.stderr)

    def playing(self, slot: Slot, played: int, horizon: int) -> None:
        if played == 0:
            stage = "starting"
        else:
            stage = "solving for the comparator" if played == horizon else f"round {played:,}"
        self.show(f"{wording.pairing(slot)}: {stage}", played / horizon)

    def finished(self) -> None:
        self.done += 1
        self.show("", 0.0)

    def show(self, activity: str, part: float) -> None:
        if time.monotonic() - self._last_line >= _SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            print(self.words(activity), file=sys.stderr)

    def words(self, activity: str) -> str:
        count = f"{self.done:,} of {self.planned:,} matches"
        return output.printable(f"{count}; {activity}" if activity else count)


class Bar(Lines):
    """A bar that a terminal redraws, and wipes at the end."""

    def __init__(self, display: Any) -> None:
        super().__init__()
        self._display, self._task = display, display.add_task("reading the scenario", total=None)

    def begun(self, planned: int, resumed: int) -> None:
        super().begun(planned, resumed)
        self.show("", 0.0)

    def show(self, activity: str, part: float) -> None:
        # The last tenth of a match is left for its comparator, so the bar is never full early.
        done, words = self.done + 0.9 * part, self.words(activity)
        self._display.update(self._task, total=self.planned, completed=done, description=words)


@contextlib.contextmanager
def watching() -> Iterator[Lines]:
    if not sys.stderr.isatty():
        yield Lines()
        return
    from rich import progress
    from rich.table import Column

    one_line = Column(no_wrap=True, overflow="ellipsis", ratio=1)
    words = progress.TextColumn("{task.description}", markup=False, table_column=one_line)
    columns = progress.BarColumn(20), progress.TimeElapsedColumn(), words
    console = output.console(stderr=True)
    with progress.Progress(*columns, console=console, transient=True, expand=True) as display:
        yield Bar(display)
