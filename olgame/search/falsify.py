"""The entry point of the search."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import attrs
import numpy as np

from ..base.arguments import check_instance, whole_number
from ..base.errors import InputError, StrategyError
from ..engine.effort import worth_compiling
from ..protocol import generators
from ..protocol.bounds import Bound
from ..protocol.game import Game
from ..protocol.prefix import Prefix
from ..protocol.strategies import Adversary, Player
from .arena import Arena
from .climbing import Climber
from .findings import Finding
from .players.arena import Players
from .rulings import estimated, ruling
from .sequences.arena import Sequences
from .sequences.lengths import at_every_length
from .sequences.rates import MATCHES_TO_LOOK_FURTHER, across, note_if_rising
from .targets import chosen
from .trials import BUDGET, Bench

LEAST_BUDGET = 50
_MOST_DIMENSIONS = 64
_DEARER = 3  # to compile, as the scripted adversary has many tactics


def falsify(
    game: Game,
    player: Player | Adversary,
    rounds: int = 50,
    seed: int = 0,
    *,
    bound: Bound | str | Callable[[Prefix], float] | None = None,
    conjectures: Sequence[Bound] = (),
    horizons: Sequence[int] | None = None,
    start: Sequence[Adversary] = (),
    budget: int = BUDGET,
    compiled: bool | None = None,
    progress: Callable[[str, int], None] | None = None,
) -> list[Finding]:
    """Search for the sequence that comes closest to breaking each of a player's guarantees.

    Given an adversary, search for the player that comes closest to escaping its lower bounds.

    Args:
        bound: What to try in their place: a `Bound`, a function of a prefix that limits regret,
            or the name of one of them.
        conjectures: What to try beside them.
        horizons: In place of `rounds`, to see how the worst case grows. It needs no bound.
        start: Adversaries whose sequences the search begins from.
        budget: How many matches to search with, for each bound and horizon. Shrinking takes more,
            and so do further dimensions where the game leaves `dim` open.
        compiled: As in `play`, but by default a small search is interpreted.
        progress: Called with the bound's name and the number of matches played for it.
    """
    check_instance(game, Game)
    rounds, seed = whole_number("rounds", rounds), whole_number("seed", seed, 0)
    whole_number("budget", budget, LEAST_BUDGET)
    lists = {
        "horizons": () if horizons is None else horizons,
        "start": start,
        "conjectures": conjectures,
    }
    for name, given in lists.items():
        if not isinstance(given, list | tuple | range | np.ndarray):
            raise InputError(f"{name} must be a list, not {given!r}")
    if generators.is_generator(player):
        player = generators.adversary(player)
    lengths = sorted({whole_number("horizons", n) for n in lists["horizons"]})
    if isinstance(player, Adversary):
        if horizons is not None or len(start) or compiled:
            raise InputError("`horizons`, `start` and `compiled` are for searches against a player")
        arena: Players | Sequences = Players(game, player, rounds, seed)
    else:
        check_instance(player, Player)
        if horizons is not None and len(lengths) < 2:
            raise InputError(
                "a rate needs at least two different `horizons`, such as [100, 400, 1600]"
            )
        arena = Sequences(game, player, max(lengths, default=rounds), seed, start)
    report = progress or (lambda name, spent: None)
    measured = lengths and not (arena.declared or bound or len(conjectures))
    targets = {} if measured else chosen(player, arena.game, arena.declared, bound, conjectures)

    def search_in(
        arena: Arena, budget: int, name: str, target: Bound | str, bounded: bool
    ) -> Finding:
        bench = Bench(arena, target, budget, compiled, functools.partial(report, name))
        climber = Climber(bench, np.random.default_rng(seed))
        figures = (
            across(lengths, climber, budget, bounded) if lengths else _search(name, climber, budget)
        )
        notes = bench.notes + [
            f"{len(bench.faults):,} of the matches failed and were left out, the first {fault}"
            for fault in bench.faults[:1]
        ]
        figures = {"bound": bench.bound} | figures
        return Finding(name=name, matches_played=bench.spent, notes=notes, **figures)

    if isinstance(arena, Players):
        return [search_in(arena, budget, *target, True) for target in targets.items()]
    matches = budget * max(len(targets), 1)
    if compiled is None and not worth_compiling(arena.pairing, matches, _DEARER):
        compiled = False

    def search(name: str, target: Bound | str, bounded: bool = True) -> Finding:
        found, notes = [search_in(arena, budget, name, target, bounded)], []
        for dim in _further_dimensions(game, arena):
            if found[-1].status == "violated":
                break
            try:
                wider = Sequences(
                    game.with_defaults(dim=dim), arena.player, arena.horizon, seed, start
                )
                found += [search_in(wider, max(budget // 4, LEAST_BUDGET), name, target, bounded)]
            except (InputError, StrategyError) as error:
                notes += [f"The search in {dim} dimensions stopped: {str(error).splitlines()[0]}"]
                break
        best, spent = max(found, key=_nearness), sum(each.matches_played for each in found)
        if best is not found[0] and best.match is not None:
            wide: Any = best.match.game
            notes += [f"The game leaves `dim` open, and {name} came nearest in {wide.dim}."]
        return attrs.evolve(best, matches_played=spent, notes=best.notes + notes)

    findings = [search(*target) for target in targets.items()]
    if lengths and bound is None and not any(finding.by_horizon for finding in findings):
        draws = arena.first.player.plays == "draw"
        no_limit = Bound("regret", lambda _: math.inf, every_prefix=False, in_expectation=draws)
        findings.append(search("regret", no_limit, bounded=False))
    return findings


def _search(name: str, climber: Climber, budget: int) -> dict[str, Any]:
    """A finding's figures at the arena's horizon."""
    bench = climber.bench
    if bench.arena.lower:
        finalists = climber.finalists(budget)
        return ruling(climber, estimated([*filter(None, [bench.nearest]), *finalists], bench), [])
    finalists, shorter = at_every_length(climber, budget - MATCHES_TO_LOOK_FURTHER, [])
    figures = ruling(climber, estimated(finalists, bench), shorter)
    if figures["status"] == "not-refuted" and not bench.bound.needs_repeats:
        note_if_rising(name, finalists[0], bench)
    return figures


def _further_dimensions(game: Game, arena: Arena) -> list[int]:
    """Where `dim` is open. A worst case may need a new direction in every round."""
    if getattr(game, "dim", 0) is not None:
        return []
    widest = min(arena.horizon, _MOST_DIMENSIONS)
    return sorted(dim for dim in {min(8, widest), widest} if dim > (arena.game.dim or widest))


def _nearness(found: Finding) -> tuple[bool, bool, float]:
    figure = found.observed if found.ratio is None else found.ratio
    # Rounding alone is no reason to prefer more dimensions.
    return found.status == "violated", figure is not None, float(f"{figure or 0:.6g}")
