"""Searches every strategy of a scenario, and writes the scenarios that replay what it finds."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import attrs

from .. import validators
from ..base.errors import InputError, StrategyError
from ..protocol.strategies import Adversary
from ..scenario import Case, Entry, Scenario
from ..scenario.cases import check_conjectures
from ..scenario.conjectures import Conjecture
from ..scenario.keys import with_values
from ..scenario.parameters import at
from .falsify import LEAST_BUDGET, falsify
from .findings import Finding
from .replays import Files
from .targets import NothingToFalsify
from .trials import BUDGET

_DEFAULT_ROUNDS = 50
_ROLES = {"players": "player", "adversaries": "adversary"}
_HEADING = "# A counterexample that `olgame falsify` found. `olgame run` on this file replays it.\n"


@attrs.frozen(kw_only=True)
class Settings:
    """The [falsify] table."""

    budget: int = attrs.field(default=BUDGET, validator=validators.whole(LEAST_BUDGET))
    bound: str | None = None
    horizons: list[int] | None = None
    start: list[Adversary] = attrs.field(factory=list)


def search_scenario(
    scenario: Scenario, folder: Path | None, progress: Callable[[str, float], None]
) -> tuple[dict[str, Any], dict[str, str]]:
    """The document that `--json` prints, and the files that replay its counterexamples.

    `progress` is told what is being searched, and the share of its budget that is spent.
    """
    found: list[dict[str, Any]] = []
    files = Files(scenario, folder)
    skipped, unjudged, failures = [], [], []
    claimless: dict[str, str] = {}
    cases = list(_cases(scenario))
    with at(scenario.origin):
        check_conjectures([case for case, _ in cases])
    for case, settings in cases:
        claims = {
            (role, place): _conjectures(case, role, entry)
            for role in _ROLES
            for place, entry in enumerate(getattr(case, role))
        }
        unjudged += [
            f"could not judge {each.bound.name}: a lower bound is attacked for each of the"
            " [[adversaries]], and only if it names no `players`"
            for each in case.conjectures
            if each.bound.kind == "lower" and settings.bound in (None, each.bound.name)
            if not any(each in some for some in claims.values())
        ]
        for (role, place), conjectures in claims.items():
            entry = getattr(case, role)[place]
            try:
                with at(scenario.origin), at(f"{role}.{place}"):
                    findings = _search(case, entry, conjectures, settings, progress)
            except NothingToFalsify as reason:
                if role == "players":
                    skipped.append(str(reason))
                else:
                    claimless[entry.name] = str(reason)
                continue
            except (InputError, StrategyError) as error:
                failures.append(str(error))
                continue
            whose = {_ROLES[role]: entry.name, "game": case.game.kind, "sweep": case.sweep}
            for finding in findings:
                replay = None
                if finding.counterexample:
                    broken = [each for each in conjectures if each.bound.name == finding.name]
                    text = _replay(files, case, (role, place), finding.counterexample, broken)
                    replay = files.add(f"counterexample {finding.name}", ".toml", text)
                found.append(whose | finding.as_dict() | {"replay": replay})
    if not found:
        reasons = [*failures, *unjudged, *skipped, *claimless.values()]
        raise InputError("\n".join(dict.fromkeys(reasons)))
    if not files.texts:
        failures += dict.fromkeys(unjudged)
        failures += [
            f"could not judge {plain['name']} for {plain.get('adversary', plain['player'])}:"
            f" {plain['reason']}"
            for plain in found
            if plain["status"] in ("not-applicable", "inconclusive")
        ]
    notes = [note for plain in found for note in plain["notes"]]
    skipped += [f"No lower bound to attack: {', '.join(claimless)}."] * bool(claimless)
    notes = list(dict.fromkeys(notes + skipped + unjudged * bool(files.texts)))
    return {"format": 1, "findings": found, "notes": notes, "failures": failures}, files.texts


def _conjectures(case: Case, role: str, entry: Entry) -> list[Conjecture]:
    if role == "adversaries":
        return [c for c in case.conjectures if c.bound.kind == "lower" and c.players is None]
    claimed = case.conjectures_for(entry.name)
    return [c for c in case.conjectures if c.bound.kind == "guarantee" and c.bound in claimed]


def _search(
    case: Case,
    entry: Entry,
    conjectures: list[Conjecture],
    settings: Settings,
    progress: Callable[[str, float], None],
) -> list[Finding]:
    ways: dict[str, Any] = {"horizons": settings.horizons, "start": settings.start}
    ways = (
        {} if isinstance(entry.strategy, Adversary) else ways | {"compiled": case.settings.compiled}
    )

    def report(name: str, spent: int) -> None:
        # Past the budget come fresh runs and shrinking, whose length is not known.
        budget = settings.budget * len(ways.get("horizons") or [0])
        doing = "Searching" if spent <= budget else "Examining"
        progress(f"{doing} {entry.name}: {name}, match {spent:,}", spent / budget % 1)

    return falsify(
        case.game,
        entry.strategy,
        case.settings.rounds or _DEFAULT_ROUNDS,
        case.settings.seed,
        bound=settings.bound,
        conjectures=[conjecture.bound for conjecture in conjectures],
        budget=settings.budget,
        progress=report,
        **ways,
    )


def _cases(scenario: Scenario) -> Iterator[tuple[Case, Settings]]:
    for point in scenario.sweep():
        case = scenario.case(point)
        if not case.players and not case.adversaries:
            raise InputError(
                f"{scenario.origin}: there are no [[players]] or [[adversaries]] to search against"
            )
        swept = attrs.evolve(scenario, table=with_values(scenario.table, point))
        yield case, swept.section("falsify", Settings)


def _replay(
    files: Files, case: Case, kept: tuple[str, int], found: Any, broken: list[Conjecture]
) -> str:
    settings: dict[str, Any] = {"rounds": found.match.game.rounds, "seed": found.seed}
    if found.repeats > 1:
        settings["repeats"] = found.repeats
    settings["compiled"] = found.match.compiled  # The other speed may differ in the last digits.
    [other] = _ROLES.keys() - {kept[0]}
    return _HEADING + files.replay(case, kept, found.as_dict()[_ROLES[other]], broken, settings)
