"""The manual's examples and the shipped scenarios run. docs/architecture.md has the conventions."""

import inspect
import re
import shlex
import sys
import types
from pathlib import Path

import pytest
from commands import exit_status

from olgame.scenario import read_scenario, shipped_scenarios

ROOT = Path(__file__).parent.parent
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)
FILE_NAME = re.compile(r"# ([\w-]+\.(?:py|toml|csv))\n")


def run_commands(block):
    for line in re.findall(r"^\$ olgame (.*)", block.replace("\\\n", " "), re.MULTILINE):
        expected = re.search(r"# exits (\d)", line)
        status = exit_status(*shlex.split(line, comments=True))
        assert status == (int(expected[1]) if expected else 0), line


def run_python(block, scope, page):
    before = dict(scope)
    exec(compile(block, page, "exec"), scope)
    for name, value in list(scope.items()):
        if name.startswith("test_") and inspect.isfunction(value) and value is not before.get(name):
            value()


def blocks_of(page):
    return BLOCK.findall(PAGES[page].read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    "page", [page for page in PAGES if {"python", "console"} & dict(blocks_of(page)).keys()]
)
def test_the_examples_of_a_page_run(page, tmp_path, monkeypatch, no_pdfs):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    module = types.ModuleType("manual")
    monkeypatch.setitem(sys.modules, "manual", module)
    for language, block in blocks_of(page):
        if named := FILE_NAME.match(block):
            body = block[named.end() :] if named[1].endswith(".csv") else block
            Path(named[1]).write_text(body, encoding="utf-8")
        elif language == "python":
            run_python(block, vars(module), page)
        elif language == "console":
            run_commands(block)


@pytest.mark.parametrize("page", PAGES)
def test_the_links_of_a_page_lead_somewhere(page):
    prose = BLOCK.sub("", PAGES[page].read_text(encoding="utf-8"))
    targets = re.findall(r"\]\(([\w./-]+)(?:#[\w-]*)?\)", prose)
    assert [target for target in targets if not (PAGES[page].parent / target).exists()] == []


@pytest.mark.parametrize("name", shipped_scenarios())
def test_a_shipped_scenario_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # `prove` writes its certificates here.
    text = shipped_scenarios()[name].read_text(encoding="utf-8")
    scenario = read_scenario(name)
    if "outside data" in text:
        assert scenario.case().players
        return
    # Compiling every pairing would take minutes. The strategies' own checks cover that path.
    quicker = ["--set", "compiled=false"] if scenario.command == "run" else []
    if scenario.table.get("repeats", 1) > 3:
        quicker += ["--set", "repeats=3"]
    expected = re.search(r"exits with (\d)", text)
    status = exit_status(scenario.command, name, *quicker)
    assert status == (int(expected[1]) if expected else 0)
