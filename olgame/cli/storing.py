"""The last lines of a command that was given --out."""

import sys
from pathlib import Path

from ..runs import store
from .output import printable


def announce(out: Path, no_report: bool, as_json: bool) -> None:
    """Say where the results are, and then draw their report, which takes a moment."""
    stream = sys.stderr if as_json else sys.stdout
    print(printable(f"\nStored in {out}"), file=stream, flush=True)
    if not no_report:
        print(printable(f"Report: {store.draw_report(out)}"), file=stream)
