"""What a kernel is."""

import numbers
from typing import Any

import numpy as np

from ..arrays import Floats, is_sparse
from ..components import Component
from ..errors import InputError


class Kernel(Component):
    """Subclass this with `value`. Override `gram` and `diagonal` to make them quick.

    Kernels add and multiply with `+` and `*`, and scale by a positive number.
    """

    positive_definite: bool | None = None
    """Whether every Gram matrix is positive semidefinite. None leaves it to be checked."""

    interpolates: bool = False
    """Whether its functions can take any values on any distinct points."""

    by_products: bool = False
    """Whether it defines `of_products`, which lets wide sparse rows stay sparse."""

    @property
    def vectorised(self) -> bool:
        """Whether `gram` is quicker than a loop over `value`, so that players should use it."""
        return type(self).gram is not Kernel.gram

    def value(self, u: Any, v: Any) -> float:
        raise NotImplementedError("a kernel needs a `value(self, u, v)` method")

    def gram(self, rows: Any, columns: Any = None) -> Floats:
        """The matrix of k(row, column). The columns are the rows unless they are given."""
        rows, columns = _listed(rows), _listed(rows if columns is None else columns)
        values = [[self.value(u, v) for v in columns] for u in rows]
        return np.array(values, dtype=float).reshape(len(rows), len(columns))

    def diagonal(self, rows: Any) -> Floats:
        """k(x, x) for each row."""
        return np.array([self.value(x, x) for x in _listed(rows)], dtype=float)

    def column(self, rows: Any, x: Any) -> Any:
        """k(row, x) for each row. This is what a player calls in every round."""
        values = np.empty(len(rows))
        for j in range(len(rows)):
            values[j] = self.value(rows[j], x)
        return values

    def of_products(self, uv: Any, uu: Any, vv: Any) -> Any:
        """The value from u·v, u·u and v·v alone, for numbers or arrays of them."""
        raise NotImplementedError

    def refusal(self, dim: int) -> str | None:
        """Why it cannot compare vectors of this length, or other objects if `dim` is 0."""
        return None

    def __call__(self, u: Any, v: Any) -> float:
        return float(self.gram([u], [v])[0, 0])

    def __add__(self, other: "Kernel") -> "Kernel":
        from .algebra import Sum

        return Sum(self, other) if isinstance(other, Kernel) else NotImplemented

    def __mul__(self, other: "Kernel | float") -> "Kernel":
        from .algebra import Product, Scaled

        if isinstance(other, Kernel):
            return Product(self, other)
        if not isinstance(other, float | numbers.Real):
            return NotImplemented
        return Scaled(self, float(other))

    __rmul__ = __mul__


class VectorKernel(Kernel):
    """A kernel on vectors, which works on whole matrices of them."""

    def refusal(self, dim: int) -> str | None:
        if dim:
            return None
        return f"the {type(self).__name__} kernel needs vectors, and these inputs are other objects"

    def matrices(self, *groups: Any) -> list[Any]:
        """Each group of points as a dense or sparse matrix. Lone numbers are vectors of one."""
        found = [_as_matrix(groups[0] if group is None else group) for group in groups]
        widths = [matrix.shape[1] for matrix in found]
        if min(widths) != max(widths):
            raise InputError(f"Vectors of {min(widths)} and {max(widths)} numbers do not compare.")
        if reason := self.refusal(widths[0]):
            raise InputError(reason)
        return found


def optional_kernel(instance: Any, field: Any, kernel: Any) -> None:
    """An attrs validator."""
    if kernel is not None and not isinstance(kernel, Kernel):
        raise InputError(
            f"{field.name} must be an olgame.Kernel, such as olgame.kernels.Gaussian(), not"
            f" {kernel!r}. Wrap a function of your own in olgame.kernels.Custom."
        )


def count_of(points: Any) -> int:
    """How many points there are in a sequence or a sparse matrix."""
    return int(points.shape[0]) if is_sparse(points) else len(points)


def _listed(points: Any) -> Any:
    if is_sparse(points):
        return points.toarray()
    return points if hasattr(points, "__len__") else list(points)


def _as_matrix(points: Any) -> Any:
    if is_sparse(points):
        from scipy.sparse import csr_array

        return csr_array(points, dtype=float)
    try:
        matrix = np.asarray(points, dtype=float)
    except (TypeError, ValueError):
        matrix = np.empty(())
    if matrix.ndim not in (1, 2):
        raise InputError(
            "This kernel needs a sequence of vectors of one length. For other objects, wrap a"
            " function of your own in olgame.kernels.Custom."
        )
    return matrix if matrix.ndim == 2 else matrix[:, None]
