"""What the players that hold another library's model share.

In a scenario a model is a table of `model`, "package.module:Class", and `parameters`, among which
there may be further such tables.
"""

import copy
import inspect
import itertools
import pkgutil
import random
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

import numpy as np

import olgame
from olgame.helpers import suggest
from olgame.spaces import Choices, Labels, Numbers, Vectors

_GENERATORS = random.Random | np.random.RandomState | np.random.Generator
# A model that is sure and wrong would otherwise lose infinitely much.
_LEAST_PROBABILITY = 1e-15


def class_count(game: olgame.Game) -> int:
    return outcomes.count if isinstance(outcomes := game.outcome_space(), Choices) else 2


class Borrowed(olgame.Player):
    """A subclass speaks to the library, in classes from 0. The labels -1 and +1 are 0 and 1."""

    base: ClassVar[str]
    """The class of which all the library's objects are. A scenario may make no others."""

    given: Any
    """The user's model, of which each match plays a copy."""

    def adopt(self, model: Any, parameters: dict[str, Any] | None) -> None:
        if parameters and not isinstance(model, str):
            raise olgame.InputError('`parameters` go with a `model` of "package.module:Class"')
        named = isinstance(model, str)
        self.given = (
            self._made({"model": model, "parameters": parameters or {}}) if named else model
        )
        if model is not None and not isinstance(self.given, self._base()):
            hint = " Add parentheses, to make an instance." * isinstance(model, type)
            raise olgame.InputError(f"expected an instance of {self.base}, not {model!r}.{hint}")

    def refusal(self, game: olgame.Game) -> str | None:
        if self.given is None:
            return 'it needs a `model`, as an object or as "package.module:Class"'
        outcomes = game.outcome_space()
        vectors = isinstance(game, olgame.VectorGame) or isinstance(game.input_space(), Vectors)
        if not vectors or not isinstance(outcomes, Labels | Choices | Numbers):
            return "it needs inputs with a label or a number each"
        if self.classifies() and isinstance(outcomes, Numbers):
            return f"{type(self.given).__name__} is a classifier, and the outcomes are numbers"
        if not self.classifies() and isinstance(outcomes, Choices):
            return f"{type(self.given).__name__} is a regressor, and the outcomes are classes"
        return None

    def start(self, game: olgame.Game, rng: np.random.Generator) -> None:
        outcomes = game.outcome_space()
        self.binary, self.bias = isinstance(outcomes, Labels), game.bias
        self.classes = class_count(game) if self.classifies() else 0
        self.wants_labels = (
            isinstance(game, olgame.LinearGame | olgame.Multiclass) and game.loss == "zero-one"
        )
        self.trained, copies = False, dict[int, Any]()
        self.learner = copy.deepcopy(self.given, copies)
        for part in copies.values():
            if isinstance(part, self._base()):
                self.seed(part, rng)

    def predict(self, x: Any) -> Any:
        row = self.row(self._without_bias(x))
        if not self.classes:
            return self.ask(row) or 0.0
        scores = None if self.wants_labels else self.scores(row)
        if scores is None:
            scores = np.zeros(self.classes)
            if (label := self.ask(row)) is not None:
                scores[int(label)] = 1.0
        return float(scores[1] - scores[0]) if self.binary else scores

    def update(self, x: Any, prediction: Any, outcome: Any) -> None:
        target = outcome > 0 if self.binary and self.classes else outcome
        self.teach(self.row(self._without_bias(x)), target)
        self.trained = True

    def _without_bias(self, x: Any) -> Any:
        """A library's model has an intercept of its own."""
        if not self.bias:
            return x
        sparse = isinstance(x, olgame.SparseRow)
        return olgame.SparseRow(x.indices[:-1], x.values[:-1], x.dim - 1) if sparse else x[:-1]

    def classifies(self) -> bool:
        raise NotImplementedError

    def seed(self, part: Any, rng: np.random.Generator) -> None:
        """Give one of the model's objects a seed from the match, if the user gave it none."""
        raise NotImplementedError

    def row(self, x: Any) -> Any:
        raise NotImplementedError

    def ask(self, row: Any) -> Any:
        """The model's label or number, or None if it has none yet."""
        raise NotImplementedError

    def scores(self, row: Any) -> Any:
        """A score for each class, or None if the model gives only labels."""
        raise NotImplementedError

    def teach(self, row: Any, target: Any) -> None:
        raise NotImplementedError

    def scenario_keys(self) -> dict[str, Any]:
        """The keys from which a scenario would make this player."""
        table: dict[str, Any] = self._table_of(self.given)
        if not _same(self._made(table), self.given, {}):
            raise olgame.InputError("its model was trained beforehand, or holds a function")
        return table

    def _table_of(self, value: Any) -> Any:
        if not isinstance(value, self._base()):
            value = sorted(value, key=str) if isinstance(value, set) else value
            return [*map(self._table_of, value)] if isinstance(value, list | tuple) else value
        cls, keys = type(value), dict[str, Any]()
        for name, parameter in inspect.signature(cls).parameters.items():
            held = getattr(value, name, parameter.default)
            if parameter.kind is parameter.VAR_POSITIONAL and isinstance(held, Mapping):
                held = [*held.values()]
            if parameter.kind is parameter.VAR_KEYWORD and isinstance(held, Mapping):
                keys |= {key: self._table_of(item) for key, item in held.items()}
            elif held is not parameter.default and not inspect.isroutine(held):
                keys[name] = self._table_of(held)
        return {"model": f"{cls.__module__}:{cls.__qualname__}", "parameters": keys}

    def _made(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._made(item) for item in value]
        if not isinstance(value, Mapping) or "model" not in value:
            return value
        name, given, base = value["model"], value.get("parameters", {}), self._base()
        if value.keys() - {"model", "parameters"} or not isinstance(given, Mapping):
            raise olgame.InputError(f"the keys of {name} go in a table of `parameters`")
        try:
            cls = pkgutil.resolve_name(name)
        except (ImportError, AttributeError, ValueError, TypeError) as error:
            raise olgame.InputError(
                f'there is no model {name!r}: {error}. Write it as "package.module:Class".'
            ) from None
        if not (isinstance(cls, type) and issubclass(cls, base)):
            raise olgame.InputError(f"{name} is not a subclass of {self.base}")
        keys = {key: self._made(item) for key, item in given.items()}
        known = inspect.signature(cls).parameters
        sorts = {parameter.kind: key for key, parameter in known.items()}
        if inspect.Parameter.VAR_KEYWORD not in sorts and (unknown := keys.keys() - known.keys()):
            key = min(unknown)
            raise olgame.InputError(f"{name} has no parameter {key!r}. {suggest(key, known)}")
        return cls(*keys.pop(sorts.get(inspect.Parameter.VAR_POSITIONAL), ()), **keys)

    def _base(self) -> Any:
        try:
            return pkgutil.resolve_name(self.base)
        except ModuleNotFoundError as error:
            package = str(error.name).partition(".")[0]
            raise olgame.InputError(f"this player needs `pip install {package}`") from None


def _same(one: Any, other: Any, seen: dict[tuple[int, int], Any]) -> bool:
    """Whether two models have one state, but for their generators."""
    if one is other or (id(one), id(other)) in seen or isinstance(one, _GENERATORS):
        return True
    if isinstance(one, int | float | str | bytes | set):
        return bool(np.all(one == other))
    seen[id(one), id(other)] = one, other  # Held, so that their ids are not used again.
    if isinstance(one, list | tuple | Iterator) and isinstance(other, list | tuple | Iterator):
        pairs = itertools.zip_longest(one, other, fillvalue=...)
        return all(_same(*pair, seen) for pair in pairs)
    if type(one) is not type(other) or inspect.isfunction(one) or inspect.isclass(one):
        return False
    return _same(one.__reduce_ex__(4), other.__reduce_ex__(4), seen)


def log_probabilities(probabilities: Any) -> Any:
    """A class of which the model knows nothing, and says NaN, has the least."""
    return np.log(np.fmax(probabilities, _LEAST_PROBABILITY))
