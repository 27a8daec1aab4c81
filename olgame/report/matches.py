"""The page of `olgame run`."""

from collections.abc import Iterator, Sequence

from ..runs.results import Run
from ..runs.statistics import Summary, grouped
from . import tables
from .blocks import Block, Cell, Page, Remarks, Section, charts_section, counted, listed, overall
from .dyadic import rademacher_chart, walk_chart
from .plane import plane_chart
from .regret import pairing, regret_charts
from .sweeps import growth_table, in_detail, sweep_charts

_MOST_CURVES, _MOST_SWEEPS, _MOST_PLANES, _MOST_WALKS = 10, 6, 8, 3
_MOST_CLAIMS = 30


def page(run: Run) -> Page:
    games = listed([match.game for match in run.matches])
    summary = (
        f"{counted(len(run.matches), 'match', 'matches')}{f' of the {games} game' * bool(games)}"
    )
    sections = [Section("Unfinished", "", _unfinished(run))]
    if run.matches:
        sections += _sections(run)
    return Page(summary, _verdict(run), sections)


def _sections(run: Run) -> Iterator[Section]:
    players = list(dict.fromkeys(summary.player for summary in run.summary))
    detailed = in_detail(run.summary)
    yield Section("Results", "", [tables.cross_table(detailed), tables.results_table(run.summary)])
    lead = "Each round is set against the best comparator for the rounds up to it."
    if len(detailed) < len(run.summary):
        lead += " Only some settings of the sweep are drawn round by round."
    yield charts_section("Regret", lead, list(regret_charts(detailed, players)), _MOST_CURVES)
    sweeps = charts_section("Sweep", "", list(sweep_charts(run, players)), _MOST_SWEEPS)
    yield Section("Sweep", "", [*sweeps.blocks, *([growth_table(run)] if run.growth else [])])
    yield from _moves(detailed)
    claims: list[Block] = list(tables.claims(run.summary))
    if len(claims) > _MOST_CLAIMS:
        claims[_MOST_CLAIMS:] = [Remarks([f"summary.json has all {len(claims):,} bounds."])]
    lead = (
        "Hypotheses are checked on what was played. Tightness is the observed figure over the"
        " bound at the last round, so 1 means that the bound is attained. E marks a bound on the"
        " mean, which repeats can refute but never prove."
    )
    yield Section("Bounds", lead, claims)
    yield Section("Notes", "", _notes(run))


def _moves(summaries: Sequence[Summary]) -> Iterator[Section]:
    pictures = [(summary, summary.matches[0].picture) for summary in summaries]
    lead = "These show the first repeat." if any(s.repeats > 1 for s in summaries) else ""
    planes = [plane_chart(pairing(s), p["plane"]) for s, p in pictures if "plane" in p]
    yield charts_section("In the plane", lead, planes, _MOST_PLANES)
    walks = [walk_chart(pairing(s), p["walk"]) for s, p in pictures if "walk" in p]
    blocks = list(charts_section("", "", walks, _MOST_WALKS).blocks)
    if walks:
        blocks.append(rademacher_chart(summaries))
    yield Section("On the line", "", blocks)


def _verdict(run: Run) -> Cell:
    judged = [v for match in run.matches for v in match.bounds if v.kind != "reference"]
    if broken := [verdict.name for verdict in judged if verdict.status == "violated"]:
        return Cell(f"Violated: {listed(broken)}", "violated")
    if not run.complete:
        return Cell("Not every match finished", "inconclusive")
    return overall([verdict.status for verdict in judged], "guarantee or lower bound")


def _unfinished(run: Run) -> list[Block]:
    if run.complete:
        return []
    lines = [f"{len(run.matches):,} of {counted(run.planned, 'match', 'matches')} finished."]
    pairings = grouped(run.failures, lambda failure: (failure.player, failure.adversary))
    for alike in grouped(pairings, lambda failures: failures[0].error):
        who = listed([pairing(failures[0]) for failures in alike], 3)
        count = counted(sum(map(len, alike)), "match", "matches")
        lines.append(f"{count} of {who} failed. The first said: {alike[0][0].error}")
    return [Remarks(lines, alarming=True)]


def _notes(run: Run) -> list[Block]:
    noted = [(note, match) for match in run.matches for note in match.notes]
    lines = [
        f"{same[0][0]} ({listed([pairing(match, swept=False) for _, match in same], 3)})"
        for same in grouped(noted, lambda pair: pair[0])
    ]
    return [Remarks(lines)] if lines else []
