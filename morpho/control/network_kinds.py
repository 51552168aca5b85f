"""The numbers by which the compiled code knows each kind of network."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

TANH, RELU, CTRNN = range(3)
