"""Cone programs for Clarabel: losses that are maxima of lines, and quadratics on a ball."""

import math
from typing import Any

import numpy as np

from ..base.arrays import Floats, is_sparse
from ..spaces import Ball
from .problem import Problem


class Program:
    """Minimise v·Pv/2 + q·v where bounds - Av lies in a product of cones, built block by block."""

    def __init__(self, size: int, damping: float = 1e-11) -> None:
        self.size, self._damping = size, damping
        self._entries: list[list[Any]] = []
        self._bounds: list[Floats] = []
        self._cones: list[Any] = []
        self._height = 0

    def require(
        self, cone: str, bounds: Floats, *entries: tuple[Any, Any, Any], count: int = 1
    ) -> slice:
        """Adds `count` equal cones of (rows, columns, values). It says where their duals lie."""
        import clarabel

        start = self._height
        for rows, columns, values in entries:
            self._entries.append([rows + start, columns, np.full(len(rows), values)])
        self._bounds.append(bounds)
        self._cones += [getattr(clarabel, f"{cone}ConeT")(len(bounds) // count)] * count
        self._height += len(bounds)
        return slice(start, self._height)

    def require_ball(self, ball: Ball, units: Floats) -> None:
        """Confines the first variables, which are weights in the given units."""
        if ball.radius == math.inf:
            return
        width = len(units)
        index, shares = np.arange(width), units / ball.radius
        if not ball.l1:
            self.require("SecondOrder", np.eye(1, width + 1)[0], (index + 1, index, shares))
            return
        magnitudes = self.size + index
        self.size += width
        for sign in (1.0, -1.0):
            self.require(
                "Nonnegative", np.zeros(width), (index, index, sign), (index, magnitudes, -1.0)
            )
        self.require("Nonnegative", np.ones(1), (0 * index, magnitudes, shares))

    def solve(self, linear: Floats, quadratic: tuple[Any, Any, Any]) -> tuple[Floats, Floats]:
        """The variables and multipliers, however far Clarabel got. P is its upper triangle."""
        import clarabel

        entries = (np.concatenate(part) for part in zip(*self._entries, strict=True))
        solution = clarabel.DefaultSolver(
            _by_column((self.size, self.size), *quadratic),
            np.concatenate([linear, np.zeros(self.size - len(linear))]),
            _by_column((self._height, self.size), *entries),
            np.concatenate(self._bounds),
            self._cones,
            settings_for(1e-12, self._damping),
        ).solve()
        return np.array(solution.x), np.array(solution.z)


def settings_for(tolerance: float, damping: float) -> Any:
    import clarabel

    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_threads = False, 1
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = tolerance
    settings.static_regularization_constant = damping
    return settings


def triplets(x: Any) -> tuple[Any, Any, Floats]:
    if is_sparse(x):
        stored = x.tocoo()
        return stored.row, stored.col, stored.data
    rows, columns = np.nonzero(x)
    return rows, columns, x[rows, columns]


def _by_column(shape: tuple[int, int], rows: Any, columns: Any, values: Any) -> Any:
    from scipy.sparse import csc_array

    return csc_array((values, (rows, columns)), shape=shape)


def solve_lines(problem: Problem, slopes: Floats, intercepts: Floats) -> tuple[Floats, Floats]:
    """Offers weights and slopes, where row i's loss is the max of slopes[k,i]·s + intercepts[k,i].

    The variables are the weights, the scores and the losses, each in units that make it near 1.
    """
    height, width, cells = len(problem.counts), problem.weights.size, problem.slopes.size
    shares, slopes = problem.counts / problem.counts.mean(), slopes.reshape(intercepts.size, -1)
    each = slopes.shape[1]
    loss_unit = float(np.abs(intercepts).max(axis=0).mean()) or 1.0
    score_unit = loss_unit / (float(np.abs(slopes).reshape(-1, cells).max(axis=0).mean()) or 1.0)
    ridge = problem.ridge / (loss_unit * problem.counts.mean())
    reach = min(problem.ball.radius, math.sqrt(height / ridge) if ridge else math.inf)
    units = np.minimum(score_unit / problem.column_sizes, reach).repeat(each)

    program = Program(width + cells + height)
    index, (rows, columns, values) = np.arange(cells), triplets(problem.x)
    rows, columns = ((at[:, None] * each + np.arange(each)).ravel() for at in (rows, columns))
    scores = program.require(
        "Zero",
        np.zeros(cells),
        (rows, columns, values.repeat(each) * units[columns] / score_unit),
        (index, width + index, -1.0),
    )
    lines, (line, place, rates) = np.arange(intercepts.size), triplets(slopes)
    program.require(
        "Nonnegative",
        -intercepts.ravel() / loss_unit,
        (line, width + line % height * each + place, rates * (score_unit / loss_unit)),
        (lines, width + cells + lines % height, -1.0),
    )
    program.require_ball(problem.ball, units)
    diagonal = np.arange(width)
    primal, dual = program.solve(
        np.concatenate([np.zeros(width + cells), shares]), (diagonal, diagonal, ridge * units**2)
    )
    weights = (primal[:width] * units).reshape(problem.weights.shape)
    found = dual[scores] / shares.repeat(each) * (loss_unit / score_unit)
    found = found.reshape(problem.slopes.shape)
    problem.offer_weights(weights)
    problem.offer_slopes(found)
    return weights, found


def quadratic_on_ball(hessian: Floats, linear: Floats, ball: Ball, scale: float) -> Floats:
    """The minimiser of w·Hw/2 + linear·w, for an objective whose size is about `scale`."""
    units = np.minimum(np.sqrt(scale / np.maximum(hessian.diagonal(), 1e-300)), ball.radius)
    program = Program(len(linear))
    program.require_ball(ball, units)
    upper = np.triu(hessian * np.outer(units, units / scale))
    return program.solve(linear * units / scale, triplets(upper))[0][: len(units)] * units
