"""The names of a run's pairings, for messages and reports alike."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # They need NumPy, which `olgame --help` does not wait for.
    from .records import Slot
    from .statistics import Growth, Summary


def setting(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def settings(sweep: Mapping[str, Any]) -> str:
    return "".join(f", {key} = {setting(value)}" for key, value in sweep.items())


def pairing(item: "Slot | Summary | Growth", sweep: Mapping[str, Any] | None = None) -> str:
    point = item.sweep if sweep is None else sweep
    return f"{item.player} against {item.adversary}{settings(point)}"
