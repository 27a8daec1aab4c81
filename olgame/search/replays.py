"""The scenario files that replay what a search or a proof has found."""

import itertools
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import attrs
import tomli_w

from ..scenario import Case, Scenario
from ..scenario.conjectures import Conjecture
from ..scenario.keys import parts_of, with_values
from ..scenario.paths import relocated

_SIDES = ("players", "adversaries")


@attrs.frozen
class Files:
    """Texts for a run's folder, or else for the working folder, where no other file is replaced."""

    scenario: Scenario
    folder: Path | None
    texts: dict[str, str] = attrs.field(factory=dict)

    def add(self, words: str, suffix: str, text: str) -> str:
        """The name that the text gets."""
        stem = "-".join(re.findall("[a-z0-9]+", words.lower()))[:80]
        names = (f"{stem}{f'-{number}' * (number > 1)}{suffix}" for number in itertools.count(1))
        unused = (name for name in names if name not in self.texts)
        name = next(name for name in unused if self.folder or _may_hold(Path(name), text))
        self.texts[name] = text
        return name

    def replay(
        self,
        case: Case,
        kept: tuple[str, int],
        opponent: Mapping[str, Any],
        conjectures: Iterable[Conjecture],
        settings: Mapping[str, Any],
        changes: Mapping[str, Any] | None = None,
    ) -> str:
        """The case's game and the strategy of one role and place, with dotted keys changed."""
        given = with_values(with_values(self.scenario.unswept().table, case.sweep), changes or {})
        # The replay has one player, so a conjecture need name none.
        given["conjectures"] = [
            {key: value for key, value in each.table.items() if key != "players"}
            for each in conjectures
        ]
        given = _moved(given, case.resolved(), self.scenario.folder, self.folder or Path())
        role, place = kept
        own = {"kind": own} if isinstance(own := given[role][place], str) else own
        lists = [(side, own if side == role else opponent) for side in _SIDES]
        lists += [(key, each) for key in ("regrets", "conjectures") for each in given.get(key, ())]
        head = tomli_w.dumps({**settings, "game": given.get("game", {})})
        return "\n".join([head, *(f"[[{name}]]\n{toml_keys(keys)}\n" for name, keys in lists)])


def _may_hold(file: Path, text: str) -> bool:
    return not os.path.lexists(file) or (file.is_file() and file.read_bytes() == text.encode())


def _moved(given: Any, resolved: Any, old: Path, new: Path) -> Any:
    """The table, with its paths rewritten for a scenario that lies in another folder."""
    # A parameter of type Path is resolved to its full path.
    texts = {part for _, part in parts_of(resolved) if isinstance(part, str)}

    def move(path: str) -> str:
        if Path(path).expanduser().is_absolute():
            return path
        return Path(os.path.relpath(old / path, new.resolve())).as_posix()

    return relocated(given, lambda text: str(old / text) in texts, move)


def toml_keys(table: Mapping[str, Any]) -> str:
    """A round a line, where tomli-w would give each number one."""
    return "\n".join(_pair(key, value, "\n    ") for key, value in table.items())


def _pair(key: str, value: Any, before_a_row: str = "") -> str:
    return tomli_w.dumps({key: 0}).removesuffix("0\n") + _inline(value, before_a_row)


def _inline(value: Any, before_a_row: str = "") -> str:
    if isinstance(value, Mapping):
        return f"{{ {', '.join(_pair(*item) for item in value.items())} }}"
    if not isinstance(value, list | tuple):
        return repr(value) if type(value) is float else tomli_w.dumps({"v": value})[4:-1]
    if before_a_row and any(isinstance(row, list) for row in value):
        return f"[{''.join(f'{before_a_row}{_inline(row)},' for row in value)}\n]"
    return f"[{', '.join(map(_inline, value))}]"
