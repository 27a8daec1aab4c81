"""run.json, which says what a stored run is, and how two runs differ."""

import functools
import hashlib
import json
import platform
import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..base.errors import InputError
from ..scenario import Case, Scenario
from .ledger import LEDGER
from .plan import resolved_table
from .sources import Sources

MANIFEST, FORMAT = "run.json", 2
_LIBRARIES = ("olgame", "numpy", "numba", "scipy", "clarabel", "scikit-learn", "pyarrow")
_NEEDED = {"format", "command", "name", "planned", "scenario", "versions", "fingerprints"}
_OPENING = b'{\n "format": '


class DamagedManifest(InputError):
    """The folder is olgame's, but nothing says which run it holds."""


def manifest_of(
    command: str, scenario: Scenario, cases: list[Case], sources: Sources, planned: int
) -> dict[str, Any]:
    versions = _versions()
    # Nothing tells whether an object will play as it did, so such a run is never resumed.
    as_given = command == "risk" or scenario.holds_objects
    asked = (
        secrets.token_hex()
        if scenario.holds_objects
        else json_digest([scenario.table, [[*g.axes] for g in scenario.sweep().grids]])
    )
    fingerprints = {"scenario": asked, **sources.fingerprints()}
    manifest = {
        "format": FORMAT,
        "command": command,
        "id": json_digest([command, versions["olgame"], fingerprints]),
        "name": name_of(scenario),
        "planned": planned,
        # A study of risk has no game, and other defaults than a match.
        "scenario": scenario.table if as_given else resolved_table(scenario, cases),
        "versions": versions,
        "fingerprints": fingerprints,
    }
    return dict(json.loads(json.dumps(manifest, default=str)))


@functools.cache  # Reading them outlasts a small run, and what is imported does not change.
def _versions() -> Mapping[str, str]:
    from importlib.metadata import version

    return {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}


def name_of(scenario: Scenario) -> str:
    return Path(scenario.origin).name.removesuffix(".toml")


def json_digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()


def read_manifest(folder: Path) -> dict[str, Any] | None:
    file = folder / MANIFEST
    try:
        content = file.read_bytes()
        manifest = dict(json.loads(content))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise InputError(f"{file} cannot be read: {error.strerror}.") from None
    except (ValueError, TypeError):
        manifest = {}
    if isinstance(number := manifest.get("format"), int) and number > FORMAT:
        raise InputError(
            f"{folder} is stored in format {number}, and this olgame reads up to {FORMAT}. "
            "Upgrade olgame to open it."
        )
    if manifest.keys() >= _NEEDED:
        return manifest
    opening = content[: len(_OPENING)].rstrip(b"\0")
    if not manifest and (_OPENING.startswith(opening) or (folder / LEDGER).exists()):
        raise DamagedManifest(
            f"{file} is damaged. Repeat the command that made it, with --overwrite."
        )
    raise InputError(f"{file} was not written by olgame. Move it, or use another folder.")


def difference(earlier: Mapping[str, Any], now: Mapping[str, Any]) -> str | None:
    if earlier["command"] != now["command"]:
        return f"it was made by `olgame {earlier['command']}`"
    if (version := earlier["versions"].get("olgame")) != now["versions"]["olgame"]:
        return f"it was made by olgame {version}"
    if earlier["format"] < FORMAT:
        return "it was made by an earlier olgame"
    old, new = earlier["fingerprints"], now["fingerprints"]
    if old.get("scenario") != new["scenario"]:
        was, asked = earlier["scenario"], now["scenario"]
        keys = ", ".join(key for key in {**was, **asked} if was.get(key) != asked.get(key))
        return "its scenario differs" + (f" in {keys}" if keys else "")
    for group in ("code", "data"):
        before = old.get(group, {})
        if changed := [n for n in {**before, **new[group]} if before.get(n) != new[group].get(n)]:
            return f"the {group} in {', '.join(changed)} has changed"
    return None if earlier.get("id") == now["id"] else f"its {MANIFEST} has been altered"
