"""Functions with one score or many, linear or in a kernel's space, with the same methods."""

import math
from typing import Any

import numpy as np

import olgame
from olgame import add_scaled, dot

from ._iterates import Iterates, cut_out, with_room
from ._supports import support_for


class Hypothesis(olgame.Component):
    iterates: Iterates
    squared_norm = 0.0
    """Kept up to date by `descend` and `shrink` alone."""

    def add(self, x: Any, label: Any, steps: Any) -> None:
        """Add steps[c]·k(x, ·) to score c."""
        raise NotImplementedError

    def squared_length(self, x: Any) -> Any:
        raise NotImplementedError

    def descend(self, x: Any, label: Any, steps: Any, scores: Any, ball: float) -> None:
        """Add the steps to a function that has these scores at x, and project onto the ball."""
        self.add(x, label, steps)
        growth = 2 * dot(steps, scores) + olgame.squared_norm(steps) * self.squared_length(x)
        self.squared_norm = max(self.squared_norm + growth, 0.0)
        self.keep_budget(True)
        if self.squared_norm > ball * ball:
            self.shrink(ball / math.sqrt(self.squared_norm))

    def keep_budget(self, measured: bool) -> None:
        """Forget a support vector if there is one too many, and correct the norm if `measured`."""

    def shrink(self, factor: float) -> None:
        self.iterates.shrink(factor)
        self.squared_norm *= factor * factor


@olgame.compiled
class ClassWeights(Hypothesis):
    """A vector of weights for each class."""

    def __init__(self, outputs: int, iterates: Iterates) -> None:
        self.outputs, self.iterates, self.squared_norm = outputs, iterates, 0.0

    def scores(self, x: Any) -> Any:
        scores = np.empty(self.outputs)
        for c in range(self.outputs):
            scores[c] = self.iterates.scale * dot(self.iterates.row(c), x)
        return scores

    predict = scores

    def count_round(self) -> None:
        self.iterates.count_round()

    def squared_length(self, x: Any) -> float:
        return olgame.squared_norm(x)

    def add(self, x: Any, label: Any, steps: Any) -> None:
        for c in range(self.outputs):
            if steps[c] != 0:
                self.iterates.add(c, steps[c], x)

    def converted(self) -> Any:
        return self.iterates.converted(self.outputs)

    def evaluate(self, inputs: Any) -> Any:
        return inputs @ self.converted().T


@olgame.compiled
class Expansion(Hypothesis):
    """A row of coefficients for each support vector.

    `preview` scores a block of coming inputs by matrix products. Each of their rounds then needs
    the kernel only at the `recent` points, whose coefficients have changed since.
    """

    def __init__(self, kernel: olgame.Kernel, dim: int, iterates: Iterates) -> None:
        self.kernel, self.iterates, self.outputs = kernel, iterates, iterates.width
        self.support, self.marks = support_for(kernel, dim), np.zeros(0)
        self.squared_norm = 0.0
        self.recent, self.changes = support_for(kernel, dim), np.zeros(0)
        self.previewed, self.place, self.rescalings = np.zeros((0, self.outputs)), 0, 0

    def scores(self, x: Any) -> Any:
        return self.sums(x, False)

    def predict(self, x: Any) -> Any:
        return self.sums(x, self.in_block())

    def sums(self, x: Any, previewed: bool) -> Any:
        scores, points, values = np.zeros(self.outputs), self.support, self.iterates.values
        if previewed:
            add_scaled(scores, self.iterates.scale, self.previewed[self.place])
            points, values = self.recent, self.changes
        if points.size:
            coefficients = values[: points.size * self.outputs].reshape(points.size, self.outputs)
            add_scaled(scores, self.iterates.scale, points.column(x) @ coefficients)
        return scores

    def in_block(self) -> bool:
        return self.place < len(self.previewed) and self.rescalings == self.iterates.rescalings

    def count_round(self) -> None:
        self.place += 1
        self.iterates.count_round()

    def squared_length(self, x: Any) -> Any:
        return self.support.squared_length(x)

    def add(self, x: Any, label: Any, steps: Any) -> None:
        self.iterates.add(self.index_of(x, label), 1.0, steps)
        self.note_change(x, 1.0 / self.iterates.scale, steps)

    def index_of(self, x: Any, label: Any) -> int:
        """Its place in the support. A point shown with two labels has two, so none cancel."""
        size: int = self.support.size
        mark = self.support.mark(x) + label
        for j in np.nonzero(self.marks[:size] == mark)[0]:
            if self.support.holds(j, x):
                return int(j)
        self.support.append(x)
        self.iterates.make_room(size + 1)
        self.marks = with_room(self.marks, size + 1)
        self.marks[size] = mark
        return size

    def note_change(self, x: Any, factor: float, steps: Any) -> None:
        if self.in_block():
            first = self.recent.size * self.outputs
            self.recent.append(x)
            self.changes = with_room(self.changes, first + self.outputs)
            add_scaled(self.changes[first : first + self.outputs], factor, steps)

    def preview(self, inputs: Any) -> None:
        last = self._function(self.iterates.last(self.support.size))
        self.previewed = last.evaluate(inputs) / self.iterates.scale
        self.place, self.rescalings = 0, self.iterates.rescalings
        self.recent.clear()
        self.changes[:] = 0.0

    def converted(self) -> olgame.kernels.KernelFunction:
        return self._function(self.iterates.converted(self.support.size))

    def evaluate(self, inputs: Any) -> Any:
        return self.converted().evaluate(inputs)

    def _function(self, coefficients: Any) -> olgame.kernels.KernelFunction:
        return olgame.kernels.KernelFunction(self.kernel, self.support.points(), coefficients)

    def __reduce__(self) -> tuple[Any, ...]:
        # A copy will be asked about other inputs than those of the block.
        rebuild, (cls, state) = super().__reduce__()
        return rebuild, (cls, state | {"place": len(self.previewed)})


@olgame.compiled
class BudgetedExpansion(Expansion):
    def __init__(self, kernel: olgame.Kernel, dim: int, iterates: Iterates, budget: int) -> None:
        super().__init__(kernel, dim, iterates)
        self.budget, self.dropped = budget, 0

    def keep_budget(self, measured: bool) -> None:
        size = self.support.size
        if size <= self.budget:
            return
        j = self.lightest()
        point, row, scale = self.support.point(j), self.iterates.row(j), self.iterates.scale
        if measured:
            own = scale * olgame.squared_norm(row) * self.squared_length(point)
            change = scale * (own - 2 * dot(row, self.scores(point)))
            self.squared_norm = max(self.squared_norm + change, 0.0)
        self.note_change(point, -1.0, row)
        cut_out(self.iterates.values, j * self.outputs, self.outputs, size * self.outputs)
        cut_out(self.marks, j, 1, size)
        self.support.remove(j)
        self.dropped += 1

    def lightest(self) -> int:
        """The oldest of the points with the smallest coefficients. The newest is spared."""
        found, least = 0, math.inf
        for j in range(self.support.size - 1):
            weight = olgame.squared_norm(self.iterates.row(j))
            if weight < least * (1 - 1e-9):
                found, least = j, weight
        return found
