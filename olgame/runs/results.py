"""A whole run: what `olgame.run` and `olgame.load` return."""

import functools
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import attrs

from ..base.arrays import data_frame
from ..hindsight.verdicts import json_ready
from ..scenario.keys import flatten
from .batches import Batch
from .records import Failure, MatchResult, regret_columns
from .statistics import Growth, Summary, fit_growth, summarise_repeats

_FEW_MATCHES = 100


@attrs.frozen(kw_only=True, eq=False, repr=False)
class Run:
    """The results of a scenario's matches."""

    command: str
    """What made it: "run", or else "value", "risk" or "falsify", which have only `as_dict`."""
    name: str
    """The scenario file's name, without its folder and extension."""
    scenario: Mapping[str, Any]
    """The scenario as it was played, with `--set` applied and the defaults filled in."""
    versions: Mapping[str, str]
    planned: int
    """How many matches the scenario has. A run that was stopped holds fewer."""
    batches: list[Batch]
    failures: list[Failure] = attrs.field(factory=list)
    folder: Path | None = None
    _document: Mapping[str, Any] | None = None

    @functools.cached_property
    def matches(self) -> list[MatchResult]:
        """Made on first use, as the run keeps its figures in columns."""
        return list(self._each_match())

    @property
    def finished(self) -> int:
        return sum(batch.size for batch in self.batches)

    @property
    def complete(self) -> bool:
        return self.finished == self.planned

    @property
    def violated(self) -> bool:
        """Whether some guarantee or lower bound was violated."""
        return any("violated" in each.statuses for same in self.summary for each in same.bounds)

    @functools.cached_property
    def summary(self) -> list[Summary]:
        """Means over the repeats, for each pairing at each point of the sweep."""
        return summarise_repeats(self.batches)

    @functools.cached_property
    def growth(self) -> list[Growth]:
        """The fitted exponent of regret in the horizon, where `rounds` was swept."""
        return fit_growth(self.summary)

    def as_dict(self) -> dict[str, Any]:
        """What `--json` prints. It holds nothing that depends on how or when the run was played."""
        if self._document is not None:
            return dict(self._document)
        return self._totals() | {"matches": [match.as_dict() for match in self._each_match()]}

    def as_json(self) -> Iterator[str]:
        """The text of `as_dict` in pieces, with a line for each match if they are many."""
        dumps = functools.partial(json.dumps, allow_nan=False)
        if self.planned <= _FEW_MATCHES:
            yield dumps(json_ready(self.as_dict()), indent=1) + "\n"
            return
        head, tail = self._totals_as_json.split('"matches": [', 1)
        yield head + '"matches": ['
        for place, match in enumerate(self._each_match()):
            yield f"{',' * bool(place)}\n  {dumps(match.as_dict())}"
        yield f"\n {tail}\n"

    @functools.cached_property
    def _totals_as_json(self) -> str:
        """Kept, as a run that is stored may be printed too."""
        return json.dumps(self._totals(), allow_nan=False, indent=1)

    def _totals(self) -> dict[str, Any]:
        document = {
            "format": 1,
            "complete": self.complete,
            "matches": [],
            "failures": [failure.as_dict() for failure in self.failures],
            "summary": [summary.as_dict() for summary in self.summary],
            "growth": [growth.as_dict() for growth in self.growth],
        }
        return dict(json_ready(document))

    def _each_match(self) -> Iterator[MatchResult]:
        return (match for batch in self.batches for match in batch.matches())

    def columns(self) -> dict[str, list[Any]]:
        """A flat table with a row for each match, as any data frame library takes it."""
        columns: dict[str, list[Any]] = {}
        for place, match in enumerate(self._each_match()):
            row = _flat(match)
            columns |= {name: [None] * place for name in row if name not in columns}
            for name, cells in columns.items():
                cells.append(row.get(name))
        return {name: _of_one_type(cells) for name, cells in columns.items()}

    def to_pandas(self) -> Any:
        """The table of `columns` as a pandas data frame."""
        return data_frame(self.columns())

    def _repr_html_(self) -> str:
        from ..report.notebook import run_html

        return run_html(self)

    def __repr__(self) -> str:
        if self.command != "run":
            return f"<Run of {self.name}: what olgame {self.command} found>"
        failed = f", {len(self.failures):,} failed" if self.failures else ""
        return f"<Run of {self.name}: {self.finished:,} of {self.planned:,} matches{failed}>"


def _flat(match: MatchResult) -> dict[str, Any]:
    row: dict[str, Any] = {"number": match.number}
    row |= {"player": match.player, "adversary": match.adversary, "repeat": match.repeat}
    row |= {f"sweep.{key}": value for key, value in match.sweep.items()}
    row |= {
        "rounds": match.rounds,
        "loss": match.loss,
        "comparator_loss": match.comparator.loss,
        "comparator_lower": match.comparator.lower,
        "exact": match.comparator.exact,
        "regret": match.regret,
    }
    if match.test_error is not None:
        row["test_error"] = match.test_error
    for each in match.regrets:
        row |= zip(regret_columns(each.name), (each.regret, each.at_most), strict=True)
    row |= {key: cell for key, cell in flatten(match.results).items() if key not in row}
    for bound in match.bounds:
        row |= {
            f"{bound.name}.{key}": getattr(bound, key) for key in ("value", "observed", "status")
        }
    return row


def _of_one_type(cells: list[Any]) -> list[Any]:
    """A swept key can hold tables, or numbers beside words; such a column becomes text."""
    kinds = {type(cell) for cell in cells if cell is not None}
    if kinds <= {int, float} or kinds in ({str}, {bool}):
        return cells
    if all(issubclass(kind, float) for kind in kinds - {int}):
        return [None if cell is None else float(cell) for cell in cells]
    return [cell if cell is None or isinstance(cell, str) else json.dumps(cell) for cell in cells]
