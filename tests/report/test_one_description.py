"""The terminal, the page and a notebook say the same of a result."""

import html
import subprocess
import sys
from pathlib import Path

import pytest

import olgame
from olgame.report import folder, matches

NOISY = {
    "rounds": 300,
    "game": {"kind": "classification", "dim": 8},
    "players": [{"kind": "perceptron"}],
    "adversaries": [{"kind": "margin", "noise": 0.3}],
}
COMMANDS = """
import sys
from olgame.cli import main

for command in (
    "run leader-fails --set compiled=false --set rounds=5",
    "value value-line --set rounds=2",
    "risk risk-least-squares --set repeats=2",
    "falsify falsify-hedge --set compiled=false --set rounds=2 --set falsify.budget=50",
):
    try:
        main(command.split())
    except SystemExit as stopped:
        assert stopped.code == 0, command
assert not {"matplotlib", "jinja2"} & sys.modules.keys()
"""


def test_the_reason_that_a_comparator_is_a_range_is_shown_everywhere(store, command, capsys):
    run = store(**NOISY)
    best = run.matches[0].comparator
    assert best.lower < best.loss
    assert command("report", "out") == 0
    page = Path("out/report.html").read_text(encoding="utf-8")
    for shown in (capsys.readouterr().out, html.unescape(page), html.unescape(run._repr_html_())):
        assert f"The comparator is a range: {best.reason}" in " ".join(shown.split())


def test_a_stored_study_shows_its_figures_in_a_notebook(store):
    store("value", rounds=6, game={"kind": "thresholds"})
    assert "<td>∞</td>" in olgame.load("out")._repr_html_()


def test_printing_a_result_loads_nothing_that_draws_a_page(tmp_path):
    subprocess.run([sys.executable, "-c", COMMANDS], check=True, cwd=tmp_path)


@pytest.mark.parametrize(
    ("flags", "built"), [("--out o --csv", 1), ("--out o --json", 1), ("--json", 0)]
)
def test_a_command_builds_its_page_at_most_once(command, monkeypatch, flags, built):
    runs, page = [], matches.page
    monkeypatch.setattr(matches, "page", lambda run: runs.append(run) or page(run))
    monkeypatch.setattr(folder, "files_of", lambda chart, *forms: {})
    brief = "--set", "rounds=3", "--set", "compiled=false"
    assert command("run", "leader-fails", *brief, *flags.split()) == 0
    assert len(runs) == built
    if built:
        first = Path("o/report.html").read_bytes()
        assert command("report", "o") == 0
        assert Path("o/report.html").read_bytes() == first
