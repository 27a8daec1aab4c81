from .base import Kernel as Kernel
from .standard import Gaussian as Gaussian
from .standard import Linear as Linear
from .standard import Polynomial as Polynomial
from .standard import Sigmoid as Sigmoid
