"""What a class's parameters are, and what their annotations ask for."""

import collections
import functools
import inspect
import sys
import types
import typing
from collections.abc import Sequence
from typing import Any

import attrs

from .catalogue import BASES

_VARIADIC = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
# For a file that imports them only under TYPE_CHECKING.
_USUAL_NAMES = {base.__name__: base for base in (*BASES.values(), Sequence)}
# A sweep builds its strategies anew at each of its points.
_signature = functools.lru_cache(256)(inspect.signature)


def parameters_of(cls: type) -> dict[str, inspect.Parameter]:
    return {n: p for n, p in _signature(cls).parameters.items() if p.kind not in _VARIADIC}


def annotation_of(cls: Any, parameter: inspect.Parameter) -> Any:
    """The parameter's type, or Any where that is written as text which cannot be evaluated."""
    # attrs gives __init__ the type that a converter takes, and `tuple` names none.
    for field in attrs.fields(cls) if attrs.has(cls) else ():
        converted = field.alias == parameter.name and field.converter
        if converted and role_within(declared := _evaluated(field.type, cls)):
            return declared
    return _evaluated(parameter.annotation, cls)


def options_of(annotation: Any) -> list[Any]:
    """The types of a union, but for None, which TOML cannot write."""
    is_union = typing.get_origin(annotation) in (typing.Union, types.UnionType)
    options = typing.get_args(annotation) if is_union else (annotation,)
    return [option for option in options if option is not type(None)]


def role_of(cls: Any) -> str | None:
    """Such as "players", for a class that a scenario names by its `kind`."""
    bases = BASES.items() if isinstance(cls, type) else ()
    return next((role for role, base in bases if issubclass(cls, base)), None)


def role_within(annotation: Any) -> str | None:
    inner = map(role_within, typing.get_args(annotation))
    return role_of(annotation) or next(filter(None, inner), None)


def _evaluated(annotation: Any, cls: Any) -> Any:
    modules = [vars(sys.modules[b.__module__]) for b in cls.__mro__ if b.__module__ in sys.modules]
    names = collections.ChainMap(getattr(cls.__init__, "__globals__", {}), *modules, _USUAL_NAMES)
    holder = types.SimpleNamespace(__annotations__={"it": annotation})
    try:
        return typing.get_type_hints(holder, {}, names)["it"]
    except (NameError, AttributeError, SyntaxError, TypeError):
        return Any
