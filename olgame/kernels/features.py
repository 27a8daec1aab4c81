"""Vectors whose inner products are a kernel's, so that linear solvers serve kernels too."""

from typing import Any

import numpy as np

from .. import solvers
from ..arrays import Floats
from ..errors import NotApplicable
from .base import Kernel

MAX_POINTS = 2_000


def features_of(kernel: Kernel, points: Any, thorough: bool = False) -> Floats:
    """Raises NotApplicable if there are no such vectors, or they would cost too much."""
    if points.shape[0] > MAX_POINTS and not thorough:
        raise NotApplicable(
            f"not computed for more than {MAX_POINTS:,} points; game.thorough = true asks for it"
        )
    gram = kernel.gram(points, points)
    if not kernel.positive_definite:
        spectrum = np.linalg.eigvalsh(gram)
        if spectrum[0] < -1e-9 * abs(spectrum).max():
            raise NotApplicable(f"the Gram matrix has the negative eigenvalue {spectrum[0]:.2g}")
        if kernel.positive_definite is False:
            raise NotApplicable("the kernel is not positive semidefinite")
    return solvers.features_of_gram(gram)
