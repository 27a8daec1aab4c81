import gc
import os
from pathlib import Path

import pytest

# Test workers share few cores, and BLAS threads would only fight over them.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Compiling leaves millions of live objects, which the default would scan again and again.
gc.set_threshold(100_000, 20, 100)


@pytest.fixture(scope="session")
def data_dir():
    """The folder of public data sets, which stay out of the project."""
    folder = os.environ.get("OLGAME_DATA")
    if not folder:
        pytest.skip("OLGAME_DATA does not name a folder of public data sets")
    return Path(folder).resolve()


@pytest.fixture
def no_pdfs(monkeypatch):
    """A report's figures are drawn as PNG alone, since a PDF more than doubles the time."""
    from olgame.report import folder, stills

    def files_of(chart, *forms):
        return stills.files_of(chart, *forms[:1])

    monkeypatch.setattr(folder, "files_of", files_of)
