"""Makes a counterexample plainer, while it still breaks the bound."""

from .arena import Candidate
from .climbing import Climber
from .evidence import bet_on, replayed
from .trials import Trial

_MATCHES = 1_000
_MATCHES_IN_EXPECTATION = 2_000
_TOLERABLE_REPEATS = 400


class Shrinker:
    """Keeps the last of the candidates offered that broke the bound."""

    def __init__(self, climber: Climber, found: Trial) -> None:
        self.climber, self.bench, self.found = climber, climber.bench, found
        self.averaged = found.bound.needs_repeats
        # A shorter sequence breaks the bound by less, and is no better if it takes longer to show.
        self._most_runs = max(len(found.verdicts), _TOLERABLE_REPEATS)
        self.renew_the_budget()

    @property
    def best(self) -> Candidate:
        return self.found.candidate

    @property
    def exhausted(self) -> bool:
        return self.bench.spent >= self._end

    def renew_the_budget(self) -> None:
        self._end = self.bench.spent + (_MATCHES_IN_EXPECTATION if self.averaged else _MATCHES)

    def take(self, candidate: Candidate) -> bool:
        if self.exhausted:
            return False
        if self.averaged:
            found = bet_on(self.bench, candidate, self._most_runs)
        else:
            found = replayed(self.bench, candidate)
        self.found = found or self.found
        return found is not None

    def take_if_plainer(self, candidate: Candidate) -> bool:
        if self.exhausted or not len(candidate):
            return False
        return candidate.intricacy < self.best.intricacy and self.take(candidate)
