"""The inputs or outcomes that the search may use, within what the game promises."""

import math
from typing import Any

import attrs
import numpy as np

from ... import spaces
from ...base.errors import InputError
from ...games.experts import Experts
from ...spaces import Ball, Box, Choices, Labels, Numbers, Space, Vectors

UNPROMISED_SIZE = 16.0


@attrs.frozen(eq=False)
class Menu:
    """Finitely many values."""

    values: Any
    promised = True

    def draw(self, rng: np.random.Generator, count: int, size: float = 1.0) -> Any:
        return rng.choice(self.values, count)

    def nudge(self, rng: np.random.Generator, rows: Any, spread: float) -> Any:
        return self.draw(rng, len(rows))

    def scale(self, rows: Any, factor: Any) -> Any:
        """A negative factor gives the next value, for want of an opposite."""
        return self.values[(np.searchsorted(self.values, rows) + (factor < 0)) % len(self.values)]

    def size(self, rows: Any) -> float:
        return 1.0

    def simplifications(self, rows: Any) -> list[Any]:
        return []


@attrs.frozen
class Extent:
    """A ball or a cube, from `low` to `high` on each axis. Unless promised, draws have any size."""

    shape: tuple[int, ...]
    low: float
    high: float
    cube: bool = True
    promised: bool = True
    within: spaces.Region | None = None
    """A region of another shape, onto which every point is projected."""
    relative: bool = False
    """Whether only the differences between coordinates matter, as with experts' losses."""

    @property
    def centre(self) -> float:
        return (self.low + self.high) / 2

    @property
    def limit(self) -> float:
        return (self.high - self.low) / 2

    def draw(self, rng: np.random.Generator, count: int, size: float = 1.0) -> Any:
        """Points at the edge, where worst cases tend to lie. In a cube, most are corners."""
        style = rng.random()
        rows = rng.standard_normal((count, *self.shape))
        if self.cube:
            rows = np.sign(rows) if style < 0.8 else rows.clip(-1, 1)
            if style < 0.7 and self.relative:
                rows[np.ptp(rows, axis=1) == 0, 0] *= -1
        else:
            rows *= style > 0.2 or np.abs(rows) == np.abs(rows).max(axis=1, keepdims=True)
            rows /= self._sizes(rows)
        return self._confined(self.centre + (self.limit if self.promised else size) * rows)

    def nudge(self, rng: np.random.Generator, rows: Any, spread: float) -> Any:
        shared = rng.random() < 0.5
        noise = rng.standard_normal(self.shape if shared else rows.shape)
        moved = rows + noise * spread * self.size(rows) / math.sqrt(rows[0].size)
        if not self.cube and rng.random() < 0.7:
            moved *= self._sizes(rows) / np.maximum(self._sizes(moved), 1e-300)
        return self._confined(moved)

    def scale(self, rows: Any, factor: Any) -> Any:
        return self._confined(self.centre + factor * (rows - self.centre))

    def size(self, rows: Any) -> float:
        return self.limit if self.promised else float(self._sizes(rows).max()) or 1.0

    def simplifications(self, rows: Any) -> list[Any]:
        """Plainer rows to try in their place, the plainest first."""
        plainer = [np.round(rows), np.trunc(rows)]
        if not self.cube:
            axis = np.eye(rows.shape[1])[np.abs(rows).argmax(axis=1)]
            plainer.insert(0, np.sign(rows) * axis * self._sizes(rows).round(1))
        for steps in (2, 10, 100, 10**3, 10**6):
            plainer += [np.round(rows * steps) / steps, np.trunc(rows * steps) / steps]
        return [p + 0.0 for p in plainer if np.allclose(self._confined(p.copy()), p, 1e-15, 0)]

    def _sizes(self, rows: Any) -> Any:
        return np.abs(rows) if self.cube else np.linalg.norm(rows, axis=1, keepdims=True)

    def _confined(self, rows: Any) -> Any:
        if not self.cube:
            return rows * (self.limit / np.maximum(self._sizes(rows), self.limit)) + 0.0
        rows = rows.clip(self.low, self.high) + 0.0
        if self.within is not None:
            for row in rows:
                self.within.project(row)
        return rows


def supply_of(space: Space, game: Any, side: str, unpromised: float) -> Menu | Extent:
    if isinstance(space, Labels):
        return Menu(np.array([-1.0, 1.0]))
    if isinstance(space, Choices):
        return Menu(np.arange(space.count))
    if isinstance(space, Numbers):
        if math.isinf(space.low) and math.isinf(space.high):
            return _about_zero((), getattr(game, "label_range", None), unpromised, cube=True)
        low = space.low if math.isfinite(space.low) else space.high - unpromised
        return Extent((), low, space.high if math.isfinite(space.high) else low + unpromised)
    if not isinstance(space, Vectors):
        raise InputError(
            f"cannot draw {space} for the {game.kind} game: its inputs and outcomes must be numbers"
            f" or vectors, as its `{side}_space` says. In a test, you can draw the moves yourself"
            " with st.builds(Case, st.just(game), outcomes=...)"
        )
    shape = (space.dim,)
    if side == "outcome" and isinstance(game, Experts):
        return Extent(shape, game.loss_range[0], game.loss_range[1], relative=space.dim > 1)
    if isinstance(space, Ball) and space.norm == "l2":
        return Extent(shape, -space.radius, space.radius, cube=False)
    if isinstance(space, Box):
        return Extent(shape, space.low, space.high)
    if isinstance(space, spaces.Region):
        reach = space.reach + np.abs(space.centre).max()
        return Extent(shape, -reach, reach, within=space)
    cube = getattr(game, "norm", "l2") == "l1"
    return _about_zero(shape, getattr(game, "radius", None), unpromised, cube)


def _about_zero(shape: tuple[int, ...], promise: float | None, size: float, cube: bool) -> Extent:
    return Extent(shape, -(promise or size), promise or size, cube, promised=promise is not None)
