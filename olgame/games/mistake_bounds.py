"""The perceptrons' mistake bounds.

Among many classes, an update adds a vector of squared norm at most 2R² (R² for one class against
the rest), whose inner product with the weights is at most the player's `margin` ρ. Novikoff's
argument then goes through with 2R² + 2ρ (or R² + 2ρ) in place of R².
"""

import functools
import math
from typing import TYPE_CHECKING, Any

import numpy as np

from ..protocol.bounds import Bound

if TYPE_CHECKING:
    from ..protocol.prefix import Prefix


def radius_margin(kernel: Any = None, **changes: Any) -> Bound:
    """Novikoff's R²/γ², measured in the kernel's space if there is one."""

    def details(prefix: "Prefix") -> dict[str, Any]:
        found = prefix.separation(kernel)
        return {"radius": prefix.radius_in(kernel), "margin": found.margin, "exact": found.exact}

    fields: dict[str, Any] = {"limits": "updates"} | changes
    who = "the perceptron's " if fields.get("kind") == "reference" else ""
    return Bound(
        "radius-margin",
        lambda p: (1 / p.separation(kernel).margin * p.radius_in(kernel)) ** 2,
        statement=f"{who}{fields['limits']} ≤ R²/γ²",
        source="Novikoff 1962",
        hypotheses="‖x‖ ≤ R, and one unit vector u has y·u·x ≥ γ > 0 in every round",
        log10=lambda p: 2 * (math.log10(p.radius_in(kernel)) - p.separation(kernel).log10),
        details=details,
        **fields,
    )


def hinge_mistake_bound(kernel: Any = None) -> Bound:
    """The perceptron's bound without separability, at the best u of the game's ball."""

    def best(prefix: "Prefix") -> Any:
        return prefix.fit("hinge", ball=prefix.game.ball, kernel=kernel)

    def value(prefix: "Prefix") -> Any:
        hinge, reach = best(prefix).loss, prefix.radius_in(kernel) * best(prefix).norm
        return hinge + reach * np.sqrt(hinge) + reach**2

    return Bound(
        "radius-hinge",
        value,
        limits="updates",
        statement="updates ≤ H + R‖u‖√H + R²‖u‖², where H is the total hinge loss of u",
        for_any_comparator=True,
        hypotheses="‖x‖ ≤ R; it holds for any u, here the best of the game's ball",
        details=lambda prefix: {"hinge": best(prefix).loss, "norm": best(prefix).norm},
    )


def multiclass_mistake_bounds(kernel: Any, margin: float, one_vs_rest: bool) -> list[Bound]:
    """The guarantees of a multiclass perceptron that updates at leads of `margin` or less."""
    said = "R²" if one_vs_rest else "2R²"
    said = f"({said} + 2ρ)" if margin else said

    def growth(prefix: "Prefix") -> float:
        return (1 if one_vs_rest else 2) * prefix.radius_in(kernel) ** 2 + 2 * margin

    def separations(prefix: "Prefix") -> Any:
        if one_vs_rest:
            solve = functools.partial(prefix.game.separation_from_the_rest, kernel=kernel)
            classes = range(prefix.game.classes)
            return [prefix.shrinking(functools.partial(solve, c=c)) for c in classes]
        return [prefix.separation(kernel)]

    def details(prefix: "Prefix") -> dict[str, Any]:
        found = separations(prefix)
        return {
            "radius": prefix.radius_in(kernel),
            "margin": min(each.margin for each in found),
            "exact": all(each.exact for each in found),
        }

    def best(prefix: "Prefix") -> Any:
        return prefix.fit("hinge", ball=prefix.game.ball, kernel=kernel)

    def hinge_form(prefix: "Prefix") -> Any:
        hinge, reach = best(prefix).loss, growth(prefix) * best(prefix).norm ** 2
        return hinge + (reach * hinge) ** 0.5 + reach

    separable = Bound(
        "radius-margin",
        lambda prefix: sum(each.margin**-2 for each in separations(prefix)) * growth(prefix),
        limits="updates",
        statement=f"updates ≤ {said}/γ²" + ", summed over the classes" * one_vs_rest,
        source="Novikoff 1962" if one_vs_rest else "Crammer and Singer 2003",
        hypotheses="‖x‖ ≤ R, and each class has a margin γ > 0 against the rest"
        if one_vs_rest
        else "‖x‖ ≤ R, and weights of norm 1 put the true class ahead by γ > 0 in every round",
        details=details,
    )
    hinge = Bound(
        "radius-hinge",
        hinge_form,
        limits="updates",
        statement=f"updates ≤ H + √(A·H) + A, where A = {said}·‖U‖² and H is U's total hinge loss",
        for_any_comparator=True,
        hypotheses="‖x‖ ≤ R; it holds for any weights U, here the best found in the game's ball",
        details=lambda prefix: {"hinge": best(prefix).loss, "norm": best(prefix).norm},
    )
    return [separable] if one_vs_rest else [separable, hinge]
