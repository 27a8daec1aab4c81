"""A stored run's folder: holding it, writing to it, and reading it back."""

import contextlib
import functools
import itertools
import json
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import attrs

from ..base.errors import InputError
from ..base.writing import PARTIAL, write, writing_to
from ..hindsight.verdicts import json_ready
from ..scenario import Scenario
from ..scenario.paths import lexical, relocated
from .batches import Batch
from .ledger import FIGURES, PAGE, RESOLVED, SUMMARY_CSV, TABLES, Ledger
from .manifest import (
    MANIFEST,
    DamagedManifest,
    difference,
    json_digest,
    manifest_of,
    read_manifest,
)
from .records import Failure, known_fields
from .results import Run
from .sources import Sources
from .statistics import judge_expectations

if TYPE_CHECKING:
    from .parquet import BatchFile

SUMMARY, MATCHES = "summary.json", "matches"
_LOCK = ".olgame.lock"
_RESERVED = (SUMMARY, SUMMARY_CSV, RESOLVED, MATCHES, PAGE, FIGURES)


def load(folder: str | os.PathLike[str]) -> Run:
    """Read back what `--out` stored. A run that was stopped gives the matches that it finished."""
    folder = Path(os.path.expanduser(folder))
    manifest, summary = manifest_in(folder), _read_summary(folder)
    if manifest["command"] != "run":
        again = f"Repeat the `olgame {manifest['command']}` that made it."
        if summary is None:
            raise InputError(f"{folder} has no {SUMMARY}, as its command was stopped. {again}")
        if "id" in manifest and manifest.get("summary") != json_digest(summary):
            raise InputError(f"{folder / SUMMARY} is damaged, or is another run's. {again}")
        return attrs.evolve(assemble(manifest, [], [], folder), document=summary)
    batches = [_file(file, manifest).batch() for file in _match_files(folder, manifest)]
    failures = [Failure(**known_fields(Failure, f)) for f in (summary or {}).get("failures", [])]
    if "id" not in manifest and summary is not None:
        _compare(batches, summary, folder)
    return assemble(manifest, batches, failures, folder)


def assemble(
    manifest: Mapping[str, Any],
    batches: list[Batch],
    failures: list[Failure],
    folder: Path | None,
) -> Run:
    batches = sorted(batches, key=lambda batch: batch.slot.number)
    for one, other in itertools.pairwise(batches):
        if (twice := other.slot.number) < one.slot.number + one.size:
            raise InputError(f"{folder} holds match {twice} twice. Delete {_name_of(twice)}.")
    return Run(
        **{key: manifest[key] for key in ("command", "name", "scenario", "versions", "planned")},
        batches=judge_expectations(batches, manifest["scenario"].get("repeats", 1)),
        failures=sorted(failures, key=lambda failure: failure.number),
        folder=folder,
    )


class Folder(contextlib.ExitStack):
    """A run's folder. Once claimed or reopened, it is one command's alone until the `with` ends."""

    ledger: Ledger
    _manifest: Mapping[str, Any]

    def __init__(
        self, path: str | os.PathLike[str], overwrite: bool = False, wanted: Iterable[str] = ()
    ) -> None:
        """`wanted` names files that come last, so that one in the way is refused before work."""
        super().__init__()
        self.path, self._overwrite = Path(os.path.expanduser(path)), overwrite
        self._wanted = list(wanted)

    def reopen(self) -> Self:
        """Hold the run that is there."""
        manifest_in(self.path)
        self._lock()
        self.ledger = Ledger(self.path, manifest_in(self.path).get("files", ()))
        return self

    def claim(self, manifest: Mapping[str, Any], scenario: Scenario, sources: Sources) -> None:
        """Hold it for this run. It is new, holds earlier work of the same run, or is cleared."""
        self._hold(manifest, scenario, sources)
        self._begin(manifest, sources)

    def stored_batches(self) -> list[Batch]:
        """The matches that need not be played again. If there are others, the totals go."""
        stored, reached = [], 0
        for file in _match_files(self.path, self._manifest):
            with contextlib.suppress(InputError):
                if int(file.stem) >= reached:
                    stored.append(_file(file, self._manifest).batch())
                    reached = int(file.stem) + stored[-1].size
                    continue
            self._unlink([file])  # The batch that replaces it may start at another match.
        if sum(batch.size for batch in stored) < self._manifest["planned"]:
            self._unlink([self.path / SUMMARY])
            self.ledger.remove(self.ledger.names(SUMMARY_CSV, PAGE, f"{FIGURES}/*", f"{TABLES}/*"))
            copies = {f"{MATCHES}/{batch.slot.number:06}.csv" for batch in stored}
            self.ledger.remove({*self.ledger.names(f"{MATCHES}/*.csv")} - copies)
        return stored

    def store_batch(self, number: int, content: bytes) -> "BatchFile":
        from .parquet import sealed

        file = self.path.absolute() / _name_of(number)
        stored = _file(file, self._manifest)
        write(file, sealed(content, stored.owner))
        return stored

    def store_summary(self, text: Iterable[str]) -> None:
        write(self.path / SUMMARY, text)

    def await_document(self, command: str, scenario: Scenario) -> Callable[..., None]:
        """Hold it for `value`, `risk` or `falsify`, and give the function that stores the result.

        That takes the document and any further files. Until then an earlier run stays as it is.
        """
        cases = [scenario.case(point) for point in scenario.sweep()]
        sources = Sources.of(scenario, cases)
        manifest, check_sources = manifest_of(command, scenario, cases, sources, 0), sources.guard()
        self._hold(manifest, scenario, sources)

        def store(document: Mapping[str, Any], files: Mapping[str, str] | None = None) -> None:
            check_sources()
            files = files or {}
            self.ledger.check_free(files)
            stale = {*self.ledger.names("*.toml")} - {RESOLVED, *files}
            found = {"files": sorted(files), "summary": json_digest(json_ready(document))}
            self._begin(manifest | found, sources)
            self.ledger.remove(stale)
            self.ledger.write(files, files.__getitem__)
            _write_json(self.path / SUMMARY, document)

        return store

    def _hold(self, manifest: Mapping[str, Any], scenario: Scenario, sources: Sources) -> None:
        self._check(manifest)  # so that a folder which is refused gets no lock file
        self._lock()
        self._earlier = self._check(manifest)
        inputs = [Path(scenario.origin), *sources.data]
        self.ledger = Ledger(self.path, (self._earlier or {}).get("files", ()), inputs)
        self.ledger.check_free(self._wanted)
        if self._overwrite and not self.ledger.is_input(RESOLVED):
            self.ledger.check_free([RESOLVED])

    def _begin(self, manifest: Mapping[str, Any], sources: Sources) -> None:
        import tomli_w

        if self._earlier is not None and self._overwrite:
            # The old manifest stays to the last, so a half-cleared folder is still the old run's.
            self._unlink([self.path / SUMMARY, *_match_files(self.path, self._earlier)])
            self.ledger.remove(self.ledger.names("*"))
        self._manifest = manifest
        if self._earlier is None or self._overwrite or manifest["command"] != "run":
            _write_json(self.path / MANIFEST, manifest)
        if self.ledger.is_free(RESOLVED):
            full = functools.partial(lexical, sources.folder)  # so that it plays from any folder
            table = relocated(manifest["scenario"], lambda text: full(text) in sources.data, full)
            self.ledger.write([RESOLVED], lambda _: tomli_w.dumps(table))

    def _check(self, manifest: Mapping[str, Any]) -> dict[str, Any] | None:
        """The manifest of the run that the folder holds, which may be resumed or overwritten."""
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path} is a file, and --out takes a folder.")
        try:
            earlier = read_manifest(self.path)
        except DamagedManifest:
            if not self._overwrite:
                raise
            return {}
        if earlier is None:
            if taken := [name for name in _RESERVED if os.path.lexists(self.path / name)]:
                raise InputError(
                    f"{self.path / taken[0]} is in the way, and is no part of a stored run. "
                    "Move it, or give --out another folder."
                )
        elif not self._overwrite and (differs := difference(earlier, manifest)):
            raise InputError(
                f"{self.path} holds a different run: {differs}. "
                "Give --out another folder, or add --overwrite to replace that run."
            )
        return earlier

    def _lock(self) -> None:
        from filelock import FileLock, Timeout

        with writing_to(self.path):
            self.path.mkdir(parents=True, exist_ok=True)
            try:
                self.enter_context(FileLock(self.path / _LOCK, timeout=0))
            except Timeout:
                raise InputError(f"another olgame is writing to {self.path} now.") from None
        # What a command that was killed was writing.
        for place in (self.path, self.path / MATCHES, self.path / FIGURES, self.path / TABLES):
            self._unlink(list(place.glob(f".*{PARTIAL}")))

    def _unlink(self, files: Iterable[Path]) -> None:
        with writing_to(self.path):
            for file in files:
                file.unlink(missing_ok=True)


def manifest_in(folder: Path) -> dict[str, Any]:
    manifest = read_manifest(folder)
    if manifest is None:
        raise InputError(f"{folder} holds no stored run, as it has no {MANIFEST}. --out makes one.")
    return manifest


def _match_files(folder: Path, manifest: Mapping[str, Any]) -> list[Path]:
    # Absolute, since logs are read later and a notebook may have moved on by then.
    files = sorted((folder.absolute() / MATCHES).glob("[0-9]" * 6 + ".parquet"))
    return [file for file in files if not manifest or int(file.stem) < manifest["planned"]]


def _name_of(number: int) -> str:
    return f"{MATCHES}/{number:06}.parquet"


def _file(file: Path, manifest: Mapping[str, Any]) -> "BatchFile":
    from .parquet import BatchFile

    return BatchFile(file, f"{manifest['id']}/{file.stem}" if "id" in manifest else "")


def _compare(batches: list[Batch], summary: Mapping[str, Any], folder: Path) -> None:
    """Where matches have no seal, the summary is the only witness of whose they are."""
    listed = {plain["number"]: plain for plain in summary.get("matches", [])}
    for match in (match for batch in batches for match in batch.matches()):
        was, now = listed.get(match.number, {}), match.as_dict()
        if any(was.get(key) != now[key] for key in ("player", "adversary", "loss", "regret")):
            raise InputError(
                f"match {match.number} in {folder} is not the one that {SUMMARY} lists, so it is "
                "damaged or another run's. Delete its file to open the rest."
            )


def _read_summary(folder: Path) -> dict[str, Any] | None:
    try:
        with (folder / SUMMARY).open("rb") as lines:
            # Matches that have a line each are many, and their own files hold them.
            return dict(json.loads(b"".join(n for n in lines if not n.startswith(b'  {"number"'))))
    except FileNotFoundError:
        return None
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"{folder / SUMMARY} cannot be read ({error}). The command that made it mends it."
        ) from None


def _write_json(file: Path, document: Mapping[str, Any]) -> None:
    write(file, json.dumps(json_ready(document), indent=1, allow_nan=False) + "\n")
