"""Proves the worst case of every player of a scenario, and writes the files that back it."""

import contextlib
import json
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from .. import validators
from ..base.errors import InputError, OlgameError, StrategyError
from ..base.progress import Progress
from ..engine.match import Match
from ..hindsight.verdicts import json_ready
from ..protocol.panel import PanelGame
from ..scenario import Case, Scenario
from ..scenario.cases import check_conjectures
from ..scenario.keys import flatten, with_values
from ..scenario.parameters import at
from ..search.replays import Files
from . import sdp, tuning
from .exhaustive import BUDGET
from .proving import prove
from .result import PRECISION, OutOfReach

_HEADING = "# A worst case that `olgame prove` found. `olgame run` on this file replays it.\n"
_PLAIN = ("rounds", "limits", "method", "lower", "upper", "exact", "dimension", "minimax")


@attrs.frozen(kw_only=True)
class Settings:
    """The [prove] table."""

    tune: dict[str, Any] = attrs.field(factory=dict)
    budget: int = attrs.field(default=BUDGET, validator=validators.whole(1))


def prove_scenario(
    scenario: Scenario, folder: Path | None, progress: Progress
) -> tuple[dict[str, Any], dict[str, str]]:
    """The document that `--json` prints, and the certificates and replays that it names."""
    files, proofs, failures = Files(scenario, folder), [], []
    cases = [_checked(scenario, point) for point in scenario.sweep()]
    with at(scenario.origin):
        check_conjectures([case for case, _ in cases])
    for case, settings in cases:
        for place in range(len(case.players)):
            try:
                with at(scenario.origin), at(f"players.{place}"):
                    proofs.append(_proof(case, place, settings, files, progress))
            except (InputError, StrategyError) as error:
                failures.append(str(error))
    failures = list(dict.fromkeys(failures))
    if not proofs:
        raise InputError("\n".join(failures))
    notes = {
        f"The conjecture {each.bound.name} is no upper bound, so it was not judged.": None
        for case, _ in cases
        for each in case.conjectures
        if each.bound.kind != "guarantee"
    }
    document = {"proofs": proofs, "precision": PRECISION, "notes": [*notes], "failures": failures}
    return {"format": 1, **json_ready(document)}, files.texts


def _checked(scenario: Scenario, point: dict[str, Any]) -> tuple[Case, Settings]:
    case = scenario.case(point)
    swept = attrs.evolve(scenario, table=with_values(scenario.unswept().table, point))
    settings = swept.section("prove", Settings)
    with at(scenario.origin):
        if not case.players:
            raise InputError("there are no [[players]] whose worst case could be proved")
        if case.settings.rounds is None:
            raise InputError("set `rounds`, as a proof is about one horizon")
        known = {key for entry in case.players for key in tuning.tunable(entry.strategy)}
        for key in flatten(settings.tune).keys() - known:
            raise InputError(f"prove.tune: no player has a {tuning.unknown(key, sorted(known))}")
        # So that a horizon past the limit is refused before any work.
        for entry in () if isinstance(case.game, PanelGame) else case.players:
            with contextlib.suppress(OutOfReach):
                sdp.check_horizon(case.game, entry.strategy, case.settings.rounds)
    return case, settings


def _proof(
    case: Case, place: int, settings: Settings, files: Files, progress: Progress
) -> dict[str, Any]:
    entry = case.players[place]
    claimed = case.conjectures_for(entry.name)
    conjectures = [
        c for c in case.conjectures if c.bound in claimed and c.bound.kind == "guarantee"
    ]
    own = tuning.tunable(entry.strategy)
    proof = prove(
        case.game,
        entry.strategy,
        case.settings.rounds or 0,
        conjectures=[each.bound for each in conjectures],
        tune={key: ends for key, ends in flatten(settings.tune).items() if key in own},
        budget=settings.budget,
        progress=lambda words, share: progress(f"Proving {entry.name}: {words}", share),
    )
    judged = proof.guarantees
    swept = (f"{key.rpartition('.')[2]} {value}" for key, value in case.sweep.items())
    whose = " ".join([entry.name, *swept])

    def replay(match: Match, name: str) -> str:
        script: Any = match.adversary
        moves = {"inputs": script.inputs, "outcomes": script.outcomes}
        table = {key: np.asarray(rows).tolist() for key, rows in moves.items() if rows is not None}
        changes = {f"players.{place}.{key}": value for key, value in (proof.tuned or {}).items()}
        changes |= {"game.dim": match.game.dim} if proof.dimension else {}  # type: ignore[attr-defined]
        top = {"rounds": proof.rounds, "compiled": False}
        opponent = {"kind": "scripted", **table}
        text = files.replay(case, ("players", place), opponent, conjectures, top, changes)
        return files.add(name, ".toml", _HEADING + text)

    certificate = json.dumps(proof.certificate | {"player": entry.name}, separators=(",", ":"))
    worst, guarantees = replay(proof.match, f"worst {whose}"), []
    for each in judged:
        plain = attrs.asdict(each, recurse=False, filter=attrs.filters.exclude("match"))
        if each.match is not None:
            name = f"counterexample {each.name}"
            plain["replay"] = worst if each.match is proof.match else replay(each.match, name)
        guarantees.append(plain)
    return {
        "player": entry.name,
        "game": case.game.kind,
        "sweep": case.sweep,
        **{key: getattr(proof, key) for key in (*_PLAIN, "covers", "hypotheses", "notes")},
        **({"tuned": proof.tuned} if proof.tuned else {}),
        "certificate": files.add(f"proof {whose}", ".json", certificate + "\n"),
        "replay": worst,
        "guarantees": guarantees,
    }


def pointed_to_proofs(scenario: Scenario, document: dict[str, Any]) -> dict[str, Any]:
    """What `falsify` found, with a note of the players whose unrefuted bounds are within reach."""
    case, reached = scenario.case(next(iter(scenario.sweep()))), dict[str, str]()
    open_ended = [each for each in document["findings"] if each["status"] != "violated"]
    names = {each["player"] for each in open_ended if "adversary" not in each}
    for entry in (entry for entry in case.players if entry.name in names):
        with contextlib.suppress(OlgameError):
            trial = prove(case.game, entry.strategy, 3, budget=2_000)  # It takes no time.
            reached[entry.name] = "" if trial.method == "sdp" else f", over {trial.covers}"
    if not reached:
        return document
    note = (
        f"`olgame prove` can prove the worst case of {', '.join(reached)} in this game"
        f"{next(iter(reached.values()))}, at horizons within its reach."
    )
    return document | {"notes": [*document["notes"], note]}
