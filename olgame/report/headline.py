"""The answer of a run in a sentence or two: who won, the regret, and the bound that matters."""

from collections.abc import Sequence

from ..runs.statistics import Growth, Summary, grouped
from .blocks import Answer
from .standing import is_equal, leading, lost_every_round, role, standing, telling
from .symbols import formula
from .tables import at_longest, claim, hindsight, rates, ruling
from .text import against, counted, listed, number, pairing, sentence, settings, short, unqualified

_RELATIONS = {"attained": "attaining", "below": "below", "above": "above"}


def headline(summaries: Sequence[Summary], growth: Sequence[Growth] = ()) -> Answer:
    """The most telling first. The first adversary comes before the hardest of the others."""
    first, *rest = [_last_contest(met) for met in grouped(summaries, lambda each: each.adversary)]
    hardest = max(rest or [first], key=lambda met: min(one.regret.mean for one in met))
    return _violation(summaries) | _contest(first) | _aside(first, growth) | _contest(hardest)


def _violation(summaries: Sequence[Summary]) -> Answer:
    for summary in summaries:
        if (bound := telling(summary)) and standing(bound) == "violated":
            why = ruling(bound).reason.removesuffix(".")
            said = f"The bound {bound.lead.name} fails for {pairing(summary)}: {why}."
            return {said: _stated(summary)}
    return {}


def _own(summary: Summary, own: bool = True) -> dict[str, object]:
    """The settings that tell players apart, or else those that they all face."""
    swept = summary.sweep.items()
    return {k: v for k, v in swept if k.startswith("players") == own and k != "rounds"}


def _last_contest(met: Sequence[Summary]) -> list[Summary]:
    return grouped(at_longest(met), lambda each: _own(each, own=False))[-1]


def _contest(rivals: Sequence[Summary]) -> Answer:
    """By the scenario's first notion of regret, if it names any."""
    ranked = sorted(rivals, key=lambda each: leading(each)[1].regret.mean)
    least = leading(ranked[0])[1].regret.mean
    level = [each for each in ranked if is_equal(leading(each)[1].regret.mean, least)]
    limits, best = leading(winner := max(level or ranked[:1], key=_is_guaranteed))
    others = [leading(each)[1] for each in ranked if each is not winner]
    where = sentence(against(best.adversary, _own(best, False)))
    if all(map(lost_every_round, rivals)):
        who = "every player" if others else _name(best)
        lost = f"all {number(best.rounds)} rounds" if best.rounds > 1 else "its one round"
        return {f"{where}, {who} loses {lost}{_beside(winner)}.": _stated(winner)}
    regret = f"{'mean ' * (best.repeats > 1)}{unqualified(limits)} {hindsight(best)[1]}"
    regret += f" after {counted(round(best.rounds), 'round')}"
    verb, rival = "has", ""
    if tied := [each for each in others if is_equal(each.regret.mean, best.regret.mean)]:
        rival = f"; it ties with {listed([*map(_name, tied)], 3)}"
    elif others:
        verb = "wins with" if _most(best) < min(map(_least, others)) else "leads with"
        last = f"the worst of {len(rivals):,}, {{}}," if others[1:] else "{}"
        rival = f"; {last.format(_name(others[-1]))} has {hindsight(others[-1])[1]}"
    return {f"{where}, {_name(best)} {verb} {regret}{_beside(winner)}{rival}.": _stated(winner)}


def _is_guaranteed(summary: Summary) -> bool:
    return (bound := telling(summary)) is not None and bound.lead.kind == "guarantee"


def _name(summary: Summary) -> str:
    return short(summary.player) + settings(_own(summary))


def _least(summary: Summary) -> float:
    return summary.regret.mean if summary.regret.low is None else summary.regret.low


def _most(summary: Summary) -> float:
    doubt = summary.comparator_loss.mean - float(summary.comparator["lower"].mean())
    return 2 * summary.regret.mean - _least(summary) + doubt


def _beside(summary: Summary) -> str:
    """How it stands with the bound that matters."""
    if (bound := telling(summary)) is None:
        return ", and has no guarantee"
    lead, word = bound.lead, standing(bound)
    name = f"{'its' if role(lead) == 'guarantee' else 'the'} {role(lead)}"
    if word in ("vacuous", "violated") or not len(bound.judged("value")):
        return f", and {name} is {word.replace('-', ' ')}"
    kept = "above" if lead.kind == "lower" else "within"
    relation = kept if word.startswith("holds") else _RELATIONS.get(word, "beside")
    limits, shown = leading(summary)
    said = f"{relation} {name} of {number(bound.judged('value').mean())}"
    if lead.limits == limits:
        return f", {said}"
    if is_equal(bound.judged("observed").mean(), shown.regret.mean):
        return f", {said} on {lead.limits}"
    return f", and {lead.limits} {claim(bound)[1]}, {said}"


def _stated(summary: Summary) -> str:
    if (bound := telling(summary)) is None or not bound.lead.statement:
        return ""
    whose = {
        "guarantee": f"For {short(summary.player)}, the",
        "lower": f"Against {short(summary.adversary)}, the",
        "reference": "The",
    }
    return f"{whose[bound.lead.kind]} {role(bound.lead)} is {formula(bound.lead.statement)}."


def _aside(rivals: Sequence[Summary], growth: Sequence[Growth]) -> Answer:
    """How regret grows, or else what it is beside a notion that led."""
    rate = rates(growth)
    if fits := [f"{fit} for {_name(rival)}" for rival in rivals if (fit := rate(rival))]:
        return {f"Regret grows as {listed(fits)}.": ""}
    plain = [f"{hindsight(rival)[1]} for {_name(rival)}" for rival in rivals if rival.notions]
    return {f"Against the best fixed choice, regret is {listed(plain)}.": ""} if plain else {}
