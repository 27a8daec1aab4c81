"""Plays matches on a Dask cluster, whose workers need olgame but none of the user's files."""

import collections
import contextlib
import functools
import importlib
import queue
import shutil
import sys
import tempfile
import threading
import time
import uuid
import warnings
from collections.abc import Generator, Iterable
from concurrent.futures import CancelledError
from importlib.metadata import version
from pathlib import Path
from typing import Any

import attrs

from ..errors import InputError, OlgameError
from ..scenario.keys import with_values
from .plan import Job
from .playing import LOST_WORKER, Outcome, Played, failure, play_job
from .sources import Sources, lexical

CONNECT_SECONDS = 10
WORKERLESS_SECONDS = 60
_MOST_SUBMITTED = 4096
_RESUME = "Matches stored with --out are kept, and the same command plays the rest."


@attrs.frozen
class Parcel:
    """The user's code and data, by their paths on the user's machine."""

    label: str
    olgame_version: str
    files: dict[str, bytes]
    import_roots: list[str]
    home: str = attrs.field(factory=lambda: str(Path.home()))


def play_on_cluster(
    jobs: Iterable[Job], address: str, sources: Sources
) -> Generator[Outcome, None, None]:
    """Outcomes as they come. The scheduler gives a lost worker's matches to the others."""
    try:
        import distributed
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install distributed") from None
    files = {str(file): file.read_bytes() for file in sources.data | sources.own_code}
    parcel = Parcel(uuid.uuid4().hex, version("olgame"), files, [*map(str, sources.import_roots)])
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
    with client, warnings.catch_warnings():
        # As a task's result, unlike scattered data, the parcel outlives the workers that hold it.
        warnings.filterwarnings("ignore", "Sending large graph")
        sent = client.submit(_as_given, parcel, pure=False)
        yield from _gather(client, collections.deque(jobs), sent)


def _gather(
    client: Any, waiting: collections.deque[Job], parcel: Any
) -> Generator[Outcome, None, None]:
    from distributed import KilledWorker

    running: dict[str, Job] = {}
    held: dict[str, Any] = {}  # Dask drops a task once its future is dropped.
    ended: queue.SimpleQueue[Any] = queue.SimpleQueue()
    last_seen = time.monotonic()
    while waiting or running:
        try:
            while waiting and len(running) < _MOST_SUBMITTED:
                future = client.submit(_play_remotely, job := waiting.popleft(), parcel, pure=False)
                running[future.key], held[future.key] = job, future
                future.add_done_callback(ended.put)
            try:
                future = ended.get(timeout=1)
            except queue.Empty:
                if client.nthreads():
                    last_seen = time.monotonic()
                elif time.monotonic() - last_seen > WORKERLESS_SECONDS:
                    lack = f"the cluster has had no workers for {WORKERLESS_SECONDS} seconds"
                    raise OlgameError(f"{lack}. {_RESUME}") from None
                continue
            job, last_seen = running.pop(future.key), time.monotonic()
            try:
                outcome = held.pop(future.key).result()
            except KilledWorker:
                outcome = failure(job, LOST_WORKER)
        except ImportError as error:
            raise OlgameError(f"the cluster needs this version of olgame too: {error}") from None
        except (OSError, CancelledError) as error:
            raise OlgameError(f"the cluster failed or was lost ({error}). {_RESUME}") from None
        yield outcome


def _as_given(parcel: Parcel) -> Parcel:
    return parcel


class _Unpacked:
    """The one parcel that this worker has on disk and on its import path."""

    lock = threading.Lock()
    label = ""
    root = Path()


class _Cancelled(BaseException):
    """Not an Exception, which would be blamed on a strategy."""


def _play_remotely(job: Job, parcel: Parcel) -> Outcome | None:
    from distributed import get_worker

    if (here := version("olgame")) != parcel.olgame_version:
        raise InputError(f"a worker has olgame {here}, but this is {parcel.olgame_version}")
    worker = get_worker()
    progress = functools.partial(_stop_if_cancelled, worker, worker.get_current_task())
    # Imports and BLAS settings belong to the whole process, so its threads take turns.
    with _Unpacked.lock, contextlib.suppress(_Cancelled):
        if _Unpacked.label != parcel.label:
            _unpack(parcel, worker.local_directory)
        folder = _mirrored(job.scenario.folder)
        folder.mkdir(parents=True, exist_ok=True)
        table = _redirected(with_values(job.scenario.table, job.point), parcel)
        scenario = attrs.evolve(job.scenario, table=table, folder=folder)
        outcome = play_job(attrs.evolve(job, scenario=scenario, point={}), progress)
        if isinstance(outcome, Played):
            return outcome
        return failure(job, outcome.error.replace(str(_Unpacked.root), ""))
    return None


def _stop_if_cancelled(worker: Any, key: str, played: int, horizon: int) -> None:
    """Dask cannot interrupt a task, so a match that nobody waits for has to end itself."""
    if getattr(worker.state.tasks.get(key), "state", None) == "cancelled":
        raise _Cancelled


def _unpack(parcel: Parcel, scratch: str) -> None:
    if _Unpacked.label:
        _forget(_Unpacked.root)
    _Unpacked.label, _Unpacked.root = "", Path(tempfile.mkdtemp("-olgame", dir=scratch)).resolve()
    for name, content in parcel.files.items():
        file = _mirrored(name)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
    sys.path[:0] = [str(_mirrored(root)) for root in parcel.import_roots]
    importlib.invalidate_caches()
    _Unpacked.label = parcel.label


def _forget(root: Path) -> None:
    """Drop an earlier run's modules, or an edited helper file would go on running its old code."""
    for name, module in list(sys.modules.items()):
        held = getattr(module, "__dict__", {})
        if str(root) in f"{held.get('__file__')} {getattr(held.get('__path__'), '_path', '')}":
            del sys.modules[name]
    sys.path[:] = [entry for entry in sys.path if not entry.startswith(str(root))]
    shutil.rmtree(root, ignore_errors=True)


def _mirrored(path: str | Path) -> Path:
    """The copy keeps the whole path below one folder, so relative paths lead where they did."""
    return _Unpacked.root.joinpath(*Path(path).parts[1:])


def _redirected(value: Any, parcel: Parcel, key: str = "") -> Any:
    """The table, with each full path to one of the parcel's files leading to the copy."""
    if isinstance(value, dict):
        return {name: _redirected(item, parcel, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_redirected(item, parcel, key) for item in value]
    if not isinstance(value, str) or key == "name":
        return value
    path, colon, name = value.rpartition(":") if ".py:" in value else (value, "", "")
    full = parcel.home + path[1:] if path.startswith("~/") else path
    if Path(full).is_absolute() and str(lexical(full)) in parcel.files:
        return f"{_mirrored(lexical(full))}{colon}{name}"
    return value
