"""Which bounds a search is to attack."""

import collections
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from ..base.arguments import check_instance
from ..base.errors import InputError, suggest
from ..protocol.bounds import Bound, Kind
from ..protocol.game import Game
from ..protocol.options import title
from ..protocol.strategies import Adversary

_HOW_TO_DECLARE = {
    "guarantee": "A player declares its own in a `guarantees(self, game)` method. To see how its"
    " regret grows, give `horizons`.",
    "lower": "An adversary declares its own in a `bounds(self, game, plays)` method. To begin a"
    " search against a player from its sequence, list it in `start`.",
}


class NothingToFalsify(InputError):
    """The strategy declares no bound in this game."""


def as_bound(given: Any) -> Any:
    """A plain function as a bound under its own name, and anything else as it is."""
    if not callable(given):
        return given
    name = getattr(given, "__name__", "")
    return Bound(name if name.isidentifier() else "conjecture", given)


def by_name(claims: Iterable[Bound], kind: Kind) -> dict[str, Bound]:
    """Those of one kind, with a number after any name that is used twice."""
    seen = collections.Counter[str]()
    named = {}
    for claim in (claim for claim in claims if claim.kind == kind):
        seen[claim.name] += 1
        named[claim.name + f" ({seen[claim.name]})" * (seen[claim.name] > 1)] = claim
    return named


def chosen(
    strategy: Any, game: Game, declared: Collection[str], bound: Any, conjectures: Sequence[Bound]
) -> dict[str, Bound | str]:
    """By name. A declared bound stays a name, as each match is asked for its own."""
    kind: Kind = "lower" if isinstance(strategy, Adversary) else "guarantee"
    what = "lower bound" if kind == "lower" else kind
    bound = as_bound(bound)
    if not isinstance(bound, Bound | str | None):
        raise InputError(f"bound must be a Bound, a function of a prefix or a name, not {bound!r}")
    given = [bound] if isinstance(bound, Bound) else []
    targets: dict[str, Bound | str] = {} if given else {name: name for name in declared}
    for claim in (*given, *conjectures):
        check_instance(claim, Bound)
        if (claim := claim.by_default(kind)).kind != kind:
            raise InputError(f"the search is for {what}s, and {claim.name!r} is {claim.kind!r}")
        if targets.setdefault(claim.name, claim) is not claim:
            raise InputError(f"two bounds are named {claim.name!r}")
    if not targets:
        raise NothingToFalsify(
            f"{title(strategy)} declares no {what} in this {game.kind} game."
            f" {_HOW_TO_DECLARE[kind]}"
        )
    if isinstance(bound, str) and bound not in targets:
        raise NothingToFalsify(
            f"{title(strategy)} has no {what} {bound!r}. {suggest(bound, targets)}"
        )
    return {bound: targets[bound]} if isinstance(bound, str) else targets
