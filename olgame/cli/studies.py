"""`olgame value`, `falsify`, `prove` and `risk`, whose result is one document."""

from abc import abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from ..base.progress import Progress
from .pipeline import Done, Pipeline

if TYPE_CHECKING:
    from ..runs.store import Folder
    from ..scenario import Scenario

Found: TypeAlias = tuple[dict[str, Any], dict[str, str]]
"""The document, and the texts of any files that go with it."""
Prepared: TypeAlias = tuple["Scenario", Callable[[Progress], Found]]
"""What to store of the scenario, and the work, which starts once the folder is held."""


class _Study(Pipeline):
    @abstractmethod
    def prepare(self, given: "Scenario", folder: Path | None) -> Prepared: ...

    def work(self, given: "Scenario", folder: "Folder | None", progress: Progress) -> Done:
        from ..base.asking import forbidden
        from ..base.writing import write
        from ..hindsight.verdicts import json_ready
        from ..runs.manifest import name_of
        from ..runs.results import Run

        command, path = type(self).__name__.lower(), folder.path if folder else None
        used, find = self.prepare(given, path)
        store = folder.await_document(command, used) if folder else None
        with forbidden(f"a human plays in `olgame run`; `olgame {command}` needs many matches"):
            document, files = find(progress)
        document = json_ready(document)  # as it is stored, so that one page serves for both
        known: dict[str, Any] = {"name": name_of(given), "scenario": given.table, "folder": path}
        run = Run(command=command, versions={}, planned=0, batches=[], document=document, **known)

        def keep() -> None:
            if store:
                store(document, files)
            else:
                for name, text in files.items():
                    write(Path(name), text)

        return Done(run, keep)


class Value(_Study):
    """Solve a scenario's game: its minimax regret and Rademacher averages at every horizon."""

    def prepare(self, given: "Scenario", folder: Path | None) -> Prepared:
        from ..exact.scenarios import solve_scenario, solved_part

        def find(progress: Progress) -> Found:
            progress("Solving", 0.0)
            return solve_scenario(given, abridged=not (self.as_json or folder)), {}

        return solved_part(given), find


class Falsify(_Study):
    """Search for what comes closest to breaking each guarantee and lower bound."""

    def prepare(self, given: "Scenario", folder: Path | None) -> Prepared:
        from ..proofs.scenario import pointed_to_proofs
        from ..search.scenario import search_scenario

        def find(progress: Progress) -> Found:
            document, files = search_scenario(given, folder, progress)
            return pointed_to_proofs(given, document), files

        return given, find


class Prove(_Study):
    """Find each player's exact worst case, with a certificate and a sequence that attains it."""

    def prepare(self, given: "Scenario", folder: Path | None) -> Prepared:
        from ..proofs.scenario import prove_scenario

        return given, lambda progress: prove_scenario(given, folder, progress)


class Risk(_Study):
    """Measure excess risk against sample size, beside the generalisation bounds."""

    def prepare(self, given: "Scenario", folder: Path | None) -> Prepared:
        from ..risk.scenario import measure, plan

        jobs = plan(given)
        return given, lambda progress: (measure(jobs, progress), {})
