"""The array types that the package passes around."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Texts: TypeAlias = NDArray[np.object_]
Real: TypeAlias = float | Floats

ONE_DAY = np.timedelta64(1, "D")
NO_DAY = np.datetime64("NaT", "D")


def is_constant(values: NDArray[Any]) -> bool:
    """Whether one number was broadcast to every row, which costs no memory and no work."""
    return values.strides == (0,)
