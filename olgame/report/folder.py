"""Writes a run's page, figures and tables into its folder."""

import base64
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomli_w

from ..base import writing
from ..base.errors import InputError, OlgameError
from ..runs.ledger import FIGURES, PAGE, SUMMARY_CSV, TABLES
from ..runs.store import Folder, load, manifest_in
from . import exports, web
from .blocks import Page, Section
from .marks import THEMES, Chart
from .markup import template
from .pages import page_of
from .stills import files_of
from .text import slug

_LATEX = f"{TABLES}/summary.tex"


def illustrated(page: Page) -> tuple[list[Section], list[Chart]]:
    sections = [part for section in page.sections if (part := section.illustrated()).blocks]
    return sections, [one for part in sections for one in part.blocks if isinstance(one, Chart)]


def write(folder: Folder, page: Page) -> Path:
    """Write report.html and figures/ into a stored run's folder, and give the page's path."""
    manifest = manifest_in(folder.path)
    sections, charts = illustrated(page)
    stems = {chart: f"{FIGURES}/{slug(chart.title, at)}" for at, chart in enumerate(charts, 1)}
    files = {
        f"{stem}.{form}": content
        for chart, stem in stems.items()
        for form, content in files_of(chart.for_a_slide, "png", "pdf").items()
    }
    files |= {_LATEX: exports.as_latex(page.table)} if page.table else {}
    files[PAGE] = (
        template("page.html")
        .render(
            run=manifest,
            page=page,
            sections=sections,
            charts=charts,
            stems=stems,
            scenario=tomli_w.dumps(manifest["scenario"]),
            themes=THEMES,
            web=web,
            exports=exports,
            encoded=lambda content: base64.b64encode(content).decode(),
        )
        .encode()
    )
    try:
        _replace(folder, files, f"{FIGURES}/*")
    except OlgameError as error:
        raise OlgameError(f"{error} `olgame report {folder.path}` tries again.") from None
    return folder.path / PAGE


def save_figure(folder: Path, number: int, file: Path, **choices: Any) -> None:
    """One figure of a stored run, with the `choices` that `Chart.picked` takes."""
    if (form := file.suffix.lower()[1:]) not in ("pdf", "png", "svg"):
        raise InputError(f"{file} must end in .pdf, .png or .svg")
    _, charts = illustrated(page_of(load(folder)))
    if not 0 < number <= len(charts):
        titles = "".join(f"\n{at}. {chart.title}" for at, chart in enumerate(charts, 1))
        raise InputError(f"{folder} has no figure {number}. It has{titles or ' none.'}")
    chart = charts[number - 1].picked(**choices)
    writing.write(file, files_of(chart if choices["panels"] else chart.for_a_slide, form)[form])


def write_tables(folder: Folder, page: Page, leading: bool) -> None:
    """Every table as CSV and, if `leading`, the one that sums the result up as summary.csv."""
    files = {f"{TABLES}/{name}.csv": exports.as_csv(one) for name, one in exports.tables_of(page)}
    files |= {SUMMARY_CSV: exports.as_csv(page.table)} if page.table and leading else {}
    _replace(folder, files, f"{TABLES}/*.csv")


def _replace(folder: Folder, files: Mapping[str, bytes], earlier: str) -> None:
    folder.ledger.write(files, files.__getitem__)
    folder.ledger.remove({*folder.ledger.names(earlier)} - files.keys())
