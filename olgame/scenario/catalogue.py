"""Finds the class behind a `kind`: built in, in a file or module, or named by an entry point."""

import functools
import importlib
import importlib.util
import inspect
import pkgutil
import re
import weakref
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..base.blame import blame
from ..base.errors import InputError, OlgameError, suggest
from ..engine.pairing import standing_in, unfitness
from ..kernels.base import Kernel
from ..protocol.game import Game
from ..protocol.generators import class_of, is_generator
from ..protocol.losses import LOSSES, Loss
from ..protocol.notions import Notion
from ..protocol.strategies import Adversary, Player
from .neighbours import drop_edited_modules
from .neighbours import load_file as load_file
from .paths import IN_A_FILE, lexical
from .paths import path_from as path_from

BASES: dict[str, type] = {
    "players": Player,
    "adversaries": Adversary,
    "games": Game,
    "kernels": Kernel,
    "losses": Loss,
    "regrets": Notion,
}

# A file may offer a class that it imports or makes, which the class itself does not tell.
_found_as: weakref.WeakKeyDictionary[type, str] = weakref.WeakKeyDictionary()


def find(role: str, kind: str, folder: Path = Path()) -> type:
    """The class for `kind`. A file's path is taken from `folder`."""
    found = (
        load_class(kind, folder) if ":" in kind else _built_in(role, kind) or _plug_in(role, kind)
    )
    if found is None:
        raise InputError(f"there is no kind {kind!r} among the {role}. {_advice(role, kind)}")
    base = BASES[role]
    found = class_of(found) if is_generator(found) else found
    if not (isinstance(found, type) and issubclass(found, base)):
        other = ", nor a generator function" * (base is Adversary)
        home = "olgame.regrets" if base is Notion else "olgame"
        raise InputError(f"{kind} is not a subclass of {home}.{base.__name__}{other}")
    own = IN_A_FILE.fullmatch(kind)
    _found_as[found] = f"{lexical(folder, own[1])}{own[2]}" if own else kind
    return found


def kinds(role: str) -> list[str]:
    """Every kind that needs no path: the built-in ones, and those of installed plug-ins."""
    people = ["human"] * (role in ("players", "adversaries"))
    return sorted({*built_ins(role), *people, *_entry_points(role).names})


@functools.cache
def built_ins(role: str) -> Mapping[str, type]:
    """Those that play unattended, so that a tool may try them all."""
    if role == "losses":
        return {kind: type(loss) for kind, loss in LOSSES.items()}
    package = importlib.import_module(f"olgame.{role}")
    if role == "kernels":
        exported = [getattr(package, name) for name in package.__all__]
        classes = [cls for cls in exported if isinstance(cls, type) and Kernel in cls.__mro__[1:]]
        return {_dashed(cls.__name__): cls for cls in classes}
    names = [module.name.replace("_", "-") for module in pkgutil.iter_modules(package.__path__)]
    return {kind: cls for kind in names if kind != "human" and (cls := _built_in(role, kind))}


def fitting(role: str, game: Game) -> list[str]:
    """The built-in strategies that can play the game with their default parameters."""

    def fits(cls: Any) -> bool:
        try:
            strategy = standing_in(cls(), game) if role == "players" else cls()
            return unfitness(strategy, game) is None
        except (TypeError, OlgameError):
            return any(game.lacks(need) is None for need in cls.needs)

    return [kind for kind, cls in built_ins(role).items() if fits(cls)]


def kind_of(role: str, cls: type) -> str:
    """A `kind` that `find` turns back into this class."""
    for kind in (getattr(cls, "kind", ""), _dashed(cls.__name__), _module_kind(cls)):
        if isinstance(kind, str) and _built_in(role, kind) is cls:
            return kind
    if cls in _found_as:
        return _found_as[cls]
    in_a_file = cls.__module__.startswith(("olgame_file_", "__main__"))
    return f"{inspect.getfile(cls) if in_a_file else cls.__module__}:{cls.__qualname__}"


def load_class(kind: str, folder: Path) -> Any:
    place, _, name = kind.rpartition(":")
    if place.endswith(".py"):
        module = load_file(path_from(folder, place))
    else:
        drop_edited_modules()
        with blame(f"Importing {place}"):
            try:
                module = importlib.import_module(place)
            except ModuleNotFoundError as error:
                if not f"{place}.".startswith(f"{error.name}."):
                    raise
                hint = f'For a file, write "{place}.py:{name}".'
                raise InputError(f"there is no module {place!r}. {hint}") from None
    if not hasattr(module, name):
        classes = [
            key
            for key, value in vars(module).items()
            if isinstance(value, type) or is_generator(value)
        ]
        raise InputError(f"{place} has no class {name!r}. {suggest(name, classes)}")
    return getattr(module, name)


def load_function(reference: str, folder: Path) -> Any:
    if not (named := IN_A_FILE.fullmatch(reference)):
        raise InputError(f'expected "file.py:function", not {reference!r}')
    members, name = vars(load_file(path_from(folder, named[1]))), named[2][1:]
    functions = {key: member for key, member in members.items() if callable(member)}
    if name not in functions:
        raise InputError(f"{named[1]} has no function {name!r}. {suggest(name, functions)}")
    return functions[name]


def _advice(role: str, kind: str) -> str:
    if kind.endswith(".py"):
        return f'Name its class too, as in "{kind}:Class".'
    other = {"players": "adversaries", "adversaries": "players"}.get(role)
    if other and _built_in(other, kind):
        return f"It is one of the {other}."
    return f'{suggest(kind.lower(), kinds(role))} Name a class of your own as "file.py:Class".'


def _built_in(role: str, kind: str) -> type | None:
    if role in ("kernels", "losses"):
        return built_ins(role).get(kind)
    module_name = f"olgame.{role}.{kind.replace('-', '_')}"
    if not re.fullmatch(r"[a-z][a-z0-9-]*", kind) or not importlib.util.find_spec(module_name):
        return None
    members = vars(importlib.import_module(module_name))
    named = (cls for name, cls in members.items() if name.lower() == kind.replace("-", ""))
    return next((c for c in named if isinstance(c, type) and issubclass(c, BASES[role])), None)


def _plug_in(role: str, kind: str) -> Any:
    points = _entry_points(role)
    if kind not in points.names:
        return None
    with blame(f"Loading the plug-in {kind!r}"):
        return points[kind].load()


def _entry_points(role: str) -> Any:
    from importlib import metadata

    return metadata.entry_points(group=f"olgame.{role}")


def _module_kind(cls: type) -> str:
    return cls.__module__.rpartition(".")[2].replace("_", "-")


def _dashed(class_name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "-", class_name).lower()
