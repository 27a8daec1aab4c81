from typing import Any

import attrs
import numpy as np

import olgame

from ._class_descent import ClassDescent


@olgame.compiled
@attrs.define
class Softmax(ClassDescent):
    """Multiclass logistic regression, by gradient descent projected onto the game's ball.

    It takes the steps of `gradient-descent`.
    """

    loss = "logistic"

    def pull(self, scores: Any, label: int) -> Any:
        odds = np.exp(scores - scores.max())
        pull = odds / -odds.sum()
        pull[label] += 1.0
        return pull

    def probabilities(self, inputs: Any) -> Any:
        """The chance of each class, for each row of a matrix."""
        from scipy.special import softmax

        return softmax(self.evaluate(inputs), axis=1)
