"""`olgame value`"""

import sys
from typing import Annotated

import typer

from . import options


def command(
    scenario: options.Scenario,
    assignments: options.Assignments = None,
    json: options.Json = False,
    out: options.Out = None,
    overwrite: options.Overwrite = False,
    no_report: Annotated[bool, typer.Option("--no-report", help="Draw no HTML report.")] = False,
) -> None:
    """Solve a scenario's game: its minimax regret and Rademacher averages at every horizon."""
    from ..exact.scenarios import solve_scenario
    from ..exact.terminal import show
    from ..runs import store
    from ..scenario import read_scenario
    from . import output

    source = read_scenario(scenario, assignments or ())
    with output.console(stderr=True).status("Solving"), output.strategies_print_to_stderr():
        if out is not None:
            store.check_folder(out, "value", source, overwrite)
        solved = solve_scenario(source)
        document = solved.as_dict() if json or out else {}
    if json:
        output.print_json(document)
    else:
        show(solved, output.console())
    if out is not None:
        store.store_document(out, "value", source, document, overwrite)
        page = None if no_report else store.draw_report(out)
        where = f"\nStored in {out}" + (f"\nReport: {page}" if page else "")
        print(output.printable(where), file=sys.stderr if json else sys.stdout)
