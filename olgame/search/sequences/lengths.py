"""Carries what was found at one length of script to another."""

import itertools
from typing import TYPE_CHECKING, cast

import attrs

from ..climbing import LONG, Climber
from ..trials import Trial
from .patterns import stretches
from .scripts import Script

if TYPE_CHECKING:
    from .arena import Sequences

_LENGTHS = [1, *(round(1.6**power) for power in range(1, 20))]
_REHEARSAL = 4  # A long search is first rehearsed on a quarter of the rounds.
_SHARE_OF_SHORTER_SEQUENCES = 0.25


def at_every_length(
    climber: Climber, budget: int, leads: list[Script]
) -> tuple[list[Trial], list[Trial]]:
    """The finalists at the horizon, and the best for some shorter lengths, from the shortest up."""
    bench, end = climber.bench, climber.bench.spent + budget
    lengths = [n for n in _LENGTHS if n < bench.arena.horizon and bench.bound.every_prefix]
    share = 1 - _SHARE_OF_SHORTER_SEQUENCES * bool(lengths)
    finalists = to_the_horizon(climber, int(budget * share), leads)
    leads, left, shorter = [trial.candidate for trial in finalists[:2]], end - bench.spent, []
    for length in lengths:
        if bench.breach and len(bench.breach.candidate) <= length:
            break
        if best := at_length(climber, length, leads, left // len(lengths)):
            shorter.append(best)
    return finalists, shorter


def to_the_horizon(climber: Climber, budget: int, leads: list[Script]) -> list[Trial]:
    """The finalists of a search that also begins from `leads`, which may have any length."""
    bench, arena = climber.bench, cast("Sequences", climber.arena)
    end = bench.spent + budget
    if arena.horizon > LONG and not leads and budget >= 100 * bench.cost:
        with bench.lasting(arena.horizon // _REHEARSAL):
            leads = leads_of(to_the_horizon(climber, budget // _REHEARSAL, []))
    tried = []
    for place, script in enumerate(map(arena.recorded, arena.start)):
        tried += (legal := climber.survey([script], 0))
        note = f"start[{place}] breaks a promise or a hypothesis, and was left out."
        bench.notes += [note] * (not legal and note not in bench.notes)
    # Every lead is tried in one way before any is tried in another.
    ways = itertools.zip_longest(*(stretches(lead, arena.horizon) for lead in leads))
    tried += climber.survey(filter(None, itertools.chain(*ways)), budget // 3)
    return climber.finalists(end - bench.spent, tried)


def at_length(climber: Climber, length: int, leads: list[Script], budget: int) -> Trial | None:
    end = climber.bench.spent + budget
    if budget < climber.bench.cost:
        return None
    scripts = [*leads, *climber.arena.plain_openings(climber.rng)]
    tried = climber.survey((script[:length] for script in scripts), budget // 3)
    return climber.climb(tried[0], end - climber.bench.spent) if tried else None


def leads_of(finalists: list[Trial]) -> list[Script]:
    """What is worth stretching: the best scripts, and the sequence that the best came to."""
    scripts = [trial.candidate for trial in finalists[:2]]
    played = [best.candidate.as_played(best.match) for best in finalists[:1]]
    return scripts + [attrs.evolve(script, reads=scripts[0].reads) for script in played]
