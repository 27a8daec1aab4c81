"""`olgame value`"""

from . import options


def command(
    scenario: options.Scenario,
    assignments: options.Assignments = None,
    as_json: options.Json = False,
    out: options.Out = None,
    overwrite: options.Overwrite = False,
    no_report: options.NoReport = False,
) -> None:
    """Solve a scenario's game: its minimax regret and Rademacher averages at every horizon."""
    from ..exact.scenarios import solve_scenario
    from ..exact.terminal import show
    from ..runs import store
    from ..scenario import read_scenario
    from . import output, storing

    source = read_scenario(scenario, assignments or ())
    with output.console(stderr=True).status("Solving"), output.strategies_print_to_stderr():
        if out is not None:
            store.check_folder(out, "value", source, overwrite)
        solved = solve_scenario(source)
        document = solved.as_dict() if as_json or out else {}
    if as_json:
        output.print_json(document)
    else:
        show(solved, output.console())
    if out is not None:
        store.store_document(out, "value", source, document, overwrite)
        storing.announce(out, no_report, as_json)
