"""What a result is made of. Every string here is plain text, which whatever draws it escapes."""

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Self, TypeAlias

import attrs

from .marks import Chart as Chart
from .symbols import where
from .text import Numeral


@attrs.frozen
class Cell:
    text: str
    status: str = ""
    """A verdict, which colours the cell."""
    reason: str = ""
    """Why it is so: under the text on a page, and under the table in a terminal."""
    aside: str = ""
    """Small print, for which only a page has room."""
    figure: str = ""
    """Large print before the text."""
    share: float | None = None
    """Drawn as a bar, which is full at 1."""

    @classmethod
    def of(cls, status: str, reason: str | None = None) -> Self:
        return cls(status.replace("-", " "), status, reason or "")

    @classmethod
    def ratio(cls, ratio: float | None) -> Self:
        return cls("") if ratio is None else cls(Numeral(f"{ratio:z.3g}", ratio), share=ratio)


@attrs.frozen
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[Cell | str]]
    caption: str = ""
    words: int = 1
    """How many leading columns hold words. The others hold figures."""
    printed: int | None = None
    """How many rows a terminal shows, if not all. They are the last if this is negative."""
    verbose: bool = False
    """Whether it needs --verbose even in a brief section."""

    def holds_words(self, column: int) -> bool:
        cells = (row[column] for row in self.rows)
        return column < self.words or any(isinstance(c, Cell) and c.status for c in cells)

    @property
    def footnote(self) -> str:
        cells = [cell for row in self.rows[:200] for cell in row if isinstance(cell, Cell)]
        return f"{self.caption} {where(*(cell.aside for cell in cells))}".strip()


@attrs.frozen
class Claim:
    """A bound's statement, above the table of its verdicts. A terminal omits the small print."""

    name: str
    kind: str
    statement: str
    hypotheses: str
    source: str
    table: Table

    @property
    def symbols(self) -> str:
        return where(self.statement, self.hypotheses)


@attrs.frozen
class Remarks:
    lines: Sequence[str]
    alarming: bool = False
    """Whether they tell of work that failed, which is not for standard output."""


@attrs.frozen
class Replay:
    """The name of a file that lies with the results, and the command that reads it."""

    file: str
    command: str = "run"
    says: str = "Replay it with"


@attrs.frozen
class Figures:
    """What only a page shows. It is made only for one, as it may need logs and Matplotlib."""

    make: Callable[[], Iterable[Chart | Table]]
    most: int = 10

    def made(self) -> list["Block"]:
        """At most `most` of them, and a remark if there were more."""
        every = list(self.make())
        kept = sorted(every, key=lambda one: not (isinstance(one, Chart) and one.urgent))
        blocks: list[Block] = [one for one in every if one in kept[: self.most]]
        if len(every) > self.most:
            blocks += remarks([f"{self.most} of {len(every):,} figures of this kind are drawn."])
        return blocks


Answer: TypeAlias = dict[str, str]
"""Lines of a headline, each with its small print, such as the formula of the bound it names."""
Block: TypeAlias = Chart | Table | Claim | Remarks | Replay | Figures


@attrs.frozen
class Section:
    """One without blocks is left out."""

    title: str
    _blocks: Sequence[Block] | Callable[[], Iterable[Block]]
    """A function, if they are costly and a terminal may not show them."""
    lead: str = ""
    most: int = 30
    """How many of the blocks a page keeps."""
    brief: bool = False
    """Whether a terminal shows it without --verbose. One table should be, and any warning."""

    @functools.cached_property
    def blocks(self) -> Sequence[Block]:
        return list(self._blocks()) if callable(self._blocks) else self._blocks

    def illustrated(self) -> Self:
        """As a page shows it."""
        blocks: list[Block] = []
        for block in self.blocks[: self.most]:
            blocks += block.made() if isinstance(block, Figures) else [block]
        blocks += remarks(["summary.json has the rest."] * (len(self.blocks) > self.most))
        return attrs.evolve(self, blocks=blocks)


@attrs.frozen
class Page:
    summary: str
    verdict: Cell
    sections: Sequence[Section]
    failures: Sequence[str] = ()
    """Why parts of the work have no result."""
    headline: Sequence[str] = ()
    """The answer, in a sentence or two."""
    formulas: Sequence[str] = ()
    """Sentences that state the bounds which the headline names."""

    @property
    def small_print(self) -> str:
        """The formulas, and what the symbols in them and in the headline stand for."""
        symbols = where(*self.headline, *self.formulas)
        return " ".join(filter(None, [*dict.fromkeys(self.formulas), symbols]))

    @property
    def warning(self) -> Cell | None:
        """The verdict, unless all is well and the headline says more."""
        alarming = self.verdict.status in ("violated", "inconclusive")
        return self.verdict if alarming or not self.headline else None

    @property
    def table(self) -> Table | None:
        """The one that sums the result up."""
        blocks = (
            b for part in sorted(self.sections, key=lambda s: not s.brief) for b in part.blocks
        )
        return next((block for block in blocks if isinstance(block, Table)), None)


@attrs.frozen
class Topic:
    """What a module that `matches` lists adds to the page of a run."""

    sections: Sequence[Section] = ()
    """They come before those on regret."""
    headline: Sequence[str] = ()
    columns: Mapping[str, Callable[[Any], Cell | str]] = attrs.Factory(dict)
    """For the table of results: by its heading, what gives a column's cell for a `Summary`."""
    key: str = ""
    """What those columns mean."""
    replaces: Sequence[str] = ()
    """The titles of the usual sections that it shows better."""
    leads: bool = False
    """Whether it has the answer and the table, so that regret is left to --verbose."""


def remarks(lines: Iterable[str], alarming: bool = False) -> list[Block]:
    """A block of the distinct lines, or none if there are none."""
    distinct = list(dict.fromkeys(lines))
    return [Remarks(distinct, alarming)] if distinct else []


def overall(statuses: Sequence[str], what: str) -> Cell:
    """One line on many verdicts, for the top of a page."""
    said = {
        "violated": f"At least one {what} is violated",
        "inconclusive": f"No {what} is violated, but not all are settled",
        "not-refuted": f"No {what} is refuted",
        "holds-where-checked": f"Every {what} that applies holds at the rounds checked",
        "holds": f"Every {what} that applies holds",
    }
    status = next((status for status in said if status in statuses), "not-applicable")
    return Cell(said.get(status, f"No {what} applies"), status)
