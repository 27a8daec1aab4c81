"""`olgame risk`"""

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
    """Measure excess risk against sample size, beside the generalisation bounds."""
    from rich.progress import Progress

    from ..risk.scenario import measure, plan
    from ..risk.terminal import show
    from ..runs import store
    from ..scenario import read_scenario
    from . import output

    source, errors = read_scenario(scenario, assignments or ()), output.console(stderr=True)
    with output.strategies_print_to_stderr():
        jobs = plan(source)
        if out is not None:
            store.check_folder(out, "risk", source, overwrite)
        with Progress(console=errors, transient=True, disable=not errors.is_terminal) as bar:
            task = bar.add_task("Sampling", total=sum(j.repeats * len(j.samples) for j in jobs))
            document = measure(jobs, lambda: bar.advance(task))
    if json:
        output.print_json(document)
    else:
        show(document)
    if out is not None:
        stream = sys.stderr if json else sys.stdout
        store.store_document(out, "risk", source, document, overwrite)
        print(output.printable(f"\nStored in {out}"), file=stream, flush=True)
        if not no_report:
            print(output.printable(f"Report: {store.draw_report(out)}"), file=stream)
    if any(p["status"] == "violated" for study in document["studies"] for p in study["points"]):
        raise typer.Exit(1)
