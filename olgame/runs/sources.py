"""The files that a scenario's results depend on: its data, and its strategies' code."""

import ast
import hashlib
import importlib.util
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import attrs

from ..components import Stateful, state_of
from ..errors import InputError
from ..scenario import Case, Scenario

IN_A_FILE = re.compile(r"(.+\.py)(:[\w.]+)")


@attrs.define
class Sources:
    folder: Path
    data: set[Path] = attrs.field(factory=set)
    own_code: set[Path] = attrs.field(factory=set)
    """The user's files, with the neighbours that they import. A remote worker needs copies."""
    installed_code: dict[str, Path] = attrs.field(factory=dict)
    import_roots: set[Path] = attrs.field(factory=set)
    _digests: dict[Path, str] = attrs.field(factory=dict, init=False)

    @classmethod
    def of(cls, scenario: Scenario, cases: Iterable[Case]) -> "Sources":
        sources, seen = cls(scenario.folder), set[str]()
        built = [
            [case.game, *(entry.strategy for entry in (*case.players, *case.adversaries))]
            for case in cases
        ]
        for value in _within([scenario.table, built]):
            if isinstance(value, Path) and value.is_file():
                sources.data.add(lexical(value))
            elif isinstance(value, str) and (named := IN_A_FILE.fullmatch(value)):
                # The path as the scenario spells it, which may pass through a link.
                file = lexical(scenario.folder / Path(named[1]).expanduser())
                sources._add_own(file, file.parent)
            for module in {*_modules_behind(value)} - seen:
                seen.add(module)
                sources._add_module(module)
        return sources

    def guard(self) -> Callable[[], None]:
        """A check that the user's files are as they are now. Each match reads them afresh."""
        known = {
            file: (_stamp(file), self._first_digest(file)) for file in self.data | self.own_code
        }

        def check() -> None:
            for file, (stamp, digest) in known.items():
                if (now := _stamp(file)) != stamp and (now is None or _digest(file) != digest):
                    raise InputError(
                        f"{file} changed during the run, which stops so as not to mix results. "
                        "Undo the change to resume a stored run, or start afresh."
                    )
                known[file] = now, digest

        return check

    def fingerprints(self) -> dict[str, dict[str, str]]:
        """Digests by names that survive a move of the scenario's folder."""

        def named(files: Iterable[Path]) -> dict[str, Path]:
            inside = {file for file in files if file.is_relative_to(self.folder)}
            return {str(f.relative_to(self.folder) if f in inside else f): f for f in files}

        groups = {"code": named(self.own_code) | self.installed_code, "data": named(self.data)}
        return {
            group: {name: self._first_digest(files[name]) for name in sorted(files)}
            for group, files in groups.items()
        }

    def _first_digest(self, file: Path) -> str:
        if file not in self._digests:
            self._digests[file] = _digest(file)
        return self._digests[file]

    def _add_module(self, name: str) -> None:
        location = getattr(sys.modules.get(name), "__file__", None)
        package = name.partition(".")[0]
        if location is None or package in sys.stdlib_module_names:
            return
        file = lexical(location)
        if package == "olgame" or {"site-packages", "dist-packages"} & set(file.parts):
            self.installed_code[name] = file
        else:
            root = file.parents[name.count(".") + (file.name == "__init__.py")]
            self._add_own(file, root)
            for parent in _files_of(name, root):
                self._add_own(parent, root)

    def _add_own(self, file: Path, root: Path) -> None:
        if file in self.own_code or not file.is_file():
            return
        self.own_code.add(file)
        self.import_roots.add(root)
        for name in _imports(file, root):
            if (found := _files_of(name, root)) and not _is_shadowed(name, root):
                for neighbour in found:
                    self._add_own(neighbour, root)


def lexical(path: str | Path) -> Path:
    """An absolute path without `..`, and with links left as they are."""
    return Path(os.path.abspath(path))


def _within(value: Any) -> Iterator[Any]:
    """The value and its parameters, to any depth."""
    yield value
    if isinstance(value, Stateful):
        value = state_of(value)
    elif attrs.has(type(value)):
        value = attrs.asdict(value, recurse=False)
    if isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            if not isinstance(item, int | float):
                yield from _within(item)


def _modules_behind(value: Any) -> list[str]:
    if isinstance(value, Stateful):
        return [cls.__module__ for cls in type(value).__mro__]
    return [value.__module__] if callable(value) and hasattr(value, "__module__") else []


def _imports(file: Path, root: Path) -> Iterator[str]:
    """Every module that the file may import, inside its functions too."""
    try:
        tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):
        return  # Importing it will report that.
    package = file.relative_to(root).parts[:-1]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) + 1 - node.level] if node.level else ()
            parts = [*base, *filter(None, [node.module])]
            yield from (".".join([*parts, alias.name]) for alias in node.names)


def _files_of(module: str, root: Path) -> list[Path]:
    """The files under `root` that importing this dotted name runs."""
    parts = module.split(".")
    places = [root.joinpath(*parts[:depth]) for depth in range(1, len(parts) + 1)]
    files = (file for place in places for file in (place / "__init__.py", Path(f"{place}.py")))
    return [file for file in files if file.is_file()]


def _is_shadowed(module: str, root: Path) -> bool:
    """Whether the name leads elsewhere, as `random` does even beside a random.py."""
    package = module.partition(".")[0]
    if package in ("olgame", "__main__"):
        return True
    spec = importlib.util.find_spec(package)
    origin = spec.origin if spec else None
    return origin is not None and not Path(origin).resolve().is_relative_to(root.resolve())


def _stamp(file: Path) -> tuple[int, int] | None:
    status = file.stat() if file.is_file() else None
    return None if status is None else (status.st_size, status.st_mtime_ns)


def _digest(file: Path) -> str:
    try:
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{file}: cannot be read: {error.strerror}.") from None
