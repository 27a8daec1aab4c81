from typing import Any

import attrs
import numpy as np

import olgame
from olgame.spaces import Choices

from ._libraries import Borrowed, class_count, log_probabilities


@attrs.define(eq=False)
class ScikitLearn(Borrowed):
    """Plays a classifier or a regressor of scikit-learn's that has `partial_fit`.

    Give the `estimator`, or a `model` of "package.module:Class" with its `parameters`.
    """

    base = "sklearn.base:BaseEstimator"

    estimator: Any = None
    model: str | None = attrs.field(default=None, kw_only=True)
    parameters: dict[str, Any] | None = attrs.field(default=None, kw_only=True)

    def __attrs_post_init__(self) -> None:
        if self.estimator is not None and self.model is not None:
            raise olgame.InputError("give either an `estimator` or a `model`, not both")
        self.adopt(self.model if self.estimator is None else self.estimator, self.parameters)
        if self.given is not None:
            from sklearn.utils import get_tags

            tags = get_tags(self.given)
            self.sort, self.sparse = tags.estimator_type, tags.input_tags.sparse
            if self.sort not in ("classifier", "regressor") or not hasattr(
                self.given, "partial_fit"
            ):
                raise olgame.InputError(
                    f"{type(self.given).__name__} is not a classifier or a regressor with"
                    " `partial_fit`, as SGDClassifier and SGDRegressor are"
                )

    def refusal(self, game: olgame.Game) -> str | None:
        if (reason := super().refusal(game)) or not hasattr(self.given, "classes_"):
            return reason
        known, outcomes = self.given.classes_.tolist(), game.outcome_space()
        numbered = isinstance(outcomes, Choices)
        fits = known == [*range(class_count(game))] if numbered else len(known) == 2
        return None if fits else f"it was trained on other classes than the game's: {known}"

    def start(self, game: olgame.Game, rng: np.random.Generator) -> None:
        super().start(game, rng)
        self.trained = hasattr(self.given, "n_features_in_")
        usual = np.array([-1, 1]) if self.binary else np.arange(self.classes)
        self.labels: Any = getattr(self.learner, "classes_", usual)

    def classifies(self) -> bool:
        return bool(self.sort == "classifier")

    def seed(self, part: Any, rng: np.random.Generator) -> None:
        if getattr(part, "random_state", 0) is None:
            part.random_state = int(rng.integers(2**32))

    def row(self, x: Any) -> Any:
        if not isinstance(x, olgame.SparseRow):
            return np.array([x])
        from scipy.sparse import csr_array

        places, ends = x.indices.astype(np.int32), np.array([0, len(x.indices)], np.int32)
        return csr_array((x.values.copy(), places, ends), (1, x.dim))

    def ask(self, row: Any) -> Any:
        if not self.trained:
            return None
        answer = self.learner.predict(row)[0]
        return self.labels.searchsorted(answer) if self.classes else answer

    def scores(self, row: Any) -> Any:
        if self.trained and hasattr(self.learner, "decision_function"):
            scores = self.learner.decision_function(row)[0]
            return scores if np.ndim(scores) else np.array([0.0, scores])
        if self.trained and hasattr(self.learner, "predict_proba"):
            return log_probabilities(self.learner.predict_proba(row)[0])
        return None

    def teach(self, row: Any, target: Any) -> None:
        if self.classes:
            first = {} if self.trained else {"classes": self.labels}
            self.learner.partial_fit(row, self.labels[[int(target)]], **first)
        else:
            self.learner.partial_fit(row, np.array([target]))

    score = Borrowed.predict
