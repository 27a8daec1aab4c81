"""What the commands that take a scenario share: their options, and their steps."""

import contextlib
import dataclasses
import functools
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from ..base.errors import InputError
from ..base.progress import Progress
from . import output

if TYPE_CHECKING:
    from ..report.blocks import Page
    from ..runs.results import Run
    from ..runs.store import Folder
    from ..scenario import Scenario

Json = Annotated[bool, typer.Option("--json", help="Print strict JSON, and nothing else.")]


class Done(NamedTuple):
    run: "Run"
    store: Callable[[], object]
    """Writes whatever the work has not stored as it went."""
    postscript: Callable[[], object] = lambda: None
    """Prints what follows the result in a terminal."""


@dataclasses.dataclass
class Pipeline(ABC):
    """A command. Its fields are its options, and its docstring is its help."""

    scenario: Annotated[
        str,
        typer.Argument(metavar="SCENARIO", help="A scenario file, or a shipped scenario's name."),
    ]
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Override a key, such as game.ball=10."),
    ] = None
    out: Annotated[
        Path | None, typer.Option("--out", metavar="DIR", help="Store the results here.")
    ] = None
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace a different run that --out already holds.")
    ] = False
    no_report: Annotated[
        bool, typer.Option("--no-report", help="With --out, draw no HTML report.")
    ] = False
    as_json: Json = False
    csv: Annotated[bool, typer.Option("--csv", help="With --out, also store CSV files.")] = False
    verbose: Annotated[
        bool, typer.Option("--verbose", "-v", help="Print every table, bound and reason.")
    ] = False

    @abstractmethod
    def work(self, given: "Scenario", folder: "Folder | None", progress: Progress) -> Done: ...

    def wanted(self) -> list[str]:
        """The files that come last, so that one in the way is refused before any work."""
        from ..runs.ledger import PAGE, SUMMARY_CSV

        return [SUMMARY_CSV] * self.csv + [PAGE] * (not self.no_report)

    @classmethod
    def command(cls) -> Callable[..., None]:
        """A function with the signature of the class, for Typer."""

        @functools.wraps(cls, updated=())
        def carry_out(**options: Any) -> None:
            raise typer.Exit(cls(**options).carry_out())

        return carry_out

    def carry_out(self) -> int:
        """Read the scenario, work, store, show, and give the exit status."""
        from ..runs.store import Folder
        from ..scenario import read_scenario

        if self.csv and self.out is None:
            raise InputError("--csv needs a folder: add --out DIR")
        given = read_scenario(self.scenario, self.assignments or ())
        held = self.out and Folder(self.out, self.overwrite, self.wanted())
        with held or contextlib.nullcontext() as folder:
            with output.watching() as progress, output.strategies_print_to_stderr():
                run, store, postscript = self.work(given, folder, progress)
            try:
                store()
            finally:
                # A folder that cannot be written to must not cost the user the result.
                page = self._show(run, given.origin)
            postscript()
            if folder and (run.batches or run.complete):
                output.say(f"Stored in {folder.path}", aside=self.as_json)
                self._report(folder, run, page)
        return 2 if page.failures or not run.complete else int(page.verdict.status == "violated")

    @property
    def _draws(self) -> bool:
        return self.out is not None and (self.csv or not self.no_report)

    def _report(self, folder: "Folder", run: "Run", page: "Page") -> None:
        if self._draws:
            from ..report import folder as files
            from ..runs.ledger import FIGURES

            if self.csv:
                # The summary.csv of matches lists them, and is already there.
                files.write_tables(folder, page, leading=not run.batches)
            if not self.no_report:
                file = files.write(folder, page)
                for name in folder.ledger.names(f"{FIGURES}/01-*.png"):
                    output.say(f"First figure: {folder.path / name}", aside=self.as_json)
                output.say(f"Report: {file}", aside=self.as_json)

    def _show(self, run: "Run", origin: str) -> "Page":
        from ..report.pages import outcome_of, page_of

        if self.as_json:
            sys.stdout.writelines(run.as_json())
        page = outcome_of(run) if self.as_json and not self._draws else page_of(run)
        if not self.as_json:
            from ..report.console import show

            show(run.name, page, run.folder or Path(), self.verbose)
        for failure in page.failures:
            output.say(f"olgame: {origin}: {failure.removeprefix(f'{origin}: ')}", aside=True)
        return page
