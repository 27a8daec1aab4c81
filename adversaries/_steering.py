"""The geometry behind the scripted adversary's moves. Scalar loops keep compiling quick."""

import math
from typing import Any

from olgame import dot

_NEGLIGIBLE = 1e-7


def set_scaled(out: Any, scale: float, source: Any) -> None:
    for i in range(len(out)):
        out[i] = scale * source[i]


def size_of(vector: Any, cube: bool) -> float:
    """The largest coordinate in a cube, and otherwise the length."""
    largest = squares = 0.0
    for value in vector:
        largest, squares = max(largest, abs(value)), squares + value * value
    return largest if cube else math.sqrt(squares)


def aim(out: Any, direction: Any, sign: float, size: float, cube: bool) -> None:
    """Write the point of this size that goes furthest in a direction, if there is a direction."""
    length = size_of(direction, False)
    if length > 0.0:
        for i in range(len(out)):
            corner = math.copysign(1.0, direction[i])
            out[i] = sign * size * (corner if cube else direction[i] / length)


def orthonormalise(frame: Any, row: int, source: Any, against: int) -> float:
    """Put in `frame[row]` the unit part of `source` that is orthogonal to the first rows.

    Returns that part's length, which is 0, like the row, if nothing is left of it.
    """
    part = frame[row]
    set_scaled(part, 1.0, source)
    # One pass of Gram-Schmidt leaves too much rounding error behind when little survives it.
    for step in range(2 * against):
        overlap = dot(part, frame[step % against])
        for i in range(len(part)):
            part[i] -= overlap * frame[step % against, i]
    length = size_of(part, False)
    if length <= _NEGLIGIBLE * size_of(source, False):
        length = 0.0
    set_scaled(part, 1.0 / length if length > 0.0 else 0.0, part)
    return length


def sideways(frame: Any, first: Any, second: Any, hint: Any) -> float:
    """Complete a frame whose row 0 is a unit vector or zero, and return the length of row 1.

    Row 1 is the rest of `first`. Row 3 is orthogonal to both rows, and to `second` too if the
    dimension allows.
    """
    length = orthonormalise(frame, 1, first, 1)
    orthonormalise(frame, 2, second, 2)
    for against in range(3, 1, -1):
        if orthonormalise(frame, 3, hint, against) > 0.0:
            break
    return length
