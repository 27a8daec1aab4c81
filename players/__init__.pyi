from .follow_the_leader import FollowTheLeader as FollowTheLeader
from .gradient_descent import GradientDescent as GradientDescent
from .hedge import Hedge as Hedge
from .perceptron import Perceptron as Perceptron
from .sgd_hinge import SGDHinge as SGDHinge
