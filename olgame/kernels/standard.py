"""The standard kernels on vectors."""

from typing import Any

import attrs
import numpy as np

from ..arrays import Floats
from ..components import compiled
from ..spaces import row_norms
from ..vectors import dot
from .base import Kernel


class _OfInnerProduct(Kernel):
    def shape(self, product: Any) -> Any:
        raise NotImplementedError

    def value(self, u: Floats, v: Floats) -> Any:
        return self.shape(dot(u, v))

    def gram(self, rows: Any, columns: Any) -> Floats:
        return np.asarray(self.shape(rows @ columns.T))

    def diagonal(self, rows: Any) -> Floats:
        return np.asarray(self.shape(row_norms(rows) ** 2))


@compiled
@attrs.frozen
class Linear(_OfInnerProduct):
    """u·v"""

    positive_definite = True

    def shape(self, product: Any) -> Any:
        return product


@compiled
@attrs.frozen
class Polynomial(_OfInnerProduct):
    """(u·v + offset)^degree: monomials of exactly that degree, or up to it if offset > 0."""

    positive_definite = True

    degree: int = attrs.field(default=2, validator=attrs.validators.ge(1))
    offset: float = attrs.field(default=0.0, validator=attrs.validators.ge(0))

    def shape(self, product: Any) -> Any:
        return (product + self.offset) ** self.degree


@compiled
@attrs.frozen
class Sigmoid(_OfInnerProduct):
    """tanh(scale·u·v + offset). It is not positive semidefinite, so no kernel bound applies."""

    positive_definite = False

    scale: float = 1.0
    offset: float = 0.0

    def shape(self, product: Any) -> Any:
        return np.tanh(self.scale * product + self.offset)


@compiled
@attrs.frozen
class Gaussian(Kernel):
    """exp(-‖u - v‖² / (2·sigma²))"""

    positive_definite = True

    sigma: float = attrs.field(default=1.0, validator=attrs.validators.gt(0))

    def value(self, u: Floats, v: Floats) -> Any:
        return np.exp((2 * dot(u, v) - dot(u, u) - dot(v, v)) / (2 * self.sigma**2))

    def gram(self, rows: Any, columns: Any) -> Floats:
        gaps = row_norms(rows)[:, None] ** 2 + row_norms(columns) ** 2 - 2 * rows @ columns.T
        return np.asarray(np.exp(-np.maximum(gaps, 0.0) / (2 * self.sigma**2)))

    def diagonal(self, rows: Any) -> Floats:
        return np.ones(rows.shape[0])
