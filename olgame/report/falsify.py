"""The result of `olgame falsify`."""

import string
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ..base.arrays import Floats
from ..runs.results import Run
from .blocks import (
    Answer,
    Block,
    Cell,
    Chart,
    Figures,
    Page,
    Replay,
    Section,
    Table,
    overall,
    remarks,
)
from .curves import KINDS, Line, line_chart
from .marks import Axis, Grid, Panel
from .standing import is_equal
from .symbols import formula
from .text import Numeral, counted, number, settings, short, tick

_MOVES = {"inputs": "input", "predictions": "prediction", "outcomes": "outcome", "losses": "loss"}
# A page keeps five counterexamples, of four blocks each.
_MOST_BLOCKS = 5 * 4
_MOST_COORDINATES, _MOST_COLUMNS = 12, 500
_ROUNDS_PRINTED, _COORDINATES_IN_A_CELL = 20, 8
_EXPONENT = ("exponent", "exponent_error")

Finding = Mapping[str, Any]


def page(run: Run) -> Page:
    document = run.as_dict()
    findings, failures = document["findings"], document["failures"]
    broken = [block for one in findings if one["counterexample"] for block in _counterexample(one)]
    judged = [finding for finding in findings if finding["status"] != "measured"]
    unbroken = (one for one in findings if not one["counterexample"] and one["best"])
    closest = [block for one in unbroken for block in _closest(one)]
    grown = [finding for finding in findings if finding.get("by_horizon")]
    notes = [*document["notes"], *(note for finding in findings for note in finding["notes"])]
    sections = [
        Section("Unfinished", remarks(failures, alarming=True)),
        Section("Findings", _findings_table([f for f in judged if not _is_lower(f)]), brief=True),
        Section("Lower bounds", _findings_table([f for f in judged if _is_lower(f)]), brief=True),
        Section("Growth with the horizon", _growth(grown), brief=True),
        Section("Counterexamples", broken, most=_MOST_BLOCKS, brief=True),
        Section("The worst sequences found", closest, most=_MOST_BLOCKS),
        Section("Notes", remarks(notes), brief=True),
    ]
    statuses = [finding["status"] for finding in findings] + ["inconclusive"] * bool(failures)
    answer = _headline(findings)
    rest = sections, failures, list(answer), list(answer.values())
    if set(statuses) == {"measured"}:
        said = Cell("There was no guarantee to judge", "not-applicable")
        return Page("a search for the worst regret", said, *rest)
    what = "bound" if any(map(_is_lower, judged)) else "guarantee"
    summary = f"a search against {counted(len(judged), what)}"
    return Page(summary, overall(statuses, what), *rest)


def _headline(findings: Sequence[Finding]) -> Answer:
    """A refuted bound or else the closest call, and how the worst case grows."""

    def nearness(one: Finding) -> tuple[bool, bool, float]:
        ratio = -np.inf if one["ratio"] is None else one["ratio"]
        return one["status"] == "violated", not _is_lower(one), -ratio if _is_lower(one) else ratio

    if not (found := [one for one in findings if one["observed"] is not None]):
        return {}
    one = max(found, key=nearness)
    reached = f"{'mean ' * one['in_expectation']}{one['limits']}"
    reached += f" {number(one['observed'], beside=one['value'] or 1)}"
    reached += f" after {counted(one['rounds'], 'round')}"
    player, value = short(one["player"]) + settings(one["sweep"]), number(one["value"])
    said, bound = f"The worst sequence found gives {player} {reached}", "its bound"
    if _is_lower(one):
        said = f"The best player found against {short(one['adversary'])} has {reached}"
        bound = "the lower bound"
    if one["status"] == "violated":
        said = f"Refuted: {_whose(one)}. {said}, against {value}"
    elif one["status"] != "measured":
        relation = "attaining" if _is_attained(one) else "beside"
        said = f"Nothing was refuted. {said}, {relation} {bound} of {value}"
    answer = {f"{said}.": f"The bound is {formula(one['statement'])}." * bool(one["statement"])}
    if one.get("exponent") is not None:
        answer[f"Over the horizons searched, it grows as n^{one['exponent']:z.2f}."] = ""
    return answer


def _is_attained(one: Finding) -> bool:
    exact = one["status"] == "not-refuted" and one["standard_error"] is None
    return exact and one["ratio"] is not None and is_equal(one["ratio"], 1)


def _is_lower(finding: Finding) -> bool:
    return finding.get("kind") == "lower"


def _claimant(finding: Finding) -> str:
    return str(finding["adversary" if _is_lower(finding) else "player"])


def _whose(finding: Finding) -> str:
    owner = _claimant(finding)
    name = f" “{finding['name']}”" * (finding["name"] != owner)
    return f"the bound{name} of {short(owner)}{settings(finding['sweep'])}"


def _findings_table(findings: Sequence[Finding]) -> list[Block]:
    if not findings:
        return []
    rows: list[list[Cell | str]] = [
        [
            _claimant(finding) + settings(finding["sweep"]),
            Cell(finding["name"], aside=finding["statement"]),
            finding["limits"],
            number(finding["rounds"]),
            *(number(finding[key], beside=finding["value"] or 1) for key in ("observed", "value")),
            _ratio(finding["ratio"], finding["standard_error"]),
            Cell("attained, not refuted", "attained", finding["reason"] or "")
            if _is_attained(finding)
            else Cell.of(finding["status"], finding["reason"]),
        ]
        for finding in findings
    ]
    header, nearest = ["player", "guarantee"], "of the worst sequence found"
    if _is_lower(findings[0]):
        header, nearest = (
            ["adversary", "lower bound"],
            "of the best player found, who escapes below 1",
        )
    caption = (
        f"The ratio is the observed figure over the bound, at the horizon {nearest}."
        " A search can refute a bound but never prove it."
    )
    if any(finding.get("probability") for finding in findings):
        caption += " For a bound with a probability, figures are that quantile of fresh runs."
    if any(finding["standard_error"] is not None for finding in findings):
        caption += " For a bound in expectation, figures are means of fresh runs,"
        caption += " ± one standard error."
    header += ["on", "rounds", "observed", "bound", "ratio", "verdict"]
    return [Table(header, rows, caption, words=2)]


def _growth(findings: Sequence[Finding]) -> list[Block]:
    worst = [{at["rounds"]: at["observed"] for at in finding["by_horizon"]} for finding in findings]
    horizons = sorted({rounds for found in worst for rounds in found})
    names = [
        f["player"] + settings(f["sweep"]) + f": {f['name']}" * (f["status"] != "measured")
        for f in findings
    ]
    rows: list[list[Cell | str]] = [
        [
            name,
            finding["limits"],
            *(number(found[rounds]) if rounds in found else "" for rounds in horizons),
            " ± ".join(f"{finding[key]:z.3f}" for key in _EXPONENT if finding[key] is not None),
        ]
        for name, finding, found in zip(names, findings, worst, strict=True)
    ]
    caption = (
        "The most found at each horizon n, and the power of n that fits it, ± the standard error of"
        " the fit. It is evidence of a rate and never a proof: the search may miss worse sequences,"
        " and longer horizons may differ."
    )
    lines = [
        Line(name, list(found), list(found.values()), owner=place)
        for place, (name, found) in enumerate(zip(names, worst, strict=True))
    ]
    header = ["player", "on", *(f"n = {rounds:,}" for rounds in horizons), "exponent"]
    labels = "horizon", "the most found"
    chart = Figures(lambda: [line_chart("The worst case by horizon", caption, lines, labels)])
    return [Table(header, rows, caption, words=2), chart] if findings else []


def _ratio(ratio: float | None, error: float | None) -> Cell:
    if ratio is None:
        return Cell("")
    ends = None if error is None else (ratio - error, ratio + error)
    text = f"{ratio:.3f}" + ("" if error is None else f" ± {error:.3f}")
    return Cell(Numeral(text, ratio, ends), share=ratio)


def _trace_chart(title: str, said: str, finding: Finding, played: Finding, broken: bool) -> Chart:
    trace, judged = played["trace"], played if broken else finding
    player = played["player"]["kind"] if "player" in played else finding["player"]
    lines = [Line(player, trace["rounds"], trace["observed"], owner=0)]
    end = (trace["rounds"][-1], judged["observed"])
    if finding["in_expectation"]:
        said += " The bound is on the mean, and the line is one run of many."
        lines.append(Line("mean of all runs", end[:1], end[1:], owner=1, dotted=True))
    kind = finding.get("kind", "guarantee")
    label = f"{formula(finding['statement']) or finding['name']} ({KINDS[kind]})"
    star = end if broken and played["repeats"] == 1 else None
    if finding["status"] != "measured":
        x, y = trace["rounds"], trace["values"]
        lines.append(Line(label, x, y, kind, name=finding["name"], broken_at=star))
    return line_chart(title, said, lines, ("round", finding["limits"]), ["linear"])


def _closest(finding: Finding) -> Iterator[Block]:
    said = f"This came nearest of {counted(finding['matches_played'], 'match', 'matches')} tried."
    if finding["ratio"] is not None:
        said += f" It ends at {finding['ratio']:.1%} of the bound."
    what = "best player" if _is_lower(finding) else "worst sequence"
    whom = finding["player"] if finding["status"] == "measured" else _whose(finding)
    yield from _sequence(f"The {what} against {whom}", said, finding, finding["best"])


def _counterexample(finding: Finding) -> Iterator[Block]:
    played = finding["counterexample"]
    observed, value = np.array([played["observed"], played["value"]], dtype=float)
    typical = f"{share:g} quantile" if (share := finding.get("probability")) else "mean"
    if share and _is_lower(finding):
        typical = f"{1 - share:g} quantile"
    mean = f"the {typical} of {played['repeats']:,} runs has " * (played["repeats"] > 1)
    said = (
        f"After {counted(played['rounds'], 'round')}, {mean}{finding['limits']} = {observed:.6g}"
        f" against {value:.6g}."
    )
    claim = finding["name"] + f" ({finding['statement']})" * bool(finding["statement"])
    player = finding["player"] + settings(finding["sweep"])
    lead = f"{player} breaks {claim}."
    if _is_lower(finding):
        keys = [f"{key} = {_move(value)}" for key, value in played["player"].items()]
        lead = f"{played['player']['kind']}{settings(finding['sweep'])} escapes {claim}"
        lead += f" of {finding['adversary']}.\nThe player is {', '.join(keys)}."
    yield from remarks([f"{lead}\n{said}{_pattern(played)}"])
    yield from _sequence(f"A counterexample to {_whose(finding)}", said, finding, played)
    if finding["replay"]:
        yield Replay(finding["replay"])


def _sequence(title: str, said: str, finding: Finding, played: Finding) -> Iterator[Block]:
    """Its curve, and its moves as a picture and as a table."""
    moves = {name: played[key] for key, name in _MOVES.items() if played[key] is not None}
    broken, trace = played is finding["counterexample"], played["trace"]

    def pictures() -> Iterator[Chart]:
        if trace["rounds"]:
            yield _trace_chart(title, said, finding, played, broken)
        if grids := {name: grid for name in moves if (grid := _grid(moves[name])) is not None}:
            yield _moves_chart(f"The moves of {title[:1].lower()}{title[1:]}", grids)

    yield Figures(pictures)
    pairs = zip(trace["observed"], trace["values"], strict=True)
    sides = dict(zip(trace["rounds"], pairs, strict=True))
    rows = [
        [number(t), *map(_move, row), *_sides(sides.get(t))]
        for t, row in enumerate(zip(*moves.values(), strict=True), 1)
    ]
    limited = "total loss" if finding["limits"] == "loss" else finding["limits"]
    caption = f"{title}, round by round." + " This is one run of many." * finding["in_expectation"]
    header = ["round", *moves, limited, "bound"]
    yield Table(header, rows, caption, words=0, printed=-_ROUNDS_PRINTED, verbose=True)


def _sides(sides: tuple[float | None, float | None] | None) -> list[str]:
    """With digits enough to show a narrow miss."""
    return ["" if side is None else Numeral(f"{side:z.6g}", side) for side in sides or (None, None)]


def _pattern(played: Finding) -> str:
    """The pattern, and what each of its letters stands for."""
    if not played.get("pattern"):
        return ""
    script, lines = played["adversary"], ["", f"The pattern is {played['pattern']}, where"]
    for place, letter in enumerate(string.ascii_uppercase[: len(script["outcomes"])]):
        parts = []
        for side in ("input", "outcome")["inputs" not in script :]:
            moves = script.get(f"{side}_moves", "given")
            move = moves if isinstance(moves, str) else moves[place]
            value = _move(script[f"{side}s"][place])
            parts.append(f"{side} {value}" + f" under the move “{move}”" * (move != "given"))
        lines.append(f"{letter} = {', '.join(parts)}")
    return "\n".join(lines)


def _moves_chart(title: str, grids: Mapping[str, Floats]) -> Chart:
    names, shades, texts = [], [], []
    for name, whole in grids.items():
        reach = np.abs(whole).max() or 1.0
        for place, row in enumerate(whole[:_MOST_COORDINATES, :_MOST_COLUMNS] / reach):
            names.append(name if len(whole) == 1 else f"{name}[{place}]")
            shades.append(row)
            texts.append([tick(float(f"{round(shade, 3) * reach:.2g}") + 0.0) for shade in row])
    said = (
        "Each column is a round and each row a coordinate of a move, blue where it is positive and"
        " orange where it is negative. Each move's largest entry has the full colour."
    )
    rounds = len(shades[0])
    if any(len(grid) > _MOST_COORDINATES or grid.shape[1] > rounds for grid in grids.values()):
        said += f" At most {_MOST_COORDINATES} coordinates and {_MOST_COLUMNS} rounds are drawn."
    ticks = {float(t): str(t) for t in range(1, rounds + 1)} if rounds <= 12 else None
    x = Axis("round", (0.5, rounds + 0.5), ticks=ticks)
    y = Axis("", (len(names) - 0.5, -0.5), ticks=dict(enumerate(names)))
    grid = Grid(np.array(shades), texts, written=rounds <= 24)
    return Chart(title, said, [Panel("moves", [], x, y, grid=grid)])


def _move(move: Any, beside: float = 0.0) -> str:
    if isinstance(move, list):
        size = max((abs(entry) for entry in move if isinstance(entry, int | float)), default=0)
        shown = [_move(entry, size) for entry in move[:_COORDINATES_IN_A_CELL]]
        return f"({', '.join(shown + ['…'] * (len(move) > len(shown)))})"
    if isinstance(move, bool):
        return str(move).lower()
    if isinstance(move, int | float):
        return number(move, beside=beside)
    return "not finite" if move is None else str(move)


def _grid(moves: Sequence[Any]) -> Floats | None:
    """A row for each coordinate, or None for moves that are not numbers."""
    table = np.array(moves, dtype=object)
    if not table.size or not all(isinstance(entry, int | float) for entry in table.flat):
        return None
    return table.astype(float).reshape(len(moves), -1).T
