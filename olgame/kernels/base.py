"""What a kernel is."""

from typing import Any

import numpy as np

from ..arrays import Floats
from ..components import Component


class Kernel(Component):
    """Subclass this with `value`. Override `gram` and `diagonal` to make them quick."""

    positive_definite: bool | None = None
    """Whether every Gram matrix is positive semidefinite. None leaves it to be checked."""

    def value(self, u: Any, v: Any) -> float:
        raise NotImplementedError("a kernel needs a `value(self, u, v)` method")

    def gram(self, rows: Any, columns: Any) -> Floats:
        """The matrix of k(row, column)."""
        values = [[self.value(u, v) for v in columns] for u in rows]
        return np.array(values, dtype=float).reshape(len(rows), len(columns))

    def diagonal(self, rows: Any) -> Floats:
        """k(x, x) for each row."""
        return np.array([self.value(x, x) for x in rows], dtype=float)
