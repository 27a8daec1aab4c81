"""Draws a result in a terminal. Users' text stays text: nothing here reads markup."""

import re
import sys
import textwrap
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import rich.table
from rich import box
from rich.console import Console
from rich.text import Text

from .blocks import Block, Cell, Claim, Figures, Page, Remarks, Replay, Table
from .symbols import where
from .text import legible, quoted

_PIPED_WIDTH, _PROSE = 160, 100
_STYLES = {"violated": "bold red", "inconclusive": "yellow", "holds": "green"}
_STYLES |= {"proved": "green", "attained": "cyan", "vacuous": "dim"}


def console(*, stderr: bool = False) -> Console:
    width = None if (sys.stderr if stderr else sys.stdout).isatty() else _PIPED_WIDTH
    return Console(stderr=stderr, width=width, markup=False, emoji=False, highlight=False)


def show(name: str, page: Page, folder: Path, verbose: bool = False) -> None:
    """Print the answer and its table or, if `verbose`, all but the figures and the failures.

    The result's files lie in `folder`.
    """
    screen = console()
    if not any(_is_printed(block) for part in page.sections for block in part.blocks):
        return
    _say(screen, "\n".join(page.headline), "bold")
    _say(screen, page.small_print, "dim")
    if verbose or page.warning:
        screen.print(_text(page.verdict))
    verbose = verbose or not any(part.brief for part in page.sections)
    for part in (part for part in page.sections if verbose or part.brief):
        blocks = list(filter(_is_printed, part.blocks))
        if verbose and blocks:
            screen.print(Text(f"\n{part.title}", "bold"))
            _say(screen, part.lead, "dim")
        for place, block in enumerate(blocks):
            if verbose or not (isinstance(block, Table) and block.verbose):
                screen.line(bool(place or part.lead or not verbose))
                _show_block(screen, block, folder)
    screen.line()
    _say(screen, f"{name}: {page.summary}." + " --verbose has the rest." * (not verbose), "dim")


def show_table(screen: Console, table: Table) -> None:
    rows = [[Cell(c) if isinstance(c, str) else c for c in row] for row in table.rows]
    count = table.printed or len(rows)
    rows, more = rows[count:] if count < 0 else rows[:count], len(rows) - abs(count)
    if count < 0 < more:
        screen.print(f"… after {more:,} more")
    if len(table.header) == 2:
        for what, said in rows:
            screen.print(_text(what) + ": " + _text(said))
    else:
        grid = rich.table.Table(
            box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True
        )
        for place, name in enumerate(table.header):
            words = table.holds_words(place)
            grid.add_column(_plain(name), justify="left" if words else "right", overflow="fold")
        for row in rows:
            grid.add_row(*map(_text, row))
        screen.print(grid)
    if min(count, more) > 0:
        screen.print(f"… and {more:,} more")
    for reason, style in _reasons(table, rows):
        _say(screen, reason, style)
    _say(screen, table.caption, "dim")


def _is_printed(block: Block) -> bool:
    return not (isinstance(block, Figures) or (isinstance(block, Remarks) and block.alarming))


def _show_block(screen: Console, block: Block, folder: Path) -> None:
    match block:
        case Table():
            show_table(screen, block)
        case Claim(name, kind, statement):
            _say(screen, f"{name} ({kind})" + f": {statement}" * bool(statement), "bold")
            _say(screen, where(statement), "dim")
            show_table(screen, block.table)
        case Remarks(lines):
            _say(screen, "\n".join(lines))
        case Replay(file, command, says):
            line = f"{says}: olgame {command} {quoted(folder / file)}"
            screen.print(legible(line), soft_wrap=True)


def _reasons(table: Table, rows: list[list[Cell]]) -> Iterator[tuple[str, str]]:
    """Each reason once, after the names of its rows or their verdict, and its style."""
    rows_of: dict[Cell, list[str]] = {}
    for row in rows:
        for cell in (cell for cell in row if cell.reason):
            name = ", ".join(part.text for part in row[: table.words or 1] if part is not cell)
            rows_of.setdefault(cell, []).append(name)
    verdicts = Counter(cell.text for row in rows for cell in row if cell.status)
    for cell, names in rows_of.items():
        if not table.words:
            whose = f"{table.header[0]} = {' and '.join(names)}"
        else:
            whose = cell.text if 1 < len(names) == verdicts[cell.text] else "; ".join(names)
        yield f"{whose}: {cell.reason.removesuffix('.')}.", "dim" * (cell.status != "violated")


def _say(screen: Console, text: str, style: str = "") -> None:
    """Prose, with a hanging indent. A long word, such as a path, stays whole."""
    wrapper = textwrap.TextWrapper(
        min(screen.width, _PROSE),
        subsequent_indent="  ",
        break_long_words=False,
        break_on_hyphens=False,
    )
    for line in _plain(text).splitlines():
        screen.print(Text(wrapper.fill(line), style), soft_wrap=True)


def _text(cell: Cell) -> Text:
    return Text(_plain(cell.text), _STYLES.get(cell.status, ""))


def _plain(text: str) -> str:
    # At a terminal's size these two subscripts, which fill the tables of a value, are a blur.
    return re.sub(r"\b(V|Rad)ₙ", r"\1_n", legible(text))
