import gc
import os
import sys
from contextlib import nullcontext
from dataclasses import dataclass
from importlib.metadata import distribution

import pandas as pd
import pytest
from hypothesis import settings

from surveyclv.cli import main
from surveyclv.options import as_flag, spelled

# The tests run in parallel, and threads would only get in each other's way.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# The workers inherit this. Without it, glibc hands memory back and faults it in again all the time.
os.environ.setdefault("MALLOC_TOP_PAD_", str(2**28))
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=30)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share costly fixtures go to one worker: a file's, the page's, or the reports'.

    The smallest groups run last, so the top folder's few slow tests are one group too.
    """
    for item in items:
        folder = item.path.parent.name
        group = folder if folder in ("app", "report", "tests") else f"{folder}.{item.path.stem}"
        item.add_marker(pytest.mark.xdist_group(group))


def pytest_collection_finish():
    """As in the command, tracing the libraries' objects again and again would take a tenth."""
    gc.freeze()
    gc.set_threshold(100_000)


@pytest.fixture(autouse=True, scope="module")
def options_as_flags(request):
    """Errors are matched as the command words them. test_spelling.py covers Python's wording."""
    with nullcontext() if request.path.name == "test_spelling.py" else spelled(as_flag):
        yield


@dataclass
class Run:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(monkeypatch, capsys):
    """Run the command in this process, as a user would type it."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["surveyclv", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit_:
            main()
        return Run(exit_.value.code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def cdnow_folder():
    """Where the lifetimes wheel keeps Fader and Hardie's CDNOW data."""
    return distribution("lifetimes").locate_file("lifetimes/datasets")


@pytest.fixture(scope="session")
def cdnow_log(cdnow_folder):
    names = ["customer_id", "number", "date", "cds", "amount"]
    path = cdnow_folder / "CDNOW_sample.txt"
    return pd.read_csv(path, sep=r"\s+", names=names, dtype={"customer_id": str})
