"""Names for the types of NumPy arrays that every layer passes round."""

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.float64]
Words = NDArray[np.int64]
Numbers = NDArray[np.int32]  # of things that there are millions of
Flags = NDArray[np.bool_]
