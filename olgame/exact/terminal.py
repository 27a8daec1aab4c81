"""Prints a solved game."""

import math
from collections.abc import Iterator

import numpy as np
from rich.console import Console

from ..cli.output import printable, table
from .figures import CONFIDENCE, Figure, Horizon
from .scenarios import SolvedScenario
from .solution import Solution, plain

MOST_ROWS = 30
TREE_DEPTH = 4
_HEADERS = ["n", "classical", "Rad_n", "V_n", "V_n, no randomising"]


def show(solved: SolvedScenario, console: Console) -> None:
    solution, kind = solved.solution, solved.game
    title = f"{solved.name}: the {kind} game, for up to {solution.rounds:,} rounds"
    console.print(printable(title), style="bold")
    console.print()
    rows = _rows(solution)
    console.print(table(_HEADERS, map(_cells, rows), numeric=["n"]))
    console.print()
    for line in _key(solution, rows, kind):
        console.print(line, style="dim")
    for heading, lines in (
        ("Dimensions", _dimensions(solution)),
        ("At every horizon listed", (": ".join(link) for link in solution.chain_at(rows))),
        (f"A tree that attains Rad_{solution.rounds}", _tree(solution)),
        ("The dual game", _dual(solved)),
        ("How the last brackets were found", _methods(rows[-1])),
        ("Your tree", _own_tree(solution)),
        ("Notes", solution.notes),
    ):
        if text := [f" {printable(line)}" for line in lines]:
            console.print(f"\n{heading}", style="bold")
            console.print("\n".join(text))


def _rows(solution: Solution) -> list[Horizon]:
    listed = solution.listed_rounds
    if len(listed) > MOST_ROWS:
        spaced = np.geomspace(1, solution.solved_rounds, MOST_ROWS // 2).round().astype(int)
        listed = sorted({*spaced.tolist(), *(n for n in listed if n > solution.solved_rounds)})
    return [solution.at(rounds) for rounds in listed]


def _cells(row: Horizon) -> list[object]:
    averages = row.classical_rademacher, row.sequential_rademacher
    return [f"{row.rounds:,}", *averages, row.value, row.value_without_randomising]


def _key(solution: Solution, rows: list[Horizon], kind: str) -> Iterator[str]:
    functions = "the loss class" if kind in ("matrix", "experts") else "the class"
    yield (
        "V_n is the regret when both sides play their best. Rad_n is the sequential Rademacher "
        f"average of {functions}, on its worst tree; the classical one is on its worst sample."
    )
    if kind == "finite-class":
        yield "For a class V_n = Rad_n, as the best prediction leaves both labels equally bad."
    kinds = {figure.kind for row in rows for figure in row.figures.values()}
    if "estimate" in kinds:
        yield f"≈ is Monte Carlo on the best sample found, with its {CONFIDENCE:.1%} interval."
    if "bracket" in kinds:
        yield f"[a, b] is a bracket: b is certain, and a has at least {CONFIDENCE:.1%} confidence."
    if len(rows) < len(solution.listed_rounds):
        yield "--json gives the horizons in between."


def _dimensions(solution: Solution) -> Iterator[str]:
    for name, dimension in ("Littlestone", solution.littlestone), ("VC", solution.vc):
        if dimension is not None:
            yield f"{name} {'infinite' if dimension == math.inf else dimension}"


def _tree(solution: Solution) -> Iterator[str]:
    top = solution.tree_top(TREE_DEPTH)
    for level in range(TREE_DEPTH):
        nodes = {path: x for path, x in top.items() if len(path) == level}
        shown = (f"{path and path + ' → '}{_short(x)}" for path, x in nodes.items())
        if nodes:
            yield f"round {level + 1}:  {'   '.join(shown)}"
    if top:
        yield "Each entry is the input or column to show after those signs."


def _short(x: object) -> str:
    return f"({','.join(f'{loss:g}' for loss in x)})" if isinstance(x, tuple) else f"{plain(x):g}"


def _dual(solved: SolvedScenario) -> Iterator[str]:
    if dual := solved.dual():
        yield (
            f"The adversary's optimal distribution, on {len(dual['distribution']):,} sequences, "
            f"has objective {dual['objective']:.10g}. --json lists it."
        )
    if solved.own_dual_objective is not None:
        yield f"Your distribution has objective {solved.own_dual_objective:.10g}."


def _methods(row: Horizon) -> Iterator[str]:
    for header, figure in zip(_HEADERS, _cells(row), strict=True):
        if isinstance(figure, Figure) and figure.kind == "bracket":
            yield f"{header}. {figure.method[0].upper()}{figure.method[1:]}."


def _own_tree(solution: Solution) -> Iterator[str]:
    if (own := solution.own_tree) and own.exact:
        yield f"Its average over every path is {own}."
    elif own:
        yield f"Its average is at least {own.lower:.6g}, with {own.confidence:.1%} confidence."
