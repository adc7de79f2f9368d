"""Names for the kinds of array that the statistics pass around."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]
Flags = NDArray[np.bool_]


def sums_by(codes: Codes, values: Floats, size: int) -> Floats:
    return np.asarray(np.bincount(codes.ravel(), values.ravel(), size), dtype=float)
