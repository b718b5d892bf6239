"""Type aliases for NumPy arrays."""

import numpy as np
from numpy.typing import NDArray

Float32s = NDArray[np.float32]
Float64s = NDArray[np.float64]
Int64s = NDArray[np.int64]
Int32s = NDArray[np.int32]  # halves the memory of arrays with millions of entries
Bools = NDArray[np.bool_]
