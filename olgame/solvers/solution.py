"""What the solvers return."""

import attrs

from ..arrays import Floats


@attrs.frozen(eq=False)
class Solution:
    """The least possible loss lies between `lower` and `loss`, which `weights` achieve."""

    loss: float
    lower: float
    weights: Floats
    norm: float


@attrs.frozen(eq=False)
class Margin:
    """The greatest margin through the origin lies between `lower` and `upper`.

    The unit vector `weights` achieves `lower`. `separable` is False where the origin is a mixture
    of the signed rows to within rounding error, and None where the solver could not decide.
    """

    lower: float
    upper: float
    weights: Floats | None
    separable: bool | None
