"""Scenario files: reading them, overriding their keys, and building what they describe."""

from .cases import Case, Entry, Scenario
from .files import read_scenario, shipped_scenarios
from .parameters import build, describe

__all__ = ["Case", "Entry", "Scenario", "build", "describe", "read_scenario", "shipped_scenarios"]
