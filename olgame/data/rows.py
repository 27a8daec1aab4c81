"""One source's inputs and labels as they were saved, before any mapping or scaling."""

from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray


@attrs.frozen(eq=False)
class Rows:
    source: str
    x: Any  # a dense array of any numeric type, or a csr_array whose columns are the file's indices
    labels: NDArray[Any]  # numbers, or text where some label is not a number
    features: tuple[str, ...] | None = None
    image_shape: tuple[int, ...] | None = None
    notes: tuple[str, ...] = ()

    def take(self, kept: NDArray[np.bool_] | slice) -> "Rows":
        return attrs.evolve(self, x=self.x[kept], labels=self.labels[kept])
