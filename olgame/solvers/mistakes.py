"""Zero-one loss over halfspaces. The problem is NP-hard, so in general this gives an interval."""

import math

import numpy as np

from ..arrays import Floats, Matrix, is_sparse, row_norms
from .conflicts import count_conflicts
from .descent import descend, passes
from .losses import Logistic
from .margin import max_margin
from .newton import newton
from .problem import Problem, Region
from .rows import (
    EPSILON,
    Rows,
    checked,
    column_sizes,
    dense,
    factorise,
    scale_rows,
    used_columns,
    weighted_gram,
)
from .solution import Margin, Solution
from .sweep import most_right, sweep_cost


def fewest_mistakes(
    x: Matrix,
    y: Floats,
    *,
    counts: Floats | None = None,
    margin: Margin | None = None,
    thorough: bool = False,
) -> Solution:
    """The fewest rows with y·w·x ≤ 0, exactly on separable rows and as an interval otherwise.

    `margin` is the result of `max_margin` on the same rows, if it is at hand. `thorough` spends
    about a hundred times the effort on narrowing the interval.
    """
    rows, y, counts = checked(x, y, counts, binary=True)
    margin = margin or max_margin(rows, y, thorough=thorough)
    if margin.weights is not None and (y * (rows @ margin.weights) > 0).all():
        return Solution(0.0, 0.0, margin.weights, 1.0)
    narrow, lift = used_columns(rows)
    live = np.flatnonzero(row_norms(narrow))
    lower = float(counts.sum() - counts[live].sum())
    weights = np.zeros(narrow.shape[1])
    if len(live):
        signed = scale_rows(narrow[live], y[live])
        with np.errstate(all="ignore"):
            weights, unavoidable = _bracket(signed, counts[live], 100 if thorough else 1)
        lower += unavoidable
    if margin.separable is False:
        lower = max(lower, float(counts.min()))
    weights = lift(weights / (np.linalg.norm(weights) or 1.0))
    loss = float(counts[y * (rows @ weights) <= 0].sum())
    return Solution(loss, min(lower, loss), weights, float(np.linalg.norm(weights)))


class _Search:
    """Local search for weights that give most of the signed rows a positive score."""

    def __init__(self, signed: Rows, counts: Floats) -> None:
        self.signed, self.counts = signed, counts
        self.weights, self.mistakes = np.zeros(signed.shape[1]), float(counts.sum())

    def offer(self, weights: Floats) -> None:
        # Rows have unit length, so this leaves out scores whose sign is only rounding.
        wrong = ~(self.signed @ weights > 4 * EPSILON * math.sqrt(weights @ weights))
        mistakes = float(self.counts @ wrong)
        if mistakes <= self.mistakes:
            self.weights, self.mistakes = weights, mistakes

    def anneal(self, weights: Floats, steps: int) -> None:
        """Gauss-Newton steps on a sigmoid loss that sharpens towards the zero-one loss."""
        for _ in range(steps):
            weights = weights * 1.25
            wrong = 0.5 - 0.5 * np.tanh(self.signed @ weights / 2)
            pull = self.counts * wrong * (1 - wrong)
            system = weighted_gram(self.signed, pull)
            system.flat[:: len(system) + 1] += 1e-6 * np.trace(system) / len(system)
            weights = weights + factorise(system)(self.signed.T @ pull)
            self.offer(weights)

    def slide(self, direction: Floats) -> None:
        """Moves to the best point on a line, found by sorting where each row changes sides."""
        scores, rates = self.signed @ self.weights, self.signed @ direction
        moving = np.flatnonzero(rates)
        if not len(moving):
            return
        crossings = -scores[moving] / rates[moving]
        order = np.argsort(crossings)
        edges = crossings[order]
        edges = np.concatenate(
            [[edges[0] - 1 - abs(edges[0])], edges, [edges[-1] + 1 + abs(edges[-1])]]
        )
        gains = np.append(0.0, np.cumsum((self.counts * np.sign(rates))[moving][order]))
        gains[np.diff(edges) <= 1e-13 * np.abs(edges[1:])] = -np.inf
        best = gains.argmax()
        moved = self.weights + (edges[best] + edges[best + 1]) / 2 * direction
        self.offer(moved / np.linalg.norm(moved))


def _bracket(signed: Rows, counts: Floats, effort: int) -> tuple[Floats, float]:
    """Good weights for rows that are not zero, and a number of mistakes that none can avoid."""
    height, width = signed.shape
    units = column_sizes(signed)
    even = signed.multiply(1 / units).tocsr() if is_sparse(signed) else signed / units
    even = scale_rows(even, 1 / row_norms(even))
    if width <= 2 or sweep_cost(height, width) <= 3 * 10**4 * effort:
        return _sweep(even, counts, units)
    search = _Search(even, counts)
    stride = 1 + even.size // (4 * 10**6 * effort)
    search.offer(_smooth_start(even[::stride].copy(), counts[::stride], effort))
    rng = np.random.default_rng(0)
    search.slide(rng.standard_normal(width))
    lower = count_conflicts(even, counts, even @ search.weights, effort)
    for _ in range(min(4 * width, 40, 10**7 // (even.size + 50 * height)) * effort):
        if search.mistakes <= lower:
            break
        search.slide(rng.standard_normal(width))
    if search.mistakes > lower and sweep_cost(height, width) <= 10**6 * effort:
        return _sweep(even, counts, units)
    return search.weights / units, lower


def _smooth_start(even: Rows, counts: Floats, effort: int) -> Floats:
    """Logistic regression, sharpened towards the zero-one loss where that is affordable."""
    height, width = even.shape
    loss = Logistic(np.ones(height))
    fit = Problem(even, loss, counts, Region(ridge=1e-4 * counts.mean()))
    if max(height, width) * width**2 > 10**9 * effort:
        descend(fit, passes(fit, thorough=False))
        return fit.weights
    newton(fit, loss, steps=8)
    search = _Search(even, counts)
    search.offer(fit.weights)
    search.anneal(fit.weights, 15)
    return search.weights


def _sweep(even: Rows, counts: Floats, units: Floats) -> tuple[Floats, float]:
    right, weights = most_right(dense(even), counts)
    return weights / units, float(counts.sum()) - right
