import random
from typing import Any

import attrs
import numpy as np

import olgame
from olgame.spaces import Vectors

from ._libraries import Borrowed, class_count, log_probabilities


@attrs.define(eq=False)
class River(Borrowed):
    """Plays a classifier, a regressor or a pipeline of River's.

    `model` is the object, or "package.module:Class" with its `parameters`. Its features are
    numbered from 0, unless `features` names them.
    """

    base = "river.base:Base"
    sparse = object_inputs = True

    model: Any = None
    parameters: dict[str, Any] | None = None
    features: list[str | int] | None = None

    def __attrs_post_init__(self) -> None:
        self.adopt(self.model, self.parameters)
        if self.given is not None:
            from river.base import Classifier, Regressor

            if not isinstance(self.given, Classifier | Regressor):
                raise olgame.InputError(f"{self.given} is neither a classifier nor a regressor")

    def refusal(self, game: olgame.Game) -> str | None:
        if reason := super().refusal(game):
            return reason
        if class_count(game) > 2 and not self.given._multiclass:
            return f"{self.given} knows two classes only. Wrap it in River's OneVsRestClassifier"
        dim = inputs.dim - game.bias if isinstance(inputs := game.input_space(), Vectors) else 0
        if self.features is not None and not len(self.features) == len({*self.features}) == dim:
            return f"`features` must be {dim} different names, one for each entry of an input"
        return None

    def classifies(self) -> bool:
        from river.base import Classifier

        return isinstance(self.given, Classifier)

    def seed(self, part: Any, rng: np.random.Generator) -> None:
        if getattr(part, "seed", 0) is None:
            part.seed = int(rng.integers(2**32))
            for held in vars(part).values():
                if isinstance(held, np.random.Generator):
                    held.bit_generator.state = type(held.bit_generator)(part.seed).state
                elif isinstance(held, random.Random | np.random.RandomState):
                    held.seed(part.seed)

    def score(self, x: Any) -> Any:
        # A model may draw weights for a feature when it first meets it, even in `predict_one`.
        met_them_all = self.trained and isinstance(x, np.ndarray)
        return self.predict(x) if met_them_all else super().score(x)

    def row(self, x: Any) -> Any:
        if isinstance(x, olgame.SparseRow):
            places, values = x.indices.tolist(), x.values.tolist()
        elif isinstance(x, np.ndarray):
            places, values = range(len(x)), x.tolist()
        else:
            return x
        names = places if self.features is None else map(self.features.__getitem__, places)
        return dict(zip(names, values, strict=True))

    def ask(self, row: Any) -> Any:
        return self.learner.predict_one(row)

    def scores(self, row: Any) -> Any:
        try:
            odds = self.learner.predict_proba_one(row)
        except NotImplementedError:
            return None
        return log_probabilities([odds.get(label, 0.0) for label in range(self.classes)])

    def teach(self, row: Any, target: Any) -> None:
        self.learner.learn_one(row, target)

    def scenario_keys(self) -> dict[str, Any]:
        return super().scenario_keys() | {"features": self.features}
