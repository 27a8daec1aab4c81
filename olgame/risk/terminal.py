"""Prints the result of `olgame risk`."""

from collections.abc import Iterator
from typing import Any

from rich.text import Text

from ..cli import output

_COLUMNS = ("N", "excess risk", "95% interval", "bound", "ratio", "verdict")


def show(document: dict[str, Any]) -> None:
    console = output.console()
    for study in document["studies"]:
        sweep = (f"{key.rpartition('.')[2]} = {value}" for key, value in study["sweep"].items())
        console.print(Text(output.printable(", ".join([study["name"], *sweep])), style="bold"))
        relation = "=" if any(point["equality"] for point in study["points"]) else "≤"
        claim = f"E excess risk {relation} {study['statement'] or 'its bound'}"
        console.print(output.printable(f"{claim}; means of {study['repeats']:,} repeats"))
        console.print(output.table(_COLUMNS, map(_row, study["points"]), _COLUMNS[:-1]))
        for note in _notes(study):
            console.print(Text(output.printable(note), style="dim"))
        console.print()
    console.print(
        "Excess risk is the expected loss of what N examples teach, less the least in the class.\n"
        "The bounds are on its mean, which sampling can refute but never prove.",
        style="dim",
    )


def _row(point: dict[str, Any]) -> list[object]:
    bound, status = point["bound"], point["status"]
    return [
        f"{point['samples']:,}",
        f"{point['excess']:.3g}",
        f"{point['low']:.3g} to {point['high']:.3g}",
        "" if bound is None else f"{bound:.3g}",
        f"{point['excess'] / bound:.3f}" if bound else "",
        Text(status.replace("-", " "), style="bold red" if status == "violated" else ""),
    ]


def _notes(study: dict[str, Any]) -> Iterator[str]:
    if study["exponent"] is not None:
        yield f"Over these sizes, the excess risk goes as N^{study['exponent']:z.2f}."
    sizes_by_reason: dict[str, list[str]] = {}
    for point in study["points"]:
        if point["reason"]:
            sizes_by_reason.setdefault(point["reason"], []).append(f"{point['samples']:,}")
        if point["approximate"]:
            yield (
                f"N = {point['samples']:,}: the minimiser is approximate in "
                f"{point['approximate']:,} repeats. On average its loss on the sample is within"
                f" {point['shortfall']:.2g} of the least, which the verdict allows for."
            )
    for reason, sizes in sizes_by_reason.items():
        yield f"N = {' and '.join(sizes)}: {reason}."
