"""Three ways to keep a kernel player's support vectors, with the same methods.

`mark` is a number that equal points share, so that repeats are found without comparing them all.
"""

from typing import Any

import numpy as np

import olgame
from olgame import SparseRow, add_scaled, dot, squared_norm

from ._iterates import cut_out, with_room

# Wider rows are stored by their non-zero entries, if the kernel can work from inner products.
WIDEST_DENSE = 4096


def support_for(kernel: olgame.Kernel, dim: int) -> Any:
    if not dim:
        return ObjectSupport(kernel)
    wide = dim > WIDEST_DENSE and kernel.by_products
    return (SparseSupport if wide else DenseSupport)(kernel, dim)


@olgame.compiled
class DenseSupport(olgame.Component):
    def __init__(self, kernel: olgame.Kernel, dim: int) -> None:
        self.kernel, self.dim = kernel, dim
        self.entries, self.size = np.zeros(0), 0
        self.probe = np.cos(np.arange(dim))

    def points(self) -> Any:
        return self.entries[: self.size * self.dim].reshape(self.size, self.dim)

    def point(self, j: int) -> Any:
        return self.entries[j * self.dim : (j + 1) * self.dim]

    def dense(self, x: Any) -> Any:
        vector = np.zeros(self.dim)
        add_scaled(vector, 1.0, x)
        return vector

    def column(self, x: Any) -> Any:
        return self.kernel.column(self.points(), self.dense(x))

    def squared_length(self, x: Any) -> Any:
        vector = self.dense(x)
        return self.kernel.value(vector, vector)

    def mark(self, x: Any) -> float:
        return dot(self.probe, x)

    def holds(self, j: int, x: Any) -> bool:
        difference = self.dense(x)
        add_scaled(difference, -1.0, self.point(j))
        return not difference.any()

    def append(self, x: Any) -> None:
        self.entries = with_room(self.entries, (self.size + 1) * self.dim)
        add_scaled(self.point(self.size), 1.0, x)
        self.size += 1

    def remove(self, j: int) -> None:
        cut_out(self.entries, j * self.dim, self.dim, self.size * self.dim)
        self.size -= 1

    def clear(self) -> None:
        self.entries[: self.size * self.dim], self.size = 0.0, 0


@olgame.compiled
class SparseSupport(olgame.Component):
    def __init__(self, kernel: olgame.Kernel, dim: int) -> None:
        self.kernel, self.dim, self.size = kernel, dim, 0
        self.starts, self.indices = np.zeros(1, np.int64), np.zeros(0, np.int64)
        self.entries, self.squares = np.zeros(0), np.zeros(0)
        self.scratch = np.zeros(dim)  # all zero between calls

    def points(self) -> Any:
        from scipy.sparse import csr_array

        used = self.starts[self.size]
        parts = (self.entries[:used], self.indices[:used], self.starts[: self.size + 1])
        return csr_array(parts, shape=(self.size, self.dim))

    def point(self, j: int) -> SparseRow:
        first, last = self.starts[j], self.starts[j + 1]
        return SparseRow(self.indices[first:last], self.entries[first:last], self.dim)

    def column(self, x: Any) -> Any:
        values, own = np.empty(self.size), squared_norm(x)
        add_scaled(self.scratch, 1.0, x)
        for j in range(self.size):
            product = dot(self.scratch, self.point(j))
            values[j] = self.kernel.of_products(product, self.squares[j], own)
        add_scaled(self.scratch, -1.0, x)
        return values

    def squared_length(self, x: Any) -> Any:
        own = squared_norm(x)
        return self.kernel.of_products(own, own, own)

    def mark(self, x: Any) -> float:
        return squared_norm(x)

    def holds(self, j: int, x: Any) -> bool:
        # Their norms are equal, so x has nothing outside the entries that are compared.
        kept, same = self.point(j), True
        add_scaled(self.scratch, 1.0, x)
        for k in range(len(kept.indices)):
            same = same and self.scratch[kept.indices[k]] == kept.values[k]
        add_scaled(self.scratch, -1.0, x)
        return same

    def append(self, x: Any) -> None:
        add_scaled(self.scratch, 1.0, x)
        where = np.nonzero(self.scratch)[0]
        first = self.starts[self.size]
        self.indices = with_room(self.indices, first + len(where))
        self.entries = with_room(self.entries, first + len(where))
        for k in range(len(where)):
            self.indices[first + k], self.entries[first + k] = where[k], self.scratch[where[k]]
        add_scaled(self.scratch, -1.0, x)
        self.size += 1
        self.starts = with_room(self.starts, self.size + 1)
        self.squares = with_room(self.squares, self.size)
        self.starts[self.size], self.squares[self.size - 1] = first + len(where), squared_norm(x)

    def remove(self, j: int) -> None:
        first, used = self.starts[j], self.starts[self.size]
        width = self.starts[j + 1] - first
        cut_out(self.indices, first, width, used)
        cut_out(self.entries, first, width, used)
        cut_out(self.squares, j, 1, self.size)
        for later in range(j + 1, self.size):
            self.starts[later] = self.starts[later + 1] - width
        self.size -= 1

    def clear(self) -> None:
        self.size = 0


class ObjectSupport(olgame.Component):
    def __init__(self, kernel: olgame.Kernel) -> None:
        self.kernel = kernel
        self.objects: list[Any] = []

    @property
    def size(self) -> int:
        return len(self.objects)

    def points(self) -> Any:
        return self.objects

    def point(self, j: int) -> Any:
        return self.objects[j]

    def column(self, x: Any) -> Any:
        return self.kernel.column(self.objects, x)

    def squared_length(self, x: Any) -> Any:
        return self.kernel.value(x, x)

    def mark(self, x: Any) -> float:
        return 0.0

    def holds(self, j: int, x: Any) -> bool:
        return self.objects[j] is x

    def append(self, x: Any) -> None:
        self.objects.append(x)

    def remove(self, j: int) -> None:
        del self.objects[j]

    def clear(self) -> None:
        self.objects.clear()
