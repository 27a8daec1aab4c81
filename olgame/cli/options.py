"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Scenario = Annotated[
    str, typer.Argument(metavar="SCENARIO", help="A scenario file, or a shipped scenario's name.")
]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Override a key, such as game.ball=10."),
]
Json = Annotated[bool, typer.Option("--json", help="Print strict JSON, and nothing else.")]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Replace a different run that --out already holds.")
]
NoReport = Annotated[bool, typer.Option("--no-report", help="With --out, draw no HTML report.")]
Out = Annotated[Path | None, typer.Option("--out", metavar="DIR", help="Store the results here.")]
