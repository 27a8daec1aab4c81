"""Finds the module that describes a command's results."""

import importlib

from ..base.errors import InputError
from ..runs.results import Run
from .blocks import Page

_MODULES = {"run": "matches", "prove": "proofs"}
_MODULES |= {name: name for name in ("value", "risk", "falsify")}


def page_of(run: Run) -> Page:
    if run.command not in _MODULES:
        raise InputError(f"this release cannot draw the results of `olgame {run.command}`")
    page: Page = importlib.import_module(f"{__package__}.{_MODULES[run.command]}").page(run)
    return page


def outcome_of(run: Run) -> Page:
    """A page with the verdict and the failures, and perhaps no more."""
    if run.command != "run":
        return page_of(run)
    from .matches import outcome

    return outcome(run)
