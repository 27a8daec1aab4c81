"""What is estimated from a few figures: the interval of a mean, and a power law."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

CONFIDENCE = 0.95


class PowerLaw(NamedTuple):
    """y ≈ coefficient · x^exponent"""

    exponent: float
    coefficient: float


def power_law(x: ArrayLike, y: ArrayLike) -> PowerLaw | None:
    """The least-squares line on logarithmic axes, if all the points lie on them and x varies."""
    points = np.array([x, y], dtype=float)
    if not ((np.isfinite(points) & (points > 0)).all() and np.ptp(points[0])):
        return None
    slope, height = np.polyfit(np.log(points[0]), np.log(points[1]), 1).tolist()
    return PowerLaw(slope, float(np.exp(height)))


def half_width(deviation: Any, repeats: int) -> Any:
    """Of Student's interval for the mean."""
    return student_quantile(repeats) * deviation / math.sqrt(repeats)


def student_quantile(repeats: int) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(repeats - 1, (1 + CONFIDENCE) / 2))
