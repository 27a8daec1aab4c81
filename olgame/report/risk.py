"""The page of `olgame risk`."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..cli.output import number
from ..runs.results import Run
from .blocks import (
    Cell,
    Chart,
    Claim,
    Page,
    Section,
    Table,
    charts_section,
    counted,
    listed,
    overall,
)
from .lines import Line, line_chart
from .regret import in_batches, settings
from .style import tick
from .tables import ratio_cell

_MOST_CHARTS = 8

Study = Mapping[str, Any]


def page(run: Run) -> Page:
    studies = run.as_dict()["studies"]
    charts = [_chart(batch, part) for batch, part in in_batches(studies)]
    lead = (
        "Each bound is on the expected excess risk, so repeats can refute it but never prove it."
        " Tightness is the mean over the bound."
    )
    sections = [
        charts_section("Excess risk", "", charts, _MOST_CHARTS),
        Section("Bounds", lead, [_claim(study) for study in studies]),
    ]
    statuses = [point["status"] for study in studies for point in study["points"]]
    return Page(counted(len(studies), "study", "studies"), overall(statuses, "bound"), sections)


def _name(study: Study) -> str:
    swept = {key.removeprefix("risk.studies."): value for key, value in study["sweep"].items()}
    return f"{study['name']}{settings(swept)}"


def _chart(studies: Sequence[Study], part: str) -> Chart:
    lines = []
    for owner, study in enumerate(studies):
        sizes, excess, low, high = (
            [point[key] for point in study["points"]]
            for key in ("samples", "excess", "low", "high")
        )
        lines.append(Line(_name(study), sizes, excess, owner=owner, bands=[(low, high)]))
        if bounded := [point for point in study["points"] if point["bound"] is not None]:
            broken = [(p["samples"], p["excess"]) for p in bounded if p["status"] == "violated"]
            label = f"{study['statement']} ({'exact mean' if bounded[0]['equality'] else 'bound'})"
            x, y = ([point[key] for point in bounded] for key in ("samples", "bound"))
            lines.append(Line(label, x, y, "guarantee", owner, broken_at=min(broken, default=None)))
    said = [
        f"Markers are means of {studies[0]['repeats']:,} samples, with their 95% intervals shaded."
        " A dashed line is the bound, where it applies."
    ]
    fitted = [study for study in studies if study["exponent"] is not None]
    if slopes := [
        f"{tick(round(study['exponent'], 2) + 0.0)} for {_name(study)}" for study in fitted
    ]:
        said.append(
            f"On logarithmic axes 1/√N has slope −0.5; the fitted slope is {listed(slopes, 7)}."
        )
    if any(point["approximate"] for study in studies for point in study["points"]):
        said.append("Some minimisers are approximate, as the tables say.")
    title = f"Excess risk against sample size{part}"
    return line_chart(title, " ".join(said), lines, ("examples N", "mean excess risk"))


def _claim(study: Study) -> Claim:
    rows: list[list[Cell | str]] = []
    for point in study["points"]:
        inexact = f"approximate in {counted(point['approximate'], 'repeat')}"
        rows.append(
            [
                f"{point['samples']:,}",
                Cell(number(point["excess"]), aside=inexact * bool(point["approximate"])),
                f"{number(point['low'])} to {number(point['high'])}",
                "" if point["bound"] is None else number(point["bound"]),
                Cell.of(point["status"], point["reason"]),
                ratio_cell(point["excess"] / point["bound"] if point["bound"] else None),
            ]
        )
    header = ["N", "mean excess risk", "95% interval", "bound", "verdict", "tightness"]
    sign = "=" if any(point["equality"] for point in study["points"]) else "≤"
    statement = study["statement"] and f"E excess risk {sign} {study['statement']}"
    setting = settings(study["parameters"]).removeprefix(", ")
    return Claim(_name(study), study["kind"], statement, "", setting, Table(header, rows, words=0))
