"""`olgame report`."""

from pathlib import Path
from typing import Annotated

import typer


def command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A folder that --out made.")],
) -> None:
    """Draw a stored run again, as one HTML page and as PNG and PDF figures."""
    from ..report import write_report
    from ..runs.store import load
    from .output import printable

    print(f"Report: {printable(write_report(load(folder)).resolve())}")
