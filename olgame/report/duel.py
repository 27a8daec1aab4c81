"""A run against `learner`: the duality gap, and the paths of both sides."""

from collections.abc import Callable, Iterator, Sequence

from ..base.estimates import power_law
from ..protocol.history import ADVERSARYS
from ..runs.results import Run
from ..runs.statistics import Summary, held_beside
from .bands import bands_of
from .blocks import Chart, Figures, Section, Topic
from .curves import Line, in_batches, line_chart
from .paths import path_lines
from .sweeps import in_detail
from .tables import at_longest
from .text import counted, listed, number, pairing, settings, short

_GAPS = {"duality_gap": "mean strategies", "last_duality_gap": "last strategies"}
_MEANING = (
    "The gap is what the row could save plus what the column could gain, each by its best answer to"
    " the other. It is 0 at an equilibrium. That of the mean strategies is the two regrets over t."
)


def topic(run: Run) -> Topic | None:
    if not (duels := [each for each in run.summary if _GAPS.keys() <= each.results.keys()]):
        return None
    detailed, last = in_detail(duels), at_longest(duels)
    ranked = sorted(last, key=lambda each: each.results["duality_gap"].mean)
    columns = {"duality gap": _cell("duality_gap"), "last gap": _cell("last_duality_gap")}
    shown = list(dict.fromkeys([ranked[0], ranked[-1]]))
    names = _names(duels)
    gaps = [
        f"{columns['duality gap'](each)} for {names[each]}{_rate(each, names)}" for each in shown
    ]
    rounds = counted(round(ranked[0].rounds), "round")
    headline = [f"After {rounds}, the duality gap is {listed(gaps)}."]
    sections = [
        Section("Duality gap", [Figures(lambda: _gap_charts(detailed))], _MEANING),
        Section("Both sides' strategies", [Figures(lambda: _path_charts(detailed), 8)]),
    ]
    key = "The two gaps, of the mean strategies and of the last, are 0 at an equilibrium."
    replaces = ["Weights", "The adversary"] * (len(duels) == len(run.summary))
    return Topic(sections, headline, columns, key, replaces)


def _names(duels: Sequence[Summary]) -> dict[Summary, str]:
    """Those that differ only in their horizon share one."""
    several, others = len({each.adversary for each in duels}) > 1, held_beside("rounds", duels)
    return {
        each: short(each.player)
        + f" against {short(each.adversary)}" * several
        + settings(others(each))
        for each in duels
    }


def _rate(duel: Summary, names: dict[Summary, str]) -> str:
    """The power of the horizon that fits the gap, if the horizon was swept."""
    same = [each for each in names if names[each] == names[duel]]
    law = power_law([one.rounds for one in same], [one.results["duality_gap"].mean for one in same])
    return f" (going as n^{law.exponent:z.2f})" if law else ""


def _cell(result: str) -> Callable[[Summary], str]:
    return lambda each: (
        number(each.results[result].mean, beside=1e-3) if result in each.results else ""
    )


def _gap_charts(duels: list[Summary]) -> Iterator[Chart]:
    names = _names(duels)
    for counter, whose in _GAPS.items():
        for few, part in in_batches(duels):
            lines = [_gap_line(each, names[each], counter, place) for place, each in enumerate(few)]
            said = "On log-log axes a slope of -1 is a gap of order 1/t, and -½ one of 1/√t."
            title = f"The duality gap of the {whose}{part}"
            yield line_chart(title, said, lines, ("round", "duality gap"), ("log-log", "linear"))


def _gap_line(duel: Summary, label: str, counter: str, owner: int) -> Line:
    _, band = bands_of(batch.bulk.traces(ADVERSARYS + counter) for batch in duel.batches)
    return band.line(label, owner)


def _path_charts(duels: Sequence[Summary]) -> Iterator[Chart]:
    for duel in duels:
        for side in ("row", "column"):
            if lines := path_lines(duel, side, unnamed=side):
                said = f"Each line is the probability of one {side}, at a few hundred rounds."
                said += " This is the first repeat." * (duel.repeats > 1)
                title = f"The {side}'s strategy in {pairing(duel)}"
                yield line_chart(title, said, lines, ("round", "probability"), ("log-x", "linear"))
