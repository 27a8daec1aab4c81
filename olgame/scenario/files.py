"""Finds and parses scenario files."""

import tomllib
from collections.abc import Iterable
from importlib import resources
from pathlib import Path

from ..errors import InputError, suggest
from .cases import Scenario
from .keys import parse_assignment, with_values
from .parameters import at


def shipped_scenarios() -> dict[str, Path]:
    folder = Path(str(resources.files("olgame.scenarios")))
    return {path.stem: path for path in sorted(folder.glob("*.toml"))}


def read_scenario(source: str | Path, assignments: Iterable[str] = ()) -> Scenario:
    """Read a file, or a shipped scenario by name, and apply KEY=VALUE assignments."""
    path = Path(source)
    if not path.is_file():
        shipped = shipped_scenarios()
        if str(source) not in shipped:
            raise InputError(
                f"{source} is neither a file nor a shipped scenario. {suggest(path.stem, shipped)}"
            )
        path = shipped[str(source)]
    with at(str(source)):
        try:
            table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        except OSError as error:
            raise InputError(f"cannot be read: {error.strerror}") from None
        except UnicodeDecodeError:
            raise InputError("it is not UTF-8 text, as TOML has to be; save it as UTF-8") from None
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"it is not valid TOML: {error}") from None
        table = with_values(table, dict(map(parse_assignment, assignments)))
    return Scenario(table, path.parent.resolve(), str(source))
