import math

import attrs

import olgame

from ._labels import coin
from ._shapes import Shape


@olgame.compiled
@attrs.define
class Xor(Shape):
    """Four squares, labelled by the sign of x₁·x₂, that keep `gap` of their reach from the axes."""

    def place(self) -> tuple[float, float]:
        side = coin(self.rng) / math.sqrt(2)
        across = self.gap + (1 - self.gap) * self.rng.random()
        up = self.gap + (1 - self.gap) * self.rng.random()
        return side * across, self.label * side * up
