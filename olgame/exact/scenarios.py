"""Solving the game of a scenario file."""

import contextlib
from fractions import Fraction
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from ..base.blame import blame
from ..base.errors import InputError
from ..minimax.graph import STATE_BUDGET, TooLarge
from ..scenario import Scenario, catalogue
from ..scenario.parameters import at
from .analysis import Tree
from .solution import Solution, plain
from .solving import solve

FORMAT = 1
LISTED_SEQUENCES = 256
_MOST_HORIZONS = 30


@attrs.frozen(kw_only=True)
class ValueSettings:
    """The keys under [value]."""

    max_states: int = STATE_BUDGET
    tree: str | None = None
    distribution: list[dict[str, Any]] | None = None


class _Abridged(Solution):
    """Lists only a few horizons of a solution, as each may take a simulation."""

    def __init__(self, whole: Solution) -> None:
        vars(self).update(vars(whole))

    @property
    def listed_rounds(self) -> list[int]:
        listed = super().listed_rounds
        if len(listed) <= _MOST_HORIZONS:
            return listed
        spaced = np.geomspace(1, self.solved_rounds, _MOST_HORIZONS // 2).round().astype(int)
        return sorted({*spaced.tolist(), *(n for n in listed if n > self.solved_rounds)})


def solved_part(scenario: Scenario) -> Scenario:
    """The scenario without the tables that solving leaves out."""
    left_out = ("players", "adversaries", "sweep", "falsify", "prove", "risk")
    table = {key: value for key, value in scenario.table.items() if key not in left_out}
    return attrs.evolve(scenario, table=table)


def solve_scenario(scenario: Scenario, abridged: bool = False) -> dict[str, Any]:
    """The document that `--json` prints, or one with no more horizons than a reader needs."""
    case = solved_part(scenario).case()
    settings = scenario.section("value", ValueSettings)
    with at(scenario.origin):
        if case.settings.rounds is None:
            raise InputError("`rounds` is missing: give the longest horizon to solve")
        with at("value"):
            tree = None if settings.tree is None else _own_tree(settings.tree, scenario.folder)
            joint = None if settings.distribution is None else _joint(settings.distribution)
        seed, rounds = case.settings.seed, case.settings.rounds
        solution = solve(case.game, rounds, max_states=settings.max_states, tree=tree, seed=seed)
        with at("value.distribution"):
            own = None if joint is None else solution.dual_objective(joint)
    if "sweep" in scenario.table:
        solution.notes.append("[sweep] is left out here. To solve another setting, use --set.")
    return {
        "format": FORMAT,
        "game": case.game.kind,
        "own_dual_objective": own,
        **(_Abridged(solution) if abridged else solution).as_dict(),
        **_dual(solution),
    }


def _dual(solution: Solution) -> dict[str, Any]:
    """The objective of the adversary's optimal distribution, and its list if that is short."""
    objective = dual = None
    with contextlib.suppress(TooLarge):
        objective = solution.optimal_dual_objective(LISTED_SEQUENCES)
        joint = solution.optimal_distribution(LISTED_SEQUENCES)
        listed = [{"moves": plain(moves), "probability": chance} for moves, chance in joint.items()]
        dual = {"objective": plain(objective), "distribution": listed}
    fraction = str(objective) if isinstance(objective, Fraction) else None
    return {"dual_objective": plain(objective), "dual_objective_fraction": fraction, "dual": dual}


def _own_tree(reference: str, folder: Path) -> Tree:
    with at("tree"):
        function = catalogue.load_function(reference, folder)

    def tree(signs: tuple[int, ...]) -> Any:
        with blame(f"The tree {reference}"):
            return function(signs)

    return tree


def _joint(entries: list[dict[str, Any]]) -> dict[tuple[Any, ...], float]:
    def frozen(value: Any) -> Any:
        if not isinstance(value, list | int | float):
            raise InputError(f"distribution: moves are made of numbers, not {value!r}")
        return tuple(map(frozen, value)) if isinstance(value, list) else value

    joint = {}
    for entry in entries:
        if entry.keys() != {"moves", "probability"} or not isinstance(entry["moves"], list):
            raise InputError(
                f"distribution: expected {{ moves = [...], probability = ... }}, not {entry!r}"
            )
        if (moves := frozen(entry["moves"])) in joint:
            raise InputError(f"distribution: the moves {entry['moves']} are listed twice")
        joint[moves] = entry["probability"]
    return joint
