"""Projection onto the balls that comparators live in."""

import math

import numpy as np

from .arrays import Floats
from .vectors import squared_norm


def project(weights: Floats, radius: float, l1: bool = False) -> None:
    """Move `weights`, in place, to the nearest point of the L2 ball, or of the L1 ball."""
    if not l1:
        size = math.sqrt(squared_norm(weights))
        if size > radius:
            for i in range(len(weights)):
                weights[i] *= radius / size
        return
    shrinkage = _l1_shrinkage(weights, radius)
    for i in range(len(weights)):
        weights[i] = math.copysign(max(abs(weights[i]) - shrinkage, 0.0), weights[i])


def _l1_shrinkage(weights: Floats, radius: float) -> float:
    # The estimate only rises and the survivors only dwindle, so this ends without a sort.
    shrinkage = 0.0
    while True:
        total, survivors = 0.0, 0
        for weight in weights:
            if abs(weight) > shrinkage:
                total, survivors = total + abs(weight), survivors + 1
        if survivors == 0 or (total - radius) / survivors <= shrinkage:
            return shrinkage
        shrinkage = (total - radius) / survivors


def dual_norms(vectors: Floats, norm: str) -> Floats:
    """For each row v, the greatest v·w over the unit ball of `norm`."""
    return np.asarray(np.linalg.norm(vectors, 2 if norm == "l2" else np.inf, axis=-1))
