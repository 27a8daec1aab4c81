"""The `olgame` command. Each subcommand is the `command` function of one module here.

Those modules import their machinery inside that function, so that --help stays quick.
"""

import importlib
import io
import sys
from collections.abc import Sequence

import typer

from ..errors import OlgameError

_COMMANDS = ("run", "list", "new", "check", "value", "falsify", "risk", "report")


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Play online-learning games, and set true regret beside its bounds.",
        epilog="Start with `olgame list`, and then `olgame run dyadic`.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    for name in _COMMANDS:
        command = importlib.import_module(f"{__name__}.{name}").command
        # Without short_help, the list of commands cuts each sentence off.
        app.command(name, short_help=command.__doc__)(command)
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    """Exit with 0, with 1 for a violated bound or failed check, or with 2 for any other fault."""
    for stream in (sys.stdout, sys.stderr):
        # A redirect to a legacy code page would otherwise die on the first γ.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        build_app()(arguments, prog_name="olgame")
    except OlgameError as error:
        from .output import printable

        print(f"olgame: {printable(error)}", file=sys.stderr)
        sys.exit(2)
