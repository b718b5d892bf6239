"""Names for the types of NumPy arrays that every layer passes round."""

import numpy as np
from numpy.typing import NDArray

Float64s = NDArray[np.float64]
Int64s = NDArray[np.int64]
Int32s = NDArray[np.int32]  # of things that there are millions of
Bools = NDArray[np.bool_]
