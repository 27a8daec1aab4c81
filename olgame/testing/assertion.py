"""The one assertion."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

import attrs

from ..base.arguments import whole_number
from ..base.errors import InputError, NotApplicable, suggest
from ..engine.match import Match
from ..hindsight.betting import UnsoundBet
from ..hindsight.readings import read
from ..hindsight.verdicts import Verdict
from ..protocol.bounds import Bound
from ..protocol.options import title
from ..protocol.prefix import Prefix
from ..protocol.strategies import Player
from ..search.betting import bet
from ..search.targets import as_bound
from ..search.trials import Trial
from .cases import Case
from .failures import Refuted, lost_bet, named, table

_BATCH = 10


def assert_bound(
    player: Player,
    case: Case,
    bound: Bound | str | Callable[[Prefix], float] | None = None,
    *,
    repeats: int = 200,
    compiled: bool | None = False,
    **fields: Any,
) -> None:
    """Play the case, and fail unless the bound applies and holds at every prefix.

    Args:
        bound: A function of a prefix, a `Bound`, or the name of one of the match's own. By
            default, every guarantee of the player and every lower bound of the adversary.
        repeats: The most runs for the betting test of a bound in expectation or with a probability.
        compiled: As in `play`.
        fields: Fields of `Bound` to set, such as limits="mistakes" or in_expectation=True.
    """
    __tracebackhide__ = True
    if not isinstance(case, Case):
        raise InputError(f"expected a Case after the player, not {case!r}")
    whole_number("repeats", repeats)
    if unknown := fields.keys() - attrs.fields_dict(Bound).keys():
        key = min(unknown)
        raise InputError(f"a bound has no field {key!r}. {suggest(key, attrs.fields_dict(Bound))}")

    def played(repeat: int) -> tuple[Match, list[Bound]]:
        match = case.play(player, repeat=repeat, compiled=compiled)
        return match, [attrs.evolve(claim, **fields) for claim in _claims(match, bound)]

    def runs(place: int) -> Iterator[Trial]:
        for repeat in range(repeats):
            match, claims = played(repeat) if repeat else first
            verdict = judged(match, claims[place], case)
            yield Trial(case, case.seed, match, claims[place], [verdict])

    match, claims = first = played(0)
    for place, claim in enumerate(claims):
        if not claim.needs_repeats:
            judged(match, claim, case)
            continue
        try:
            trial, refuted = bet(runs(place), _BATCH)
        except UnsoundBet as why:
            raise InputError(
                f"{named(claim)} cannot be bet on, as {why}. Put whatever is random in"
                " `observed`, and give span=lambda prefix: (least, most)."
            ) from None
        if refuted is not None:
            raise lost_bet(trial, refuted, lambda repeat: played(repeat)[0])


def _claims(match: Match, bound: Any) -> list[Bound]:
    __tracebackhide__ = True
    if isinstance(bound := as_bound(bound), Bound):
        return [bound]
    if bound is None:
        own = [claim for claim in match.claims if claim.kind != "reference"]
        if claims := own or match.claims_of_parts:
            return claims
        raise AssertionError(
            f"There is nothing to check: {title(match.player)} declares no guarantee in this game,"
            " and the adversary no lower bound. Give assert_bound a bound."
        )
    if not isinstance(bound, str):
        raise InputError(f"a bound is a function of a prefix, a Bound or a name, not {bound!r}")
    declared = [*match.claims, *match.claims_of_parts]
    if claims := [claim for claim in declared if claim.name == bound]:
        return claims
    names = {claim.name for claim in declared}
    raise AssertionError(f"This match has no bound {bound!r}. {suggest(bound, names)}")


def judged(match: Match, claim: Bound, case: Case) -> Verdict:
    """The verdict on one run, if it leaves no doubt that the bound applied and was not broken."""
    __tracebackhide__ = True
    if claim.kind == "reference":
        raise InputError(
            f"{claim.name!r} is a reference, which a player may exceed."
            ' To claim it for this player, add kind="guarantee".'
        )
    prefixes = range(1 if claim.every_prefix else match.rounds, match.rounds + 1)
    verdict = match.check(claim, prefixes)
    if verdict.violated_at is not None:
        last = verdict.violated_at
        message = f"{named(verdict)} is violated: {verdict.reason}.\n{table(match, verdict, last)}"
        raise Refuted(message, case, match, last)
    if verdict.status == "not-applicable":
        _unjudged(verdict, f"is not applicable: {verdict.reason}")
    if verdict.status == "inconclusive":
        _unjudged(verdict, f"is inconclusive: {verdict.reason}")
    if skipped := set(prefixes) - set(verdict.trace.rounds.tolist()):
        first = min(skipped)
        try:
            read(claim, match.prefix(first), match._history)
        except NotApplicable as reason:
            _unjudged(
                verdict, f"is not applicable after {first} of the {match.rounds} rounds: {reason}"
            )
        _unjudged(verdict, f"applies after {first} rounds at one reading, and not at another")
    if verdict.value is None and not math.isfinite(verdict.log10 or math.inf):
        _unjudged(verdict, "is infinite, so it says nothing")
    return verdict


def _unjudged(verdict: Verdict, why: str) -> NoReturn:
    __tracebackhide__ = True
    raise AssertionError(f"{named(verdict)} {why}.") from None
