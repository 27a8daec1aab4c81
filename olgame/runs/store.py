"""A stored run's folder: claiming it, writing to it atomically, and reading it back."""

import contextlib
import hashlib
import json
import os
import platform
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import attrs

from ..errors import InputError, OlgameError
from ..scenario import Case, Scenario
from ..verdicts import json_ready
from .plan import resolved_table
from .records import Failure, MatchResult, known_fields
from .results import FORMAT, Run
from .sources import IN_A_FILE, Sources, lexical
from .statistics import judge_expectations

MANIFEST, SUMMARY, MATCHES = "run.json", "summary.json", "matches"
_RESOLVED, _LOCK = "resolved.toml", ".olgame.lock"
_OURS = (SUMMARY, "summary.csv", _RESOLVED, MATCHES, "report.html", "figures", MANIFEST)
_LIBRARIES = ("olgame", "numpy", "numba", "scipy", "clarabel", "scikit-learn", "pyarrow")


def load(folder: str | os.PathLike[str]) -> Run:
    """Read back what `--out` stored. A run that was stopped gives the matches that it finished."""
    folder = Path(folder)
    manifest = _read_manifest(folder)
    if manifest is None:
        raise InputError(f"{folder} holds no stored run, as it has no {MANIFEST}. --out makes one.")
    summary = _read_json(folder / SUMMARY)
    if manifest["command"] != "run":
        if summary is None:
            raise InputError(
                f"{folder} has no {SUMMARY}: `olgame {manifest['command']}` was stopped."
            )
        return attrs.evolve(assemble(manifest, [], [], folder), document=summary)
    from .parquet import MatchFile

    # An absolute path, since logs are read later and a notebook may have moved on by then.
    matches = [MatchFile(file).result() for file in match_files(folder.absolute())]
    failures = [Failure(**known_fields(Failure, f)) for f in (summary or {}).get("failures", [])]
    return assemble(manifest, matches, failures, folder)


def assemble(
    manifest: Mapping[str, Any],
    matches: list[MatchResult],
    failures: list[Failure],
    folder: Path | None,
) -> Run:
    matches = sorted(matches, key=lambda match: match.number)
    return Run(
        **{key: manifest[key] for key in ("command", "name", "scenario", "versions", "planned")},
        matches=judge_expectations(matches, manifest["scenario"].get("repeats", 1)),
        failures=sorted(failures, key=lambda failure: failure.number),
        folder=folder,
    )


def manifest_of(
    command: str, scenario: Scenario, cases: list[Case], sources: Sources, planned: int
) -> dict[str, Any]:
    from importlib.metadata import version

    table = json.dumps([scenario.table, scenario.sweep_points()], sort_keys=True, default=str)
    manifest = {
        "format": FORMAT,
        "command": command,
        "name": name_of(scenario),
        "planned": planned,
        "scenario": resolved_table(scenario, cases),
        "versions": {"python": platform.python_version()} | {n: version(n) for n in _LIBRARIES},
        "fingerprints": {
            "scenario": hashlib.sha256(table.encode()).hexdigest(),
            **sources.fingerprints(),
        },
    }
    return dict(json.loads(json.dumps(manifest, default=str)))


def name_of(scenario: Scenario) -> str:
    return Path(scenario.origin).name.removesuffix(".toml")


def match_file(folder: Path, number: int) -> Path:
    return folder / MATCHES / f"{number:06}.parquet"


def match_files(folder: Path) -> list[Path]:
    # Only our own names: a file manager's "000001 copy.parquet" would count a match twice.
    return sorted((folder / MATCHES).glob("[0-9]" * 6 + ".parquet"))


@contextlib.contextmanager
def claimed(
    folder: Path, manifest: Mapping[str, Any], scenario: Scenario, overwrite: bool
) -> Iterator[None]:
    """Hold the folder for this run alone. It is new, or holds earlier work of the same run."""
    import tomli_w
    from filelock import FileLock, Timeout

    _check(folder, manifest, overwrite)
    lock = FileLock(folder / _LOCK, timeout=0)
    with _writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            raise InputError(f"another olgame is writing to {folder} now.") from None
    try:
        earlier = _check(folder, manifest, overwrite)
        if earlier is not None and overwrite:
            _clear(folder, earlier, scenario)
        if earlier is None or overwrite:
            write_json(folder / MANIFEST, manifest)
        table = _with_absolute_kinds(manifest["scenario"], scenario.folder)
        if not _is_origin(folder / _RESOLVED, scenario):
            write(folder / _RESOLVED, tomli_w.dumps(table))
        yield
    finally:
        lock.release()


def check_folder(folder: Path, command: str, scenario: Scenario, overwrite: bool = False) -> None:
    """Refuse at once a folder that `store_document` would refuse after long work."""
    _check(folder, _document_manifest(command, scenario), overwrite)


def store_document(
    folder: Path,
    command: str,
    scenario: Scenario,
    document: Mapping[str, Any],
    overwrite: bool = False,
    files: Mapping[str, str | bytes] | None = None,
) -> None:
    """Store what `value`, `risk` or `falsify` found, with any further files of its own."""
    files = files or {}
    manifest = _document_manifest(command, scenario) | {"files": sorted(files)}
    with claimed(folder, manifest, scenario, overwrite):
        earlier = _read_manifest(folder) or {}
        _remove(folder, {*earlier.get("files", ())} - {*files}, scenario)
        write_json(folder / MANIFEST, manifest)
        for name, content in files.items():
            write(folder / name, content)
        write_json(folder / SUMMARY, document)


def draw_report(folder: Path) -> Path:
    """Draw a stored run's page, and give its path."""
    from ..report import write_report

    with _writing(folder):
        return write_report(load(folder))


def write(file: Path, content: str | bytes) -> None:
    """Leave the whole new file or the old one, even if the process or the power fails."""
    partial = file.with_name(f".{file.name}.partial")
    with _writing(file):
        file.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as stream:
                stream.write(content.encode() if isinstance(content, str) else content)
                stream.flush()
                os.fsync(stream.fileno())
            partial.replace(file)
        finally:
            partial.unlink(missing_ok=True)


def write_json(file: Path, document: Mapping[str, Any]) -> None:
    write(file, json.dumps(json_ready(document), indent=1, allow_nan=False) + "\n")


@contextlib.contextmanager
def _writing(place: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OlgameError(
            f"cannot write {place}: {error.strerror or error}. Whatever was stored is kept, and "
            "once this is mended the same command goes on from there."
        ) from None


def _document_manifest(command: str, scenario: Scenario) -> dict[str, Any]:
    cases = [scenario.case(point) for point in scenario.sweep_points()]
    return manifest_of(command, scenario, cases, Sources.of(scenario, cases), 0)


def _check(folder: Path, manifest: Mapping[str, Any], overwrite: bool) -> dict[str, Any] | None:
    """The manifest of the run that the folder holds, which may be resumed or overwritten."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, and --out takes a folder.")
    earlier = _read_manifest(folder)
    own = {*_OURS, *earlier.get("files", ())} if earlier else set()
    for name in (*_OURS, *manifest.get("files", ())):
        if name not in own and (folder / name).exists():
            raise InputError(
                f"{folder / name} is in the way, and is no part of a stored run. "
                "Move it, or give --out another folder."
            )
    if earlier is not None and not overwrite and (difference := _difference(earlier, manifest)):
        raise InputError(
            f"{folder} holds a different run: {difference}. "
            "Give --out another folder, or add --overwrite to replace that run."
        )
    return earlier


def _difference(earlier: Mapping[str, Any], now: Mapping[str, Any]) -> str | None:
    if earlier["command"] != now["command"]:
        return f"it was made by `olgame {earlier['command']}`"
    if (version := earlier["versions"].get("olgame")) != now["versions"]["olgame"]:
        return f"it was made by olgame {version}"
    old, new = earlier["fingerprints"], now["fingerprints"]
    if old.get("scenario") != new["scenario"]:
        was, asked = earlier["scenario"], now["scenario"]
        keys = ", ".join(key for key in {**was, **asked} if was.get(key) != asked.get(key))
        return "its scenario differs" + (f" in {keys}" if keys else "")
    for group in ("code", "data"):
        before = old.get(group, {})
        if changed := [n for n in {**before, **new[group]} if before.get(n) != new[group].get(n)]:
            return f"the {group} in {', '.join(changed)} has changed"
    return None


def _clear(folder: Path, earlier: Mapping[str, Any], scenario: Scenario) -> None:
    # The old manifest stays to the last, so a half-cleared folder is still known as the old run's.
    _remove(folder, {*_OURS, *earlier.get("files", ())} - {MANIFEST}, scenario)


def _remove(folder: Path, names: set[str], scenario: Scenario) -> None:
    with _writing(folder):
        for place in folder.iterdir():
            if place.name not in names or _is_origin(place, scenario):
                continue
            if place.is_dir() and not place.is_symlink():
                shutil.rmtree(place)
            else:
                place.unlink()


def _is_origin(file: Path, scenario: Scenario) -> bool:
    return file.resolve() == Path(scenario.origin).resolve()


def _read_manifest(folder: Path) -> dict[str, Any] | None:
    manifest = _read_json(folder / MANIFEST)
    if manifest is None:
        return None
    if isinstance(number := manifest.get("format"), int) and number > FORMAT:
        raise InputError(
            f"{folder} is stored in format {number}, and this olgame reads up to {FORMAT}. "
            "Upgrade olgame to open it."
        )
    needed = {"format", "command", "name", "planned", "scenario", "versions", "fingerprints"}
    if not needed <= manifest.keys():
        raise InputError(f"{folder / MANIFEST} was not written by olgame.")
    return manifest


def _read_json(file: Path) -> dict[str, Any] | None:
    try:
        return dict(json.loads(file.read_bytes()))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"{file} cannot be read: {error}") from None


def _with_absolute_kinds(value: Any, folder: Path, key: str = "") -> Any:
    """The table with full paths to strategies' files, so that it plays from any folder."""
    if isinstance(value, dict):
        return {name: _with_absolute_kinds(item, folder, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_with_absolute_kinds(item, folder, key) for item in value]
    if isinstance(value, str) and key != "name" and (own := IN_A_FILE.fullmatch(value)):
        return f"{lexical(folder / Path(own[1]).expanduser())}{own[2]}"
    return value
