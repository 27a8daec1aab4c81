"""The page of `olgame value`."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ..exact import figures
from ..runs.records import known_fields
from ..runs.results import Run
from .blocks import Block, Cell, Chart, Page, Remarks, Section, Table, counted, overall
from .capture import spread
from .lines import Line, line_chart
from .style import COLOURS, GREY, INK, add_legend, sheet, short

_NAMES = {
    "value": "minimax regret Vₙ",
    "value_without_randomising": "Vₙ without randomising",
    "sequential_rademacher": "sequential Rademacher Radₙ",
    "classical_rademacher": "classical Rademacher",
}
_TREE_LEVELS, _TABLE_ROWS = 5, 60

Document = Mapping[str, Any]


def page(run: Run) -> Page:
    solved = run.as_dict()
    chain = [
        [link["statement"].replace("_n", "ₙ"), Cell.of(link["status"])] for link in solved["chain"]
    ]
    sections = [
        Section("Value", "", [_final_table(solved)]),
        Section("Growth", "", [_value_chart(solved), _rademacher_chart(solved)]),
        Section("The optimal tree", "", [tree_chart(solved)] if solved["tree"] else []),
        Section("Inequalities", "", [Table(["at every listed horizon", "verdict"], chain)]),
        Section("By horizon", "", [_horizons_table(solved["horizons"])]),
        Section("Notes", "", _notes(solved)),
    ]
    summary = f"The {solved['game']} game for {counted(solved['rounds'], 'round')}"
    return Page(
        summary, overall([link["status"] for link in solved["chain"]], "inequality"), sections
    )


def _text(figure: Document) -> str:
    fraction = figure["fraction"] and Fraction(figure["fraction"])
    return str(figures.Figure(**known_fields(figures.Figure, {**figure, "fraction": fraction})))


def _final_table(solved: Document) -> Table:
    known = {name: solved["details"][key] for key, name in _NAMES.items()}
    if solved["own_tree"]:
        known["the average on your own tree"] = solved["own_tree"]
    rows: list[list[Cell | str]] = []
    for name, figure in known.items():
        sure = f", with {figure['confidence']:.1%} confidence" * (figure["confidence"] < 1)
        rows.append([name, Cell(figure["kind"] + sure, aside=figure["method"]), _text(figure)])
    littlestone = "∞" if solved["littlestone_is_infinite"] else solved["littlestone"]
    dual = solved.get("dual")
    plain = {
        "Littlestone dimension": littlestone,
        "VC dimension": solved["vc"],
        "dual objective of the optimal distribution": dual and f"{dual['objective']:.10g}",
        "dual objective of your own distribution": solved.get("own_dual_objective"),
    }
    rows += [[name, "", str(value)] for name, value in plain.items() if value is not None]
    return Table([f"n = {solved['rounds']:,}", "how it is known", "figure"], rows, words=2)


def _horizons_table(horizons: Sequence[Document]) -> Table:
    count = len(horizons)
    kept = np.union1d(spread(count, _TABLE_ROWS, np.geomspace), np.arange(count)[-5:])
    rows = [
        [f"{horizons[at]['rounds']:,}", *(_text(horizons[at]["details"][key]) for key in _NAMES)]
        for at in (range(count) if count <= _TABLE_ROWS else kept)
    ]
    rest = f"summary.json has all {count:,} horizons." * (len(rows) < count)
    return Table(["n", *_NAMES.values()], rows, rest, words=0)


def _line(solved: Document, key: str) -> Line:
    known = [horizon["details"][key] for horizon in solved["horizons"]]
    lower, upper = ([figure[end] for figure in known] for end in ("lower", "upper"))
    exact = all(figure["kind"] == "exact" for figure in known)
    rounds = [horizon["rounds"] for horizon in solved["horizons"]]
    owner = list(_NAMES).index(key)
    return Line(_NAMES[key], rounds, lower, owner=owner, doubt=None if exact else (lower, upper))


def _chart(title: str, said: str, lines: Sequence[Line], quantity: str) -> Chart:
    if any(line.doubt for line in lines):
        said += " Where a figure is not exact, its line is the lower end of a hatched interval."
    return line_chart(title, said, lines, ("horizon n", quantity))


def _value_chart(solved: Document) -> Chart:
    average = _line(solved, "sequential_rademacher")
    most = np.array(average.doubt[1] if average.doubt else average.y)
    limit = Line(f"2·Radₙ{', at most' * bool(average.doubt)}", average.x, 2 * most, "guarantee")
    said = (
        "Vₙ is the regret of the best player against the worst adversary, and never exceeds twice"
        " the sequential Rademacher average. A player who may not randomise has no such promise."
    )
    lines = [_line(solved, "value"), _line(solved, "value_without_randomising"), limit]
    return _chart("Minimax regret at every horizon", said, lines, "regret")


def _rademacher_chart(solved: Document) -> Chart:
    ends = [_text(solved["details"][f"{sort}_rademacher"]) for sort in ("sequential", "classical")]
    said = (
        "The sequential average lets each input depend on the signs before it, and the classical"
        f" one does not, so the gap is what adapting is worth: {ends[0]} against {ends[1]} at"
        f" n = {solved['rounds']:,}."
    )
    lines = [_line(solved, f"{sort}_rademacher") for sort in ("sequential", "classical")]
    return _chart(
        "Sequential beside classical Rademacher growth", said, lines, "Rademacher average"
    )


def tree_chart(solved: Document) -> Chart:
    labels = {node["signs"]: short(_input(node["input"]), 24) for node in solved["tree"]}
    deepest = min(max(map(len, labels)) + 1, _TREE_LEVELS)
    # The last level that is drawn has to fit across the figure.
    levels = next(
        level
        for level in range(deepest, 0, -1)
        if all(
            (len(text) + 2) * 2 ** len(path) <= 116
            for path, text in labels.items()
            if len(path) < level
        )
    )
    labels = {path: text for path, text in labels.items() if len(path) < levels}
    nodes = {"thresholds": "the point", "experts": "the experts' losses"}
    title = f"A tree that attains Radₙ for n = {solved['rounds']:,}"
    said = (
        f"Each node is {nodes.get(solved['game'], 'the column, counted from 0,')} that the"
        " adversary shows after the signs on the path to it: left for ε = −1 and right for ε = +1."
    )
    if levels < solved["rounds"]:
        said += f" These are the first {counted(levels, 'level')} of {solved['rounds']:,}."
    return Chart(title, said, lambda: _draw_tree(title, labels, levels))


def _input(value: Any) -> str:
    if isinstance(value, list):
        return f"({', '.join(map(_input, value))})"
    exact = Fraction(value)
    return (str(exact) if exact.denominator <= 1024 else f"{value:.3g}").replace("-", "−")


def _draw_tree(title: str, labels: Mapping[str, str], levels: int) -> Figure:
    def place(path: str) -> tuple[float, int]:
        turns = (0.5 ** (t + 1) * (1 if sign == "+" else -1) for t, sign in enumerate(path))
        return sum(turns), len(path) + 1

    edges: dict[str, Any] = {"-": {"color": COLOURS[1], "ls": "--"}, "+": {"color": COLOURS[0]}}
    figure = sheet(title, 1.0 + 0.7 * levels)
    axes = figure.subplots()
    box = {"boxstyle": "round,pad=0.35", "facecolor": "white", "edgecolor": GREY}
    for path, text in labels.items():
        if path:
            axes.plot(*np.transpose([place(path[:-1]), place(path)]), lw=1.8, **edges[path[-1]])
        size = 9 if len(path) == 4 or len(text) > 8 else 12
        axes.text(*place(path), text, ha="center", va="center", size=size, color=INK, bbox=box)
    axes.set(xlim=(-1.02, 1.02), ylim=(levels + 0.4, 0.6), ylabel="round", xticks=[])
    axes.set_yticks(range(1, levels + 1))
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    keys = (("-", "ε = −1"), ("+", "ε = +1"))
    add_legend(figure, [(Line2D([], [], lw=1.8, **edges[sign]), name) for sign, name in keys])
    return figure


def _notes(solved: Document) -> list[Block]:
    unsolved = ["The game is not solved at this horizon, so no optimal tree is known."]
    notes = [*solved["notes"], *unsolved * (not solved["tree"])]
    return [Remarks(notes)] if notes else []
