"""`olgame report`."""

from pathlib import Path
from typing import Annotated

import typer

from ..base.errors import InputError
from .output import say

Names = list[str] | None


def command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A folder that --out made.")],
    save: Annotated[
        Path | None,
        typer.Option("--save", metavar="FILE", help="Draw one figure only, as PDF, PNG or SVG."),
    ] = None,
    figure: Annotated[
        int | None, typer.Option("--figure", metavar="N", help="Its number on the page, if not 1.")
    ] = None,
    panels: Annotated[
        Names, typer.Option("--panel", metavar="NAME", help="Keep this panel, such as log-log.")
    ] = None,
    bounds: Annotated[
        Names, typer.Option("--bound", metavar="NAME", help="Keep this bound, or `none`.")
    ] = None,
    labels: Annotated[
        Names, typer.Option("--label", metavar="KEY=TEXT", help="Rename title, x, y or a line.")
    ] = None,
) -> None:
    """Draw a stored run again, as one HTML page and as PNG and PDF figures."""
    from ..report.folder import save_figure, write
    from ..report.pages import page_of
    from ..runs.store import Folder, load

    if save:
        if bad := [label for label in labels or () if "=" not in label]:
            raise InputError(f"--label takes KEY=TEXT, such as y=mistakes, and not {bad[0]!r}")
        renamed = dict(label.split("=", 1) for label in labels or ())
        kept = [name for name in bounds if name != "none"] if bounds else None
        number = 1 if figure is None else figure
        save_figure(folder, number, save, panels=panels or None, bounds=kept, labels=renamed)
        say(f"Figure: {save}")
    elif figure is not None or panels or bounds or labels:
        raise InputError("--figure, --panel, --bound and --label need a file: add --save FILE")
    else:
        with Folder(folder) as held:
            say(f"Report: {write(held.reopen(), page_of(load(folder))).resolve()}")
