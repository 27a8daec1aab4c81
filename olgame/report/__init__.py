"""Pictures of results: the page and figures of a stored run, and a match in a notebook."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..runs.results import Run


def write_report(run: "Run") -> Path:
    """Write report.html and figures/ into a stored run's folder, and give the page's path."""
    from .folder import write  # Workers import `capture`, and must not pay for Matplotlib.

    return write(run)
