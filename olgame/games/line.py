"""The best threshold on the line, found on the exact order of the points."""

import math

import numpy as np

from ..arrays import Floats, Integers
from ..comparators import Comparator, Separation
from ..points import dyadic_order
from ..transcript import Transcript


def ranks_of(transcript: Transcript) -> tuple[Integers, Floats]:
    """Each round's place among the distinct points, and those points from left to right."""
    positions = transcript.inputs[:, 0]
    if transcript.signs is None:
        points, ranks = np.unique(positions, return_inverse=True)
        return ranks, points
    order = dyadic_order(transcript.signs)
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order))
    return ranks, positions[order]


def best_threshold(transcript: Transcript) -> Comparator:
    # A threshold left of everything errs on the negatives; passing a point adds its label.
    ranks, points = ranks_of(transcript)
    passed = np.concatenate([[0.0], np.cumsum(np.bincount(ranks, transcript.outcomes))])
    gap = int(passed.argmin())
    threshold = points[gap] if gap < len(points) else math.nextafter(points[-1], math.inf)
    negatives = np.count_nonzero(transcript.outcomes < 0)
    return Comparator("thresholds", negatives + passed[gap], action=float(threshold))


def dyadic_separation(transcript: Transcript) -> Separation | None:
    """The exact margin of the points (x, 1) of a dyadic walk that took both directions.

    A float solver gives up after about 35 rounds, as the margin halves in each.
    """
    if transcript.signs is None or not np.array_equal(transcript.signs, -transcript.outcomes):
        return None
    negatives, positives = (np.flatnonzero(transcript.signs == side) for side in (1, -1))
    if not len(negatives) or not len(positives):
        return None
    # The last point of each label is the nearest to the other, and they lie 2^(1-n) apart.
    middle = transcript.inputs[[negatives[-1], positives[-1]], 0].mean()
    shrink = 1 / math.hypot(1.0, middle)
    margin = math.ldexp(shrink, -len(transcript))
    return Separation(margin, margin, math.log10(shrink) - len(transcript) * math.log10(2))
