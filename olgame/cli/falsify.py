"""`olgame falsify`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from . import options
from .run import Overwrite


def command(
    scenario: options.Scenario,
    assignments: options.Assignments = None,
    out: options.Out = None,
    overwrite: Overwrite = False,
    no_report: Annotated[
        bool, typer.Option("--no-report", help="With --out, skip the HTML report.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Search for the sequence that comes closest to breaking each player's guarantees."""
    from ..runs import store
    from ..scenario import read_scenario
    from ..search import terminal
    from ..search.scenario import replays, search_scenario, store_replays_here
    from . import output

    given = read_scenario(scenario, assignments or ())
    if out is not None:
        store.check_folder(out, "falsify", given, overwrite)
    with terminal.watching() as progress, output.strategies_print_to_stderr():
        outcome = search_scenario(given, progress)
    try:
        if out is None:
            store_replays_here(outcome, given)
        else:
            files = replays(outcome, given, out)
            store.store_document(out, "falsify", given, outcome.as_dict(), overwrite, files)
    finally:
        # A folder that cannot be written to must not cost the user the counterexample.
        if as_json:
            output.print_json(outcome.as_dict())
        else:
            terminal.show(outcome, out or Path(), output.console())
    for failure in outcome.failures:
        print(output.printable(f"olgame: {failure}"), file=sys.stderr)
    if out is not None:
        stream = sys.stderr if as_json else sys.stdout
        print(output.printable(f"\nStored in {out}"), file=stream, flush=True)
        if not no_report and (page := store.draw_report(out)):
            print(output.printable(f"Report: {page}"), file=stream)
    raise typer.Exit(2 if outcome.failures else 1 if outcome.violated else 0)
