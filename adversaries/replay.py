from typing import Any

import attrs
import numpy as np

import olgame

from ._replayer import Recording, Replayer


@olgame.compiled
@attrs.define(eq=False, repr=False)
class Replay(Replayer):
    """Plays given `inputs`, dense or SciPy sparse, with their `outcomes`.

    A game without inputs takes the outcomes alone. `test` is a held-out pair of the same. Any two
    labels are mapped to -1 and +1, the greater to +1.
    """

    inputs: Any = None
    outcomes: Any = None
    test: Any = attrs.field(default=None, kw_only=True)

    def record(self, game: Any) -> Recording:
        inputs, outcomes = self.inputs, self.outcomes
        if outcomes is None:
            inputs, outcomes = None, inputs
        if outcomes is None:
            raise olgame.InputError("a replay needs `outcomes`")
        parts = [(inputs, outcomes), *([self.test] if self.test is not None else [])]
        space = game.outcome_space()
        notes: list[str] = []
        labels = [_as_outcomes(given, space) for _, given in parts]
        if isinstance(space, olgame.spaces.Labels):
            labels, notes = _as_signs(labels)
        arrays = [(_as_inputs(part[0], game), y) for part, y in zip(parts, labels, strict=True)]
        return Recording(*arrays[0], arrays[1] if len(arrays) > 1 else None, notes)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Replay":
        # The data is never written to, and may be most of the machine's memory.
        return attrs.evolve(self)

    def __repr__(self) -> str:
        return f"Replay(passes={self.passes!r}, shuffle={self.shuffle})"


def _holds_objects(space: Any) -> bool:
    return type(space).admits is olgame.spaces.Space.admits


def _as_inputs(given: Any, game: Any) -> Any:
    if given is None or hasattr(given, "tocsr"):
        return given
    if getattr(game, "dim", 0) == 0 and _holds_objects(game.input_space()):
        return np.fromiter(given, object)
    try:
        array = np.asarray(given)
    except ValueError:
        raise olgame.InputError(
            "the inputs are rows of different lengths; set dim = 0 if they are not vectors"
        ) from None
    if array.dtype.kind in "biuf" and array.ndim in (1, 2):
        return array if array.ndim == 2 else array[:, None]
    return np.fromiter(given, object)


def _as_outcomes(given: Any, space: Any) -> Any:
    if _holds_objects(space):
        return np.fromiter(given, object)
    if isinstance(space, olgame.spaces.Labels):
        return np.asarray(given).ravel()
    try:
        whole = isinstance(space, olgame.spaces.Choices) and np.asarray(given).dtype.kind in "iu"
        return _frozen(given, np.int64 if whole else float)
    except (TypeError, ValueError) as error:
        raise olgame.InputError(f"the outcomes are not an array of numbers: {error}") from None


def _as_signs(parts: list[Any]) -> tuple[list[Any], list[str]]:
    if all(part.dtype.kind in "if" and olgame.spaces.Labels().admits(part).all() for part in parts):
        return [_frozen(part, float) for part in parts], []
    found = np.unique(np.concatenate(parts)).tolist()
    if len(found) != 2 or found[1] != found[1]:
        listed = ", ".join(map(repr, found[:10])) + ", …" * (len(found) > 10)
        raise olgame.InputError(f"the game needs two labels, or -1 and +1, but found {listed}")
    note = f"Labels: {found[0]!r} is -1 and {found[1]!r} is +1."
    return [_frozen(np.where(part == found[1], 1.0, -1.0), float) for part in parts], [note]


def _frozen(values: Any, dtype: Any) -> Any:
    """One layout, so that one compiled loop serves every replay."""
    view = np.ascontiguousarray(values, dtype).view()
    view.flags.writeable = False
    return view
