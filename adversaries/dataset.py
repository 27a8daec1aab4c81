from typing import Any, cast

import attrs
import numpy as np

import olgame
from olgame.data import ExampleSource, NumberTable, read_examples, read_outcomes
from olgame.spaces import Box, Choices, Nothing, Vectors

from ._replayer import Recording, Replayer

_FOR_EXAMPLES = ("bundled", "label", "labels", "positive", "classes", "one_hot", "test", "hold_out")
_FOR_INPUTS = ("deskew", "shifts", "downsample", "normalise")


@olgame.compiled
@attrs.define(kw_only=True, eq=False)
class Dataset(Replayer, ExampleSource):
    """Plays the rows of a file, of a data frame or of a set that scikit-learn bundles.

    A row is inputs and a label. In a game without inputs, it is the outcome.
    """

    def refusal(self, game: olgame.Game) -> str | None:
        if not isinstance(game.input_space(), Nothing):
            return game.lacks(olgame.VectorGame) and "it needs vectors for inputs, or no inputs"
        for key in (*_FOR_EXAMPLES, *_FOR_INPUTS):
            given, default = getattr(self, key), attrs.fields_dict(Dataset)[key].default
            if type(given) is not type(default) or given != default:
                return f"`{key}` is for a game with inputs, and here each row is an outcome"
        return None

    def record(self, game: olgame.Game) -> Recording:
        if reason := self.refusal(game):
            raise olgame.InputError(f"the data set cannot play the {game.kind} game: {reason}")
        rounds = self.rows_needed(game)
        if isinstance(game.input_space(), Nothing):
            table = read_outcomes(self, rounds)
            outcomes = _as_outcomes(table, game)
            return Recording(None, outcomes, None, table.notes, table.columns)
        task: Any = "binary" if isinstance(game, olgame.LabelledGame) else "regression"
        classes = None
        if isinstance(game, olgame.Multiclass):
            task, classes = "multiclass", game.classes
        data = read_examples(self, task, rounds, classes)
        stated = game.dim if isinstance(game, olgame.VectorGame) else None
        if data.cut and stated not in (None, data.x.shape[1]):
            data = read_examples(self, task)  # LIBSVM's highest index may come later.
        self.class_count = len(data.class_names)
        held_out = None if data.test_x is None else (data.test_x, data.test_y)
        return Recording(data.x, data.y, held_out, data.notes)

    def settle(self, game: olgame.Game) -> olgame.Game:
        fitted = self.fitted(game)
        if isinstance(fitted, olgame.Experts) and fitted.names:
            best = fitted.names[self.recording.outcomes.sum(axis=0).argmin()]
            self.remark(f"Over the rows read, the expert {best!r} has the least loss.")
        if self.recording.inputs is None or not isinstance(fitted, olgame.VectorGame):
            return fitted
        if isinstance(game, olgame.Multiclass):
            # A class counts even if the rows that are played lack it.
            count = game.sized("classes", self.class_count).classes
            fitted = attrs.evolve(cast(olgame.Multiclass, fitted), classes=count)
        if fitted.radius is None and (radius := _radius(self.recording.inputs, fitted)):
            self.remark(f"The game's radius was measured on the data before play: {radius:.4g}.")
            return fitted.with_defaults(radius=radius)
        return fitted


def _as_outcomes(table: NumberTable, game: olgame.Game) -> Any:
    rows, space = table.values, game.outcome_space()
    if isinstance(space, Box):
        for row, j in np.argwhere(~space.admits_entries(rows))[:1]:
            raise table.fault(row, j, f"{rows[row, j]:.15g} is not {space.entry}.")
    if isinstance(space, Vectors) or type(space) is olgame.spaces.Space:
        return rows
    if rows.shape[1] != 1:
        raise olgame.InputError(f"an outcome is {space}, so pick one column with `columns`")
    for row in np.flatnonzero(~space.admits(rows[:, 0]))[:1].tolist():
        raise table.fault(
            row, 0, f"each outcome must be {space}, but the data has {rows[row, 0]:g}"
        )
    return rows[:, 0].astype(np.int64 if isinstance(space, Choices) else np.float64)


def _radius(inputs: Any, game: olgame.VectorGame) -> float:
    """The largest input, in the norm dual to the comparator's."""
    if game.norm == "l1":
        return float(max(inputs.max(), -inputs.min()))
    with np.errstate(over="ignore"):
        radius = float(olgame.spaces.row_norms(inputs).max())
    if radius == np.inf:
        raise olgame.InputError("the data's norms overflow; make them smaller with `scale`")
    return radius
