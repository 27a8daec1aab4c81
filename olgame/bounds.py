"""A bound: a theorem's statement, with its value as a plain function of a prefix."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import attrs

from .errors import InputError

if TYPE_CHECKING:
    from .prefix import Prefix

Kind: TypeAlias = Literal["guarantee", "lower", "reference"]


@attrs.frozen(kw_only=True)
class Bound:
    """Any of its functions may raise `NotApplicable`, as `prefix.margin` does on noisy data."""

    name: str = attrs.field(kw_only=False)
    value: Callable[["Prefix"], float] = attrs.field(kw_only=False)
    kind: Kind = attrs.field(
        default="guarantee", validator=attrs.validators.in_(("guarantee", "lower", "reference"))
    )
    statement: str = ""
    source: str = ""
    hypotheses: str = ""

    unless: Callable[["Prefix"], str | None] | None = None
    """Checks the hypotheses: it gives the reason why they fail, or None."""

    limits: str = "regret"
    """What is bounded: "regret", "loss", "mistakes", a counter, or a label for `observed`."""

    observed: Callable[["Prefix"], float] | None = None

    every_prefix: bool = True
    """False if it holds at the horizon only."""

    in_expectation: bool = False

    span: Callable[["Prefix"], tuple[float, float]] | None = None
    """For a bound in expectation, the least and most that can be observed; by default ∓rounds."""

    log10: Callable[["Prefix"], float] | None = None
    """The value's logarithm, for when the value is too large for a float."""

    details: Callable[["Prefix"], Mapping[str, Any]] | None = None
    """Figures to report beside the value, such as R and γ."""

    def __attrs_post_init__(self) -> None:
        if not callable(self.value):
            raise InputError(
                f"the value of the bound {self.name!r} must be a function of a prefix, such as"
                f" `lambda prefix: {self.value!r}`"
            )

    def observe(self, prefix: "Prefix") -> float:
        if self.observed is not None:
            return float(self.observed(prefix))
        if self.limits in ("regret", "loss", "mistakes"):
            return float(getattr(prefix, self.limits))
        return prefix.counter(self.limits)
