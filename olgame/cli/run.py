"""`olgame run`"""

import dataclasses
from typing import TYPE_CHECKING, Annotated

import typer

from ..base.errors import InputError
from ..base.progress import Progress
from .output import say
from .pipeline import Done, Pipeline

if TYPE_CHECKING:
    from ..runs.store import Folder
    from ..scenario import Scenario

_INTERRUPTED = 130


@dataclasses.dataclass
class Play(Pipeline):
    """Play every player against every adversary, and set regret beside its bounds."""

    jobs: Annotated[
        int, typer.Option("--jobs", metavar="N", help="Play this many matches at once.")
    ] = 1
    scheduler: Annotated[
        str | None, typer.Option("--scheduler", metavar="ADDRESS", help="Play on a Dask cluster.")
    ] = None

    trace: Annotated[bool, typer.Option("--trace", help="Print the first rounds step by step.")] = (
        False
    )
    trace_rounds: Annotated[
        int | None,
        typer.Option("--trace-rounds", metavar="N", min=1, max=200, help="So many, in place of 8."),
    ] = None

    def __post_init__(self) -> None:
        if self.as_json and (self.trace or self.trace_rounds):
            raise InputError("--trace is for reading. With --json, store keep_moves = true.")
        if self.out is None and self.overwrite:
            raise InputError("--overwrite needs a folder: add --out DIR")

    def work(self, given: "Scenario", folder: "Folder | None", progress: Progress) -> Done:
        from ..runs.progress import Lines
        from ..runs.runner import play_scenario

        if self.csv:
            from ..runs import spreadsheets

            spreadsheets.check_sweep(given)
        watcher = Lines(progress, lambda words: say(words, aside=True))
        try:
            run = play_scenario(given, folder, self.jobs, self.scheduler, watcher=watcher)
        except KeyboardInterrupt:
            again = "the same command" + " without --overwrite" * self.overwrite
            kept = f"Finished matches are stored, and {again} plays the rest."
            advice = kept if folder else "With --out DIR, a stopped run can be resumed."
            say(f"olgame: stopped. {advice}", aside=True)
            raise typer.Exit(_INTERRUPTED) from None

        def postscript() -> None:
            if self.trace or self.trace_rounds:
                from ..report.trace import show

                show(run, given, self.trace_rounds or 8)

        if self.csv and folder and run.batches:
            return Done(run, lambda: spreadsheets.write_csv(run, folder.ledger), postscript)
        return Done(run, lambda: None, postscript)
