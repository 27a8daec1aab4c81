from typing import Any, Literal

import attrs
import numpy as np

import olgame
from olgame import helpers, validators
from olgame.data import ForecastSource, read_forecasts

from ._made_up_load import made_up_load
from ._replayer import Recording, Replayer


@olgame.compiled
@attrs.define(kw_only=True, eq=False)
class Forecasts(Replayer, ForecastSource):
    """Each column of a table is an expert's forecasts. In the experts game it plays their errors.

    The outcomes are the rows of the file `targets`, or the table's own column `label`. Without a
    `path`, it plays made-up data in the forecasting game.
    """

    needs = (olgame.Forecasting, olgame.Experts)

    loss: Literal["absolute", "square"] | None = attrs.field(
        default=None, validator=attrs.validators.optional(validators.one_of("absolute", "square"))
    )

    def record(self, game: olgame.Game) -> Recording:
        if not isinstance(game, olgame.Forecasting):
            return self._errors(game)
        if self.loss not in (None, game.loss):
            raise olgame.InputError(
                f'this game has its own loss, "{game.loss}". Move loss = "{self.loss}" to [game].'
            )
        rounds = self.rows_needed(game)
        table = made_up_load() if self.path is None else read_forecasts(self, rounds, ahead=True)
        played, pending = np.split(table.forecasts, [len(table.outcomes)])
        return Recording(played, table.outcomes, None, table.notes, table.names, pending)

    def _errors(self, game: olgame.Game) -> Recording:
        if self.path is None or self.sleeping:
            wanted = "`sleeping` is" if self.sleeping else "give a `path`. Made-up data is"
            raise olgame.InputError(f'{wanted} for the game of kind = "forecasting".')
        table, loss = read_forecasts(self, self.rows_needed(game)), self.loss or "absolute"
        with np.errstate(over="ignore"):
            losses = helpers.loss_named(loss).values(table.forecasts, table.outcomes[:, None])
        if not np.isfinite(losses).all():
            raise olgame.InputError(f"the forecasts' {loss} errors are too large for a float.")
        notes, rows = list(table.notes), "those" if table.cut else "the whole file"
        if table.names:
            best = table.names[losses.sum(axis=0).argmin()]
            notes.append(f"Over {rows}, {best!r} has the least {loss} error.")
        return Recording(None, helpers.read_only(losses), None, notes, table.names)

    def settle(self, game: olgame.Forecasting | olgame.Experts) -> olgame.Game:
        if isinstance(game, olgame.Forecasting):
            self.sleeping = self.sleeping or game.sleeping
            blending = self.fitted(attrs.evolve(game, sleeping=self.sleeping).lasting(game.rounds))
            if game.loss_range is None:
                self.note_on_range = (
                    "A player that tunes to the losses' range, as hedge does without `eta`, is told"
                    f" one measured on all the rows: 0 to {blending.loss_range[1]:.6g}."
                )
            return blending
        fitted = self.fitted(game)
        largest = float(self.recording.outcomes.max())
        if game.loss_range is not None or largest == 0:
            return fitted
        self.remark(f"The losses' range was measured on the data before play: 0 to {largest:.6g}.")
        return attrs.evolve(fitted, loss_range=(0.0, largest))

    def pending(self, rounds: int) -> Any:
        """The rows that have no outcome yet, if they come next after so many rounds."""
        return self.recording.pending if rounds >= len(self.recording.outcomes) else ()
