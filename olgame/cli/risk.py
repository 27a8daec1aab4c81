"""`olgame risk`"""

import typer

from . import options


def command(
    scenario: options.Scenario,
    assignments: options.Assignments = None,
    json: options.Json = False,
    out: options.Out = None,
) -> None:
    """Measure excess risk against sample size, beside the generalisation bounds."""
    from rich.progress import Progress

    from ..risk.scenario import measure, plan
    from ..risk.terminal import show
    from ..scenario import read_scenario
    from . import output

    source, errors = read_scenario(scenario, assignments or ()), output.console(stderr=True)
    with output.strategies_print_to_stderr():
        jobs = plan(source)
        with Progress(console=errors, transient=True, disable=not errors.is_terminal) as bar:
            task = bar.add_task("Sampling", total=sum(j.repeats * len(j.samples) for j in jobs))
            document = measure(jobs, lambda: bar.advance(task))
    if json:
        output.print_json(document)
    else:
        show(document)
    if any(p["status"] == "violated" for study in document["studies"] for p in study["points"]):
        raise typer.Exit(1)
