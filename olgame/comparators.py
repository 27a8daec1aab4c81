"""What hindsight finds: the best fixed choice, and the margin of the data."""

import math
from typing import Any

import attrs


@attrs.frozen(eq=False)
class Comparator:
    """The best member found of a class. No member loses less than `lower`, which is certified."""

    name: str
    loss: float = attrs.field(converter=float)
    lower: float = attrs.field(converter=float)
    action: Any = attrs.field(default=None, repr=False)
    """The member itself: weights, a threshold or an index."""
    norm: float | None = None
    """Its Euclidean norm, or its norm in the kernel's space."""

    @lower.default
    def _achieved(self) -> float:
        return self.loss

    @property
    def exact(self) -> bool:
        """Whether the two ends meet to six digits."""
        return self.loss - self.lower <= 1e-6 * max(1.0, abs(self.loss))


@attrs.frozen
class Separation:
    """A margin that some unit vector attains, and a certified limit on the best one."""

    margin: float
    upper: float
    log10: float = attrs.field()
    """The margin's logarithm, which survives where the margin underflows."""

    @log10.default
    def _logarithm(self) -> float:
        return math.log10(self.margin)

    @property
    def exact(self) -> bool:
        return self.upper - self.margin <= 1e-6 * self.upper
