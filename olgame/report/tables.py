"""The tables of a run: its results, players by adversaries, growth, and each bound's verdicts."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence

import attrs
import numpy as np

from ..hindsight.verdicts import Verdict
from ..runs.batches import Verdicts
from ..runs.statistics import (
    Estimate,
    Growth,
    Summary,
    by_urgency,
    closeness,
    grouped,
    swept_keys,
    tightness,
)
from .blocks import Cell, Claim, Table, Topic
from .curves import KINDS
from .standing import leading, role, standing, telling
from .text import Numeral, in_words, listed, number, pairing, setting, settings, unqualified

# A pairing's settings each get a row beside a bound if they are few, or if the whole run is small.
_FEW_SETTINGS, _FEW_RESULTS = 4, 8
_ROWS_PRINTED, _LARGEST_SHOWN = 16, 1e6

Columns = Mapping[str, Callable[[Summary], Cell | str]]


def brief_table(
    summaries: Sequence[Summary], topics: Sequence[Topic], growth: Sequence[Growth]
) -> Table:
    """Regret beside the bound that matters. Of several horizons, it has the longest."""
    more = {name: cell for topic in topics for name, cell in topic.columns.items()}
    columns = {"regret": lambda summary: hindsight(summary)[1], **more, **_tested(summaries)}
    if growth:
        columns["growth"] = rates(growth)
    columns |= {"bound": _nearest, "verdict": _overall}
    broken = [each for each in summaries if _stands(each, "violated")]
    longest = [s for met in grouped(summaries, lambda s: s.adversary) for s in at_longest(met)]
    table = _table(
        list(dict.fromkeys(broken + longest)), columns, bool(growth), [t.key for t in topics]
    )
    return attrs.evolve(table, printed=_ROWS_PRINTED)


def at_longest(summaries: Sequence[Summary]) -> list[Summary]:
    longest = max(summary.sweep.get("rounds", 0) for summary in summaries)
    return [summary for summary in summaries if summary.sweep.get("rounds", 0) == longest]


def rates(growth: Sequence[Growth]) -> Callable[[Summary], str]:
    """Gives the power of the horizon that fits a summary's regret, if there is one."""
    fits = {summary: fit.exponent for fit in growth for summary in fit.series}
    return lambda one: "" if (power := fits.get(one)) is None else Numeral(f"n^{power:z.2f}", power)


def results_table(summaries: Sequence[Summary]) -> Table:
    columns: Columns = {
        "loss": lambda summary: with_interval(summary.loss),
        "comparator": lambda summary: hindsight(summary)[0],
        "regret": lambda summary: hindsight(summary)[1],
    }
    return _table(summaries, {**columns, **_tested(summaries), "verdict": _overall}, rounds=True)


def _table(
    summaries: Sequence[Summary], figures: Columns, rounds: bool, keys: Sequence[str] = ()
) -> Table:
    """A row for each pairing at each point of the sweep."""
    swept = [key for key in swept_keys(summaries) if key != "rounds"]
    if rounds or len({summary.rounds for summary in summaries}) > 1:
        figures = {"rounds": lambda summary: number(summary.rounds), **figures}
    rows = [
        [
            summary.player,
            summary.adversary,
            *(setting(summary.sweep.get(key, "")) for key in swept),
            *(cell_of(summary) for cell_of in figures.values()),
        ]
        for summary in summaries
    ]
    classes = listed([name for each in summaries for name in each.comparator.distinct("name")], 3)
    said = f"Regret is the player's loss minus that of the best in hindsight ({classes})."
    said += "".join(f" {key}" for key in keys if key)
    if (repeats := max(summary.repeats for summary in summaries)) > 1:
        said += f" Figures are means of {repeats:,} repeats ± their 95% intervals."
    if not all(summary.exact for summary in summaries):
        said += " A range shows what is certain where the best could not be found exactly."
    said += " Growth is fitted over the horizons n." * ("growth" in figures)
    if any(_stands(summary, "vacuous") for summary in summaries):
        said += " A vacuous bound is one that no player could break."
    return Table(["player", "adversary", *map(in_words, swept), *figures], rows, said, words=2)


def _tested(summaries: Sequence[Summary]) -> Columns:
    def error(summary: Summary) -> str:
        return with_interval(summary.test_error, 100) if summary.test_error else ""

    return {"test error (%)": error} if any(map(error, summaries)) else {}


def _nearest(summary: Summary) -> str:
    if (bound := telling(summary)) is None:
        return ""
    claimed, observed = claim(bound)
    lead, word = bound.lead, standing(bound)
    if not claimed or (word == "vacuous" and not (bound.judged("value") < _LARGEST_SHOWN).all()):
        return lead.name
    if lead.limits in ("regret", leading(summary)[0]) or observed == number(summary.regret.mean):
        return claimed.replace(lead.limits, unqualified(lead.limits), 1)
    if word in ("holds", "attained", "vacuous"):
        return claimed.replace(lead.limits, f"{lead.limits} {observed}", 1)
    return f"{claimed} (is {observed})"


def cross_table(summaries: Sequence[Summary]) -> list[Table]:
    """Final regret, with a row for each player and a column for each adversary, if several."""
    adversaries = list(dict.fromkeys(summary.adversary for summary in summaries))
    grid: dict[str, dict[str, Cell]] = {}
    for summary in summaries:
        cell = attrs.evolve(_overall(summary), figure=hindsight(summary)[1], reason="")
        grid.setdefault(summary.player + settings(summary.sweep), {})[summary.adversary] = cell
    table = Table(
        ["regret of", *(f"against {name}" for name in adversaries)],
        [
            [player, *(cells.get(name, Cell("", aside="no result")) for name in adversaries)]
            for player, cells in grid.items()
        ],
    )
    return [table] if len(grid) > 1 < len(adversaries) else []


def growth_table(fits: Sequence[Growth]) -> Table:
    rows = [[pairing(fit), _growth_sentence(fit)] for fit in fits]
    caption = "After n rounds, an exponent of ½ is √n regret; one of 1 means nothing is learnt."
    return Table(["pairing", "least-squares fit on logarithmic axes"], rows, caption, words=2)


def claims(summaries: Sequence[Summary]) -> Iterator[Claim]:
    """Each bound once, with a row for each pairing in which it was judged."""
    judged = [(summary, verdicts) for summary in summaries for verdicts in summary.bounds]
    bounds = grouped(judged, lambda pair: [pair[1].first[k] for k in ("name", "kind", "statement")])
    for pairs in sorted(bounds, key=lambda pairs: _precedence([each for _, each in pairs])):
        rows, caption = [], ""
        for met in grouped(pairs, lambda pair: (pair[0].player, pair[0].adversary)):
            if len(met) <= _FEW_SETTINGS or len(summaries) <= _FEW_RESULTS:
                rows += [_row(summary, verdicts, verdicts) for summary, verdicts in met]
            else:
                closest = max(met, key=lambda point: closeness(point[1]))
                sources = [source for _, verdicts in met for source in verdicts.sources]
                every = Verdicts.joined([verdicts for _, verdicts in met])
                rows.append(_row(*closest, attrs.evolve(every, sources=sources)))
                caption = f"Of {len(met):,} settings, a row has the figures of the closest call."
        rows.sort(key=lambda row: row[3].status != "violated")
        table = Table(["pairing", "claim", "observed", "verdict", "tightness"], rows, caption)
        one = pairs[0][1].lead
        yield Claim(one.name, KINDS[one.kind], one.statement, one.hypotheses, one.source, table)


def claim(verdicts: Verdicts) -> tuple[str, str]:
    """What a bound says and what was observed, as means over the repeats where it applies."""
    values, least, most = map(verdicts.judged, ("value", "observed", "observed_at_most"))
    if not len(values):
        return "", ""
    first, limit = verdicts.lead, 0.0
    if np.isnan(values).any():
        size = float(np.nan_to_num(verdicts.judged("log10")).max())
        value = number(None, size) if size else "∞"
    else:
        value = number(limit := float(values.mean()))
    observed = between(least.mean(), np.where(np.isnan(most), least, most).mean(), limit or 1.0)
    quantity = f"E {first.limits}" if first.in_expectation else first.limits
    chance = "" if first.probability is None else f" with probability {first.probability:.12g}"
    return f"{quantity} {'≥' if first.kind == 'lower' else '≤'} {value}{chance}", observed


def ruling(verdicts: Verdicts) -> Cell:
    """The most pressing status among the verdicts, and words that count them if they differ."""
    counts, ordered = verdicts.statuses, by_urgency([verdicts])
    said = [standing(verdicts), *ordered[1:]]
    if len(counts) > 1:
        said = [f"{word} ({counts[one]})" for word, one in zip(said, ordered, strict=True)]
    reason = next(filter(None, verdicts["reason"][verdicts["status"] == ordered[0]]), "")
    if (place := verdicts.first_broken) is not None:
        reason = verdicts["reason"][place]
    return Cell(", ".join(said).replace("-", " "), standing(verdicts), reason)


def _row(summary: Summary, shown: Verdicts, ruled: Verdicts) -> list[Cell]:
    claimed, observed = claim(shown)
    return [
        Cell(pairing(summary)),
        Cell(claimed, aside=_details(shown.lead) if shown.size == 1 else ""),
        Cell(observed),
        ruling(ruled),
        Cell.ratio(None if standing(shown) == "vacuous" else tightness(shown)),
    ]


def _details(verdict: Verdict) -> str:
    return ", ".join(
        f"{name} {number(value)}"
        for name, value in verdict.details.items()
        if isinstance(value, int | float) and not isinstance(value, bool)
    )


def _precedence(bounds: Sequence[Verdicts]) -> tuple[bool, bool, int]:
    statuses, kind = set(by_urgency(bounds)), list(KINDS).index(bounds[0].lead.kind)
    return "violated" not in statuses, statuses == {"not-applicable"}, kind


def _stands(summary: Summary, word: str) -> bool:
    return (bound := telling(summary)) is not None and standing(bound) == word


def _overall(summary: Summary) -> Cell:
    """The verdict on the bound that matters."""
    if (bound := telling(summary)) is None:
        return Cell("no guarantee", "not-applicable")
    cell, kind = ruling(bound), role(bound.lead)
    text = f"{cell.text} the {kind}" if cell.status in ("below", "above") else f"{kind} {cell.text}"
    pressing = cell.status in ("violated", "inconclusive")
    return Cell(text, cell.status, f"{bound.lead.name}: {cell.reason}" * pressing)


def hindsight(summary: Summary) -> tuple[str, str]:
    best, regret, loss = summary.comparator_loss, summary.regret, summary.loss.mean
    beside = max(abs(loss), abs(best.mean))
    if summary.exact:
        return with_interval(best, beside=beside), with_interval(regret, beside=beside)
    lower = float(summary.comparator["lower"].mean())
    return between(lower, best.mean, beside), between(regret.mean, loss - lower, beside)


def _growth_sentence(growth: Growth) -> str:
    if growth.exponent is None:
        return f"no fit, as {growth.reason}"
    text = f"regret ≈ {number(growth.coefficient)}·n^{growth.exponent:z.2f}"
    if growth.low is None or growth.high is None or growth.high - growth.low < 1e-9:
        return text
    return f"{text} (exponent {growth.low:z.2f} to {growth.high:z.2f})"


def with_interval(estimate: Estimate, scale: float = 1.0, beside: float = 0.0) -> str:
    mean = scale * estimate.mean
    if estimate.low is None or estimate.high is None:
        return number(mean, beside=beside)
    reach = scale * (estimate.high - estimate.mean)
    spread = number(reach := float(f"{reach:.2g}"), beside=max(abs(beside), abs(mean)))
    if spread == "0" or not math.isfinite(reach):
        return number(mean, beside=beside)
    # Digits far inside the interval say nothing.
    text = number(round(mean, max(0, 1 - math.floor(math.log10(reach)))), beside=beside)
    return Numeral(f"{text} ± {spread}", mean, (scale * estimate.low, scale * estimate.high))


def between(low: float, high: float, beside: float) -> str:
    ends = sorted((float(low), float(high)))
    texts = list(dict.fromkeys(number(end, beside=beside) for end in ends))
    return Numeral(" to ".join(texts), None, ends) if texts[1:] else texts[0]
