"""Turns the trials that came nearest into a finding's figures."""

import math
import statistics
from collections.abc import Iterable, Sequence
from typing import Any

from .climbing import Climber, ranked
from .evidence import bet_on, replayed
from .findings import Counterexample
from .shrinking import Shrinker
from .trials import Bench, Trial

_ROUNDS_TRACED = 100


def estimated(finalists: list[Trial], bench: Bench) -> list[Trial]:
    """The climb flatters those that suit its few runs, so choose and measure on fresh ones."""
    sure = [trial for trial in finalists if not trial.bound.needs_repeats]
    means = [trial for trial in finalists if trial.bound.needs_repeats]
    if not means or bench.breach:
        return sure
    for repeats in bench.fresh_repeats:
        seed = bench.fresh_seed()
        again = filter(None, [bench.measure(trial.candidate, seed, repeats) for trial in means])
        means = sorted(filter(bench.legal, again), key=lambda trial: trial.rank)[-1:]
    return ranked(sure + means)


def ruling(climber: Climber, finalists: list[Trial], shorter: Sequence[Trial]) -> dict[str, Any]:
    """`finalists` have been `estimated`. `shorter` ones, which stop early, may only refute."""
    bench = climber.bench
    for trial in shorter:
        if not trial.bound.needs_repeats:
            bench.scan(trial, in_full=True)
    figures = _figures(finalists[0], bench) if finalists else inapplicable(bench)
    suspects = [t for t in (*shorter, *finalists) if t.bound.needs_repeats and t.excess > 0]
    violation = confirmed(climber, suspects, finalists[:1])
    if not violation and figures["status"] == "not-refuted" and finalists[0] in suspects:
        figures |= _unproven(finalists[0], bench.unsound)
    return figures | violation | {"rounds": bench.arena.horizon}


def inapplicable(bench: Bench) -> dict[str, Any]:
    [(reason, _)] = bench.obstacles.most_common(1) or [("it was no longer declared", 0)]
    tried = "with every player" if bench.arena.lower else "on every sequence"
    return {"status": "not-applicable", "reason": f"{tried} tried, {reason.rstrip('.')}"}


def confirmed(
    climber: Climber, suspects: Iterable[Trial] = (), uncut: Iterable[Trial] = ()
) -> dict[str, Any]:
    """The first suspect that the bets refute, or else the bench's breach, made plain."""
    bench = climber.bench
    found = next(filter(None, (bet_on(bench, trial.candidate) for trial in suspects)), None)
    if bench.breach and not found:
        again = (replayed(bench, t.candidate, t.seed) for t in (bench.breach, *uncut))
        found = next(filter(None, again), None)
    if found is None:
        reason = "a match broke it once, but not when it was played again"
        return {"status": "inconclusive", "reason": reason} if bench.breach else {}
    bench.arena.simplify(shrinker := Shrinker(climber, found))
    trial = shrinker.found
    rounds = trial.match.rounds
    traced = {*range(1, rounds, rounds // _ROUNDS_TRACED + 1), *range(1, rounds)[-_ROUNDS_TRACED:]}
    counterexample = Counterexample(
        rounds=rounds,
        observed=trial.observed,
        value=trial.value,
        repeats=len(trial.verdicts),
        seed=trial.seed,
        match=trial.match,
        verdict=trial.match.check(trial.bound, traced),
        **bench.arena.written(trial.candidate),
    )
    figures = {"status": "violated", "reason": trial.reason, "counterexample": counterexample}
    return figures | {"bound": trial.bound}


def _figures(best: Trial, bench: Bench) -> dict[str, Any]:
    verdict = bench.scan(best, in_full=True)
    figures: dict[str, Any] = {"status": "not-refuted", "match": best.match, "verdict": verdict}
    figures |= {"ratio": best.ratio, "observed": best.observed, "value": best.value}
    if verdict.status == "inconclusive" or bench.doubt:
        figures |= {"status": "inconclusive", "reason": bench.doubt or verdict.reason}
    if best.bound.in_expectation and best.ratio is not None:
        error = statistics.stdev(best.figures) / math.sqrt(len(best.verdicts))
        figures["standard_error"] = error / best.value
    if bench.arena.lower:
        figures["player"] = best.candidate.player
    return figures | {"bound": best.bound}


def _unproven(best: Trial, unsound: str | None) -> dict[str, Any]:
    what = "mean" if best.bound.in_expectation else "quantile"
    past = f"the {what} is {'below' if best.bound.kind == 'lower' else 'above'} the bound"
    if unsound:
        return {"status": "inconclusive", "reason": f"{past}, but cannot be bet on, as {unsound}"}
    return {"reason": f"{past}, but the betting test does not refute it"}
