"""How the worst that a search finds grows with the horizon. It is evidence, and never a proof."""

import contextlib
from typing import Any

import numpy as np

from ...base.errors import InputError, StrategyError
from ..climbing import Climber
from ..rulings import confirmed, estimated, inapplicable, ruling
from ..trials import Bench, Trial
from .lengths import at_every_length, leads_of, to_the_horizon
from .patterns import stretches
from .scripts import Script

MATCHES_TO_LOOK_FURTHER = 3
_RISING = 1.02


def across(horizons: list[int], climber: Climber, budget: int, bounded: bool) -> dict[str, Any]:
    """At each horizon in turn, the nearest to the bound and then the most, whatever the bound."""
    bench, worst = climber.bench, {}
    figures: dict[str, Any] = {}
    leads: list[Script] = []
    for horizon in horizons:
        with bench.lasting(horizon):
            nearest: list[Trial] = []
            if unbroken := bounded and figures.get("status") != "violated":
                nearest, shorter = at_every_length(climber, budget // 2, leads)
                figures = ruling(climber, nearest := estimated(nearest, bench), shorter)
            bench.unbounded = True
            most = to_the_horizon(climber, budget // (1 + unbroken), leads_of(nearest) + leads)
            leads = leads_of(most) + leads_of(nearest)
            most = estimated(most, bench)
            bench.unbounded = False
            if bench.breach and figures["status"] != "violated":
                figures |= confirmed(climber)
            if most:
                worst[horizon] = most[0].observed
            if most and not bounded:
                match = most[0].match
                figures = {"status": "measured", "observed": worst[horizon], "match": match}
                figures |= {"rounds": horizon, "verdict": match.check(bench.bound, ())}
    return (figures or {"rounds": horizons[-1], **inapplicable(bench)}) | _growth(worst)


def _growth(worst: dict[int, float]) -> dict[str, Any]:
    """The slope of the least-squares line on log-log axes, and its standard error."""
    from scipy import stats

    figures: dict[str, Any] = {"by_horizon": [{"rounds": n, "observed": worst[n]} for n in worst]}
    if len(worst) > 1 and min(worst.values()) > 0:
        fit = stats.linregress(np.log(list(worst)), np.log(list(worst.values())))
        figures["exponent"] = float(fit.slope)
        figures["exponent_error"] = float(fit.stderr) if len(worst) > 2 else None
    return figures


def note_if_rising(name: str, best: Trial, bench: Bench) -> None:
    """Say so if the worst sequence comes nearer still when it is stretched to twice the rounds."""
    longer, ratios = 2 * bench.arena.horizon, []
    # Nobody promised that the player can last so long.
    with contextlib.suppress(InputError, StrategyError), bench.lasting(longer):
        for script in stretches(best.candidate, longer)[:MATCHES_TO_LOOK_FURTHER]:
            if (trial := bench.measure(script)) and bench.legal(trial):
                ratios.append(trial.ratio or 0.0)
    if best.ratio is not None and 0 < _RISING * best.ratio < max(ratios, default=0.0):
        bench.notes.append(
            f"The ratio of {type(bench.arena.claimant).__name__} to its bound “{name}” is still"
            f" rising: its worst sequence, stretched to {longer:,} rounds, takes it from"
            f" {best.ratio:.3f} to {max(ratios):.3f}. Try more `rounds`, or `horizons`."
        )
