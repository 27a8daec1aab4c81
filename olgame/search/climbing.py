"""Hill-climbing from the best openings. Every choice follows from the seed and the budget."""

from collections.abc import Hashable, Iterable

import numpy as np

from .arena import Candidate
from .trials import Bench, Trial

LONG = 200
_CLIMBERS = 4
_AFTER_A_BREACH = 100


class Climber:
    def __init__(self, bench: Bench, rng: np.random.Generator) -> None:
        self.bench, self.arena, self.rng = bench, bench.arena, rng
        self._last_unbroken = 0
        self._mutate = self.arena.mutator(rng)

    def finalists(self, budget: int, tried: Iterable[Trial] = ()) -> list[Trial]:
        """Where the climbs ended and began, with the best first."""
        bench, arena, end = self.bench, self.arena, self.bench.spent + budget
        # Any built-in player may be the one that escapes, so none is passed over.
        share = budget if arena.lower else budget // 3
        openings = [*tried, *self.survey(arena.plain_openings(self.rng), share)]
        if arena.lower and bench.breach:
            return self._leaders(openings)
        mixed = iter(lambda: arena.mixed_opening(self.rng), None)
        openings += self.survey(mixed, min(budget // 3, end - bench.spent))
        if not openings:
            openings = self.survey(mixed, (end - bench.spent) // 2)
        starts = climbers = self._leaders(openings)
        retired: list[Trial] = []
        # Each stage drops the worse half of the climbers.
        for stages_left in range(len(climbers).bit_length(), 0, -1):
            share = (end - bench.spent) // (stages_left * len(climbers))
            ended = ranked(self.climb(trial, share) for trial in climbers)
            kept = len(ended) // 2
            climbers, retired = ended[:kept], ended[kept:] + retired
        return retired + [start for start in starts if start not in retired]

    def survey(self, candidates: Iterable[Candidate], budget: int) -> list[Trial]:
        """The best legal ones among as many as the budget allows, and at least one."""
        end = self.bench.spent + budget
        leaders: list[Trial] = []
        for candidate in candidates:
            trial = self.bench.measure(candidate)
            if trial and self.bench.legal(trial):
                leaders = self._leaders([*leaders, trial])
                if trial is leaders[0] or trial.verdicts[0].status == "violated":
                    self.bench.scan(trial)
            if not self._goes_on(candidate, end):
                break
        return leaders

    def climb(self, best: Trial, budget: int) -> Trial:
        bench, end = self.bench, self.bench.spent + budget
        while self._goes_on(best.candidate, end):
            trial = bench.measure(self._mutate(best))
            if trial and self.arena.is_lucky(trial.candidate):
                # Both were chosen before these coins, and sharing them makes the duel fair.
                best = bench.measure(best.candidate, trial.seed) or trial
            # A tie goes to the newcomer, so as to cross plateaus.
            if not trial or trial.rank < best.rank or not bench.legal(trial):
                continue
            if trial.rank[0] > best.rank[0] or trial.verdicts[0].status != best.verdicts[0].status:
                bench.scan(trial)
            best = trial
        return best

    def _leaders(self, trials: Iterable[Trial]) -> list[Trial]:
        firsts: dict[Hashable, Trial] = {}
        for trial in ranked(trials):
            firsts.setdefault(self.arena.sort_of(trial.candidate), trial)
        return list(firsts.values())[:_CLIMBERS]

    def _goes_on(self, candidate: Candidate, end: int) -> bool:
        """Once the bound is broken, only short scripts are cheap enough to go on improving."""
        bench = self.bench
        if bench.breach is None or bench.unbounded:
            self._last_unbroken = bench.spent
        elif self.arena.lower:
            return False
        settled = len(candidate) > LONG and bench.spent > self._last_unbroken + _AFTER_A_BREACH
        return bench.spent + bench.cost <= end and not settled


def ranked(trials: Iterable[Trial]) -> list[Trial]:
    return sorted(trials, key=lambda trial: trial.rank, reverse=True)
