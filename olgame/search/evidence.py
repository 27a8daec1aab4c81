"""Decides whether a candidate breaks a bound, in a way that `olgame run` will repeat."""

import itertools

import attrs

from ..base.errors import NotApplicable
from ..hindsight.betting import UnsoundBet
from .arena import Candidate
from .betting import bet
from .trials import Bench, Trial

_BATCH = 50
# The betting tests of one search share the chance of a false alarm, and there are no more of them.
_MOST_TESTS = 1_000


def replayed(bench: Bench, candidate: Candidate, seed: int | None = None) -> Trial | None:
    """A trial that breaks the bound in its last round, if one match can."""
    trial = bench.measure(candidate, seed)
    if not trial or not bench.legal(trial):
        return None
    verdict = trial.match.check(trial.bound)
    if verdict.violated_at is None:
        return None
    if verdict.violated_at < trial.match.rounds:
        # The last round is the one prefix that every later check is sure to look at.
        if cut := replayed(bench, candidate[: verdict.violated_at], trial.seed):
            return cut
        # A bound that reads its claimant's state is another bound in a shorter match.
        if (verdict := trial.match.check(trial.bound, ())).violated_at is None:
            return None
    luck = ", in a match of chance. A claim about the mean needs in_expectation"
    return attrs.evolve(trial, reason=f"{verdict.reason}{luck * bench.arena.is_lucky(candidate)}")


def bet_on(bench: Bench, candidate: Candidate, most_runs: int = 2_000) -> Trial | None:
    """The same for a bound that takes many."""
    seed, bench.bets = bench.fresh_seed(), bench.bets + 1
    if bench.bets > _MOST_TESTS:
        return None

    def run(repeat: int) -> Trial:
        trial = bench.run(candidate, seed, repeat)
        if repeat % _BATCH == 0 and not bench.legal(trial):
            raise NotApplicable
        return trial

    try:
        trial, refuted = bet(map(run, itertools.count()), _BATCH, _MOST_TESTS, most_runs)
    except NotApplicable:
        return None
    except UnsoundBet as why:
        bench.unsound = str(why)
        return None
    return None if refuted is None else trial
