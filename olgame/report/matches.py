"""The result of `olgame run`."""

from collections.abc import Iterator, Sequence

from ..runs.results import Run
from ..runs.statistics import Summary, by_urgency, grouped
from ..runs.wording import pairing as in_keys
from ..solvers.solution import meet
from . import duel, forecasts, regrets, tables, wealth
from .blocks import Answer, Block, Cell, Chart, Figures, Page, Section, Topic, overall, remarks
from .counters import counter_charts
from .dyadic import rademacher_chart, walk_chart
from .headline import headline
from .paths import weight_charts
from .plane import plane_chart
from .regret import regret_charts
from .sweeps import in_detail, sweep_charts
from .text import counted, listed, pairing

_MOST_REGRETS, _MOST_SWEEPS, _MOST_PLANES, _MOST_WALKS = 10, 6, 8, 3
_MOST_LINES = 20
# Each gives None for a run that is not its concern.
_TOPICS = (forecasts.topic, duel.topic, wealth.topic, regrets.topic)


def page(run: Run) -> Page:
    summary = counted(run.finished, "match", "matches")
    failures = _failures(run)
    count = f"{run.finished:,} of {counted(run.planned, 'match', 'matches')} finished."
    sections = [Section("Unfinished", remarks([count, *failures] * (not run.complete), True))]
    answer: Answer = {}
    if run.batches:
        games = [game for each in run.summary for game in each.figures.distinct("game")]
        summary += f" of the {listed(games)} game"
        summary += f", seed {run.scenario.get('seed', 0)}" * ("seed" not in run.summary[0].sweep)
        topics = [found for topic in _TOPICS if (found := topic(run))]
        replaced = [title for topic in topics for title in topic.replaces]
        usual = [part for part in _sections(run) if part.title not in replaced]
        sections += [*_opening(run, topics), *usual]
        answer = _answer(run, topics)
    return Page(summary, _verdict(run), sections, failures, list(answer), list(answer.values()))


def outcome(run: Run) -> Page:
    return Page("", _verdict(run), [], _failures(run))


def _answer(run: Run, topics: Sequence[Topic]) -> Answer:
    """Two lines. A violation comes first, and then what the topics say."""
    ours = list(headline(run.summary, run.growth).items())
    theirs = [(line, "") for topic in topics for line in topic.headline]
    rest = [] if any(topic.leads for topic in topics) else ours
    return dict([*ours[: run.violated], *theirs, *rest[run.violated :]][:2])


def results(summaries: Sequence[Summary]) -> list[Block]:
    return [tables.results_table(summaries), *_ranges(summaries)]


def _ranges(summaries: Sequence[Summary]) -> list[Block]:
    """Why those comparators that are only a range are so."""
    reasons = [
        (f"The comparator is a range: {best['reason'].removesuffix('.')}.", summary)
        for summary in summaries
        for best in (() if summary.exact else summary.comparator.rows())
        if best["reason"] and not meet(best["lower"], best["loss"])
    ]
    return _attributed(reasons, summaries)


def _opening(run: Run, topics: Sequence[Topic]) -> list[Section]:
    led = any(topic.leads for topic in topics)
    blocks = [tables.brief_table(run.summary, topics, run.growth), *_ranges(run.summary)]
    ours = [Section("Results", blocks, brief=not led)]
    theirs = [section for topic in topics for section in topic.sections]
    return theirs + ours if led else ours + theirs


def _sections(run: Run) -> Iterator[Section]:
    players = list(dict.fromkeys(summary.player for summary in run.summary))
    detailed = in_detail(run.summary)
    growth = [tables.growth_table(run.growth)] if run.growth else []
    yield Section("Sweep", [Figures(lambda: sweep_charts(run, players), _MOST_SWEEPS), *growth])
    lead = "Each round is set against the best comparator for the rounds up to it."
    if len(detailed) < len(run.summary):
        lead += " Only some settings of the sweep are drawn round by round."
    curves = Figures(lambda: regret_charts(detailed, players), _MOST_REGRETS)
    yield Section("Regret", [curves], lead)
    yield Section("Weights", [Figures(lambda: weight_charts(detailed), _MOST_SWEEPS)])
    yield Section(
        "The adversary", [Figures(lambda: counter_charts(detailed, players), _MOST_SWEEPS)]
    )
    lead = "These show the first repeat." * any(summary.repeats > 1 for summary in detailed)
    yield Section("In the plane", [Figures(lambda: _planes(detailed), _MOST_PLANES)], lead)
    walks = Figures(lambda: _walks(detailed), _MOST_WALKS)
    yield Section("On the line", [walks, Figures(lambda: _averages(detailed))])
    crossed = Figures(lambda: tables.cross_table(detailed))
    yield Section("Losses", lambda: [tables.results_table(run.summary), crossed])
    yield Section("Bounds", lambda: tables.claims(run.summary), _key(run))
    noted = [
        (note, summary)
        for summary in run.summary
        for notes in summary.figures.distinct("notes")
        for note in notes
    ]
    yield Section("Notes", _attributed(noted, run.summary), brief=True)


def _planes(summaries: Sequence[Summary]) -> Iterator[Chart]:
    for summary in summaries:
        if plane := summary.batches[0].bulk.picture().get("plane"):
            yield plane_chart(pairing(summary), plane)


def _walks(summaries: Sequence[Summary]) -> Iterator[Chart]:
    for summary in summaries:
        if walk := summary.batches[0].bulk.picture().get("walk"):
            yield walk_chart(pairing(summary), walk)


def _averages(summaries: Sequence[Summary]) -> Iterator[Chart]:
    if any(_walks(summaries)):
        yield rademacher_chart(summaries)


def _key(run: Run) -> str:
    judged = [each.lead for summary in run.summary for each in summary.bounds if each.applies]
    said = (
        "Hypotheses are checked on what was played. Tightness is the observed figure over the"
        " bound at the last round, so 1 means that the bound is attained. A vacuous bound is one"
        " that no player could break."
    )
    if any(verdict.in_expectation for verdict in judged):
        said += " E marks a bound on the mean, which repeats can refute but never prove."
    if any(verdict.probability is not None for verdict in judged):
        said += " A bound with a probability is refuted only if too many repeats miss it."
    if any(verdict.kind == "reference" for verdict in judged):
        said += (
            " A reference bounds another player, such as the best possible one, and promises"
            " nothing of this one: below and above only compare, so above is no failure."
        )
    return said


def _verdict(run: Run) -> Cell:
    judged = [each for same in run.summary for each in same.bounds if each.lead.kind != "reference"]
    if broken := [each.lead.name for each in judged if "violated" in each.statuses]:
        return Cell(f"Violated: {listed(broken)}", "violated")
    if not run.complete:
        return Cell("Not every match finished", "inconclusive")
    return overall(by_urgency(judged), "guarantee or lower bound")


def _failures(run: Run) -> list[str]:
    """One message for each pairing and cause, however many of its repeats failed alike."""
    messages = []
    for first, *others in grouped(run.failures, lambda f: (f.player, f.adversary, f.error)):
        repeat = f", repeat {first.repeat}" if first.repeat else ""
        alike = f" (and {len(others):,} more of its matches)" if others else ""
        messages.append(f"{in_keys(first)}{repeat}{alike}: {first.error}")
    return _capped(messages)


def _attributed(said: list[tuple[str, Summary]], every: Sequence[Summary]) -> list[Block]:
    """Each line once, after the players and adversaries that it is about unless that is all."""
    sizes = {side: len({getattr(m, side) for m in every}) for side in ("player", "adversary")}
    lines = []
    for pairs in grouped(said, lambda pair: pair[0]):
        sides = [
            ", ".join(names)
            for side, size in sizes.items()
            if len(names := dict.fromkeys(getattr(match, side) for _, match in pairs)) < size
        ]
        lines.append(f"({' against '.join(sides)}) " * bool(sides) + pairs[0][0])
    return remarks(_capped(lines))


def _capped(lines: list[str]) -> list[str]:
    if (more := len(lines) - _MOST_LINES) <= 0:
        return lines
    return [*lines[:_MOST_LINES], f"… and {more:,} more, which --json and summary.json list."]
