"""Plays a candidate, and measures how near it comes to breaking one bound."""

import collections
import contextlib
import functools
import math
from collections.abc import Callable, Iterator

import attrs
import numpy as np

from ..base.errors import InputError, NotApplicable, StrategyError
from ..engine.match import Match
from ..hindsight.verdicts import Verdict
from ..protocol.bounds import Bound
from .arena import Arena, Candidate

BUDGET = 2_000
# Below this share of the match's totals, a ratio would measure rounding error.
_SMALLEST_DIVISOR = 1e-6
_ROUNDS_TRACED_IN_FULL = 256


@attrs.frozen(eq=False)
class Trial:
    """A candidate's first match, and the figures of its last round over all the repeats."""

    candidate: Candidate
    seed: int
    match: Match
    bound: Bound
    verdicts: list[Verdict]
    unbounded: bool = False
    reason: str | None = None
    """Why it is a counterexample, once that is confirmed."""

    @property
    def figures(self) -> list[float]:
        """Where the comparator is an interval, only the larger regret can refute a lower bound."""
        lower = self.bound.kind == "lower"
        ends = ((v.observed, v.observed_at_most if lower else None) for v in self.verdicts)
        return [max(end for end in pair if end is not None) for pair in ends]

    @functools.cached_property
    def _sides(self) -> tuple[float, float]:
        """Their means over the runs, or those of the run at the bound's probability."""
        figures = self.figures
        values = [math.inf if v.value is None or self.unbounded else v.value for v in self.verdicts]
        if self.bound.probability is None:
            return float(np.mean(figures)), float(np.mean(values))
        kept_first = np.argsort(self._sign * np.subtract(figures, np.nan_to_num(values, posinf=0)))
        run = kept_first[math.ceil(self.bound.probability * len(figures)) - 1]
        return figures[run], values[run]

    @property
    def observed(self) -> float:
        return self._sides[0]

    @property
    def value(self) -> float:
        return self._sides[1]

    @property
    def excess(self) -> float:
        """How far it is past the bound."""
        return self._sign * (self.observed - self.value)

    @property
    def ratio(self) -> float | None:
        divides = self.value > _SMALLEST_DIVISOR * self._scale
        return self.observed / self.value if divides else None

    @functools.cached_property
    def rank(self) -> tuple[float, float]:
        """Higher is nearer, and above 1 is past the bound. The figure itself breaks ties."""
        if self.ratio is None:
            nearness = self.excess / self._scale
            nearness += nearness > _SMALLEST_DIVISOR
        else:
            nearness = self.ratio if self._sign > 0 else 2 - self.ratio
        return round(nearness, 6), self._sign * float(f"{self.observed:.7g}")

    @property
    def _sign(self) -> int:
        return -1 if self.bound.kind == "lower" else 1

    @property
    def _scale(self) -> float:
        return (
            self.match.game.most_regret_a_round()
            or max(abs(self.match.loss), abs(self.observed))
            or 1.0
        )


class Bench:
    """Counts the matches played, and keeps the plainest candidate seen to break the bound."""

    def __init__(
        self,
        arena: Arena,
        bound: Bound | str,
        budget: int,
        compiled: bool | None,
        progress: Callable[[int], None],
    ) -> None:
        self.arena, self.compiled = arena, compiled
        # A small budget must still reach every built-in player.
        share = min(budget / BUDGET, 1.0) if arena.lower else 1.0
        self.repeats = max(int(8 * share), 1)
        self.fresh_repeats = max(int(50 * share), 10), max(int(400 * share), 40)
        """To choose among the finalists, and to measure the chosen one."""
        self._given, self._progress, self._last_seed = bound, progress, arena.seed
        self.bound = arena.declared[bound] if isinstance(bound, str) else bound
        self.cost = self.repeats if self.bound.needs_repeats else 1
        """The matches of one trial."""
        self.spent = self.bets = 0
        self.breach: Trial | None = None
        """Its candidate is cut to the first violation."""
        self.nearest: Trial | None = None
        """Of the players' single matches. A climb lets go of one that was only lucky."""
        self.obstacles = collections.Counter[str]()
        """Why candidates were thrown out, and how often."""
        self.faults: list[str] = []
        self.doubt: str | None = None
        """Why a player may have escaped, though none was seen to."""
        self.unsound: str | None = None
        """Why some runs could not be bet on."""
        self.notes = arena.notes()
        self.unbounded = False
        """Whether to rank candidates by the observed figure alone."""

    @contextlib.contextmanager
    def lasting(self, rounds: int) -> Iterator[None]:
        """Another horizon for a while. What breaks the bound there says nothing of this one."""
        self.arena.refuse_if_too_long(rounds)
        kept = self.arena.horizon, self.breach
        self.arena.horizon, self.breach = rounds, None
        try:
            yield
        finally:
            self.arena.horizon, self.breach = kept

    def fresh_seed(self) -> int:
        """One that no candidate has been chosen on."""
        self._last_seed += 1
        return self._last_seed

    def measure(
        self, candidate: Candidate, seed: int | None = None, repeats: int | None = None
    ) -> Trial | None:
        """None unless the bound applies in every run, as leaving some out would bias a mean."""
        if seed is None:
            # A player that was fitted to the adversary's coins would escape any bound.
            seed = self.fresh_seed() if self.arena.lower else self.arena.seed
        try:
            first = self.run(candidate, seed, 0)
            later = range(1, (repeats or self.repeats) * first.bound.needs_repeats)
            verdicts = [self.run(candidate, seed, repeat).verdicts[0] for repeat in later]
        except NotApplicable:
            return None
        return attrs.evolve(first, verdicts=first.verdicts + verdicts) if later else first

    def run(self, candidate: Candidate, seed: int, repeat: int) -> Trial:
        """Raises NotApplicable unless the bound can be judged at the last round."""
        self.spent += 1
        self._progress(self.spent)
        try:
            match = self.arena.play(candidate, self.compiled, seed, repeat)
        except (InputError, StrategyError) as error:
            if not self.arena.lower:
                raise
            # Not every player can meet the adversary, as when a game is too large for minimax.
            if isinstance(error, StrategyError):
                self.faults.append(f"against {candidate.player!r:.200} with seed {seed}: {error}")
            raise NotApplicable from None
        given = self._given
        bound = self.arena.claims(match).get(given) if isinstance(given, str) else given
        if bound is None:
            raise NotApplicable
        # Scripts are also climbed at shorter lengths. A player's early rounds have only this look.
        scans = self.arena.lower and not bound.needs_repeats
        verdict = match.check(bound, None if scans else ())
        trial = Trial(candidate, seed, match, bound, [verdict], self.unbounded)
        if scans:
            self._keep_any_breach(trial, verdict)
            self.doubt = verdict.reason if verdict.status == "inconclusive" else self.doubt
        if verdict.observed is None:
            self.obstacles[str(verdict.reason)] += 1
            raise NotApplicable
        if scans:
            self.nearest = max(self.nearest or trial, trial, key=lambda each: each.rank)
        return trial

    def scan(self, trial: Trial, *, in_full: bool = False) -> Verdict:
        """Look for a violation at the earlier prefixes too. `in_full` also traces each."""
        if not in_full and (self.arena.lower or trial.bound.needs_repeats):
            return trial.verdicts[0]  # It has had that look, or one match could show nothing.
        rounds = trial.match.rounds
        every = range(1, rounds) if in_full and rounds <= _ROUNDS_TRACED_IN_FULL else None
        verdict = trial.match.check(trial.bound, every)
        self._keep_any_breach(trial, verdict)
        return verdict

    def _keep_any_breach(self, trial: Trial, verdict: Verdict) -> None:
        if verdict.violated_at is not None:
            cut = attrs.evolve(trial, candidate=trial.candidate[: verdict.violated_at])
            self.breach = min(cut, self.breach or cut, key=lambda each: each.candidate.intricacy)

    def legal(self, trial: Trial) -> bool:
        """Whether the candidate kept the game's promises, which may need a solver."""
        prefix = trial.match.prefix()
        broken = [] if self.arena.lower else prefix.game.broken_promises(prefix)
        self.obstacles.update(broken)
        return not broken
