"""Changes to grey-scale images that keep their class: deskewing, shifting and pooling.

Each function takes and returns a stack of shape (images, height, width), with 0 as background.
"""

import numpy as np

from .arrays import Floats
from .errors import InputError

# Images handled at a time, so that temporary arrays stay in the processor's cache.
_BATCH = 128


def deskew(images: Floats) -> Floats:
    """Shear each image upright, and move its centre of mass to the middle of the frame.

    Rows slide sideways until the ink's row and column are uncorrelated. Pixels are interpolated
    linearly, and ink that leaves the frame is lost.
    """
    if images.size and images.min() < 0:
        raise InputError("Deskewing weighs pixels as ink, so none may be negative.")
    upright = np.empty(images.shape)
    for first in range(0, len(images), _BATCH):
        upright[first : first + _BATCH] = _deskew(images[first : first + _BATCH])
    return upright


def shift(images: Floats, down: int, right: int) -> Floats:
    """Move every image by whole pixels, filling with background."""
    _, height, width = images.shape
    (to_rows, rows), (to_columns, columns) = _overlap(height, down), _overlap(width, right)
    moved = np.zeros(images.shape)
    moved[:, to_rows, to_columns] = images[:, rows, columns]
    return moved


def pool(images: Floats, size: int) -> Floats:
    """Replace each square of size × size pixels with its mean."""
    count, height, width = images.shape
    if size < 1 or height % size or width % size:
        raise InputError(f"Images of {height} × {width} do not divide into squares of {size}.")
    total = np.zeros((count, height // size, width // size))
    for row, column in np.ndindex(size, size):
        total += images[:, row::size, column::size]
    total /= size * size
    return total


def _overlap(length: int, step: int) -> tuple[slice, slice]:
    """Where the pixels that stay in the frame go to, and where they come from."""
    kept = max(length - abs(step), 0)
    to, origin = max(step, 0), max(-step, 0)
    return slice(to, to + kept), slice(origin, origin + kept)


def _deskew(images: Floats) -> Floats:
    count, height, width = images.shape
    rows, columns = np.arange(height) - (height - 1) / 2, np.arange(width) - (width - 1) / 2
    row_ink = images.sum(axis=2)
    mass = row_ink.sum(axis=1)
    mass[mass == 0] = 1
    row_moments = images @ columns
    centre_row, centre_column = row_ink @ rows / mass, row_moments.sum(axis=1) / mass
    from_centre = rows - centre_row[:, None]
    variance = (row_ink * from_centre**2).sum(axis=1) / mass
    covariance = (row_moments * from_centre).sum(axis=1) / mass
    # Ink on a single row has no slant, and its variance is rounding error.
    slant = np.divide(covariance, variance, out=np.zeros(count), where=variance > 1e-9)

    level = _slide(images.transpose(0, 2, 1), centre_row[:, None]).transpose(0, 2, 1)
    return _slide(level, centre_column[:, None] + slant[:, None] * rows)


def _slide(images: Floats, offsets: Floats) -> Floats:
    """Row r of image i, read offsets[i, r] pixels further to the right."""
    count, height, width = images.shape
    padded = np.zeros((count, height, 3 * width + 2))
    padded[:, :, width : 2 * width] = images
    offsets = np.clip(offsets, -width, width)
    whole = np.floor(offsets)
    fraction = (offsets - whole)[:, :, None]
    windows = np.lib.stride_tricks.sliding_window_view(padded, width + 1, axis=2)
    read = windows[np.arange(count)[:, None], np.arange(height), whole.astype(np.intp) + width]
    slid: Floats = (1 - fraction) * read[:, :, :-1] + fraction * read[:, :, 1:]
    return slid
