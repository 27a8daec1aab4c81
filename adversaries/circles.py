import math

import attrs

import olgame

from ._shapes import Shape


@olgame.compiled
@attrs.define
class Circles(Shape):
    """A positive disc inside a negative ring, with `gap` of the radius between them."""

    def place(self) -> tuple[float, float]:
        width = (1 - self.gap) / 2
        depth = width * math.sqrt(self.rng.random())
        distance = depth if self.label > 0 else 1 - width + depth
        angle = 2 * math.pi * self.rng.random()
        return distance * math.cos(angle), distance * math.sin(angle)
