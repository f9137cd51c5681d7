import gzip
import zipfile

import openpyxl
import pandas as pd
import pytest

from surveyclv import InputError, read
from surveyclv.ingest.limits import LARGE_WORKBOOK_BYTES, LONGEST_CELL, LONGEST_LINE, MOST_COLUMNS

LOG = "customer_id,date\n" + "a,2024-01-01\n" * 100


def test_a_cell_may_be_as_long_as_in_excel_and_no_longer(save):
    assert len(read(save(f"{LOG}{'x' * LONGEST_CELL},2024-01-02\n"))) == 2
    with pytest.raises(InputError, match=r"longer than 32,767 characters \(row 102\)"):
        read(save(f"{LOG}{'x' * (LONGEST_CELL + 1)},2024-01-02\n"))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: "x" * (LONGEST_CELL + 1) + LOG, "cell longer than"),
        (lambda: '"' + LOG * 200, "quote that is never closed"),
        (lambda: "x" * (LONGEST_LINE + 1), "line longer than 10 MB"),
        (lambda: "a," * MOST_COLUMNS + "a\n1\n", "more than 16,384 columns"),
        (lambda: "a," * 10_000 + "\n" + "1\n" * 10_000, "more than 50,000,000 cells"),
    ],
)
def test_text_past_a_limit_is_refused(save, make, message):
    with pytest.raises(InputError, match=message):
        read(save(make().encode()))


def test_a_file_that_is_too_large_is_refused(save, monkeypatch):
    monkeypatch.setattr("surveyclv.ingest.opening.MOST_FILE_BYTES", 1000)
    with pytest.raises(InputError, match="larger than"):
        read(save(LOG))


def test_running_out_of_memory_is_said_plainly(save, monkeypatch):
    def fail(*arguments, **keywords):
        raise MemoryError

    monkeypatch.setattr(pd, "read_csv", fail)
    with pytest.raises(InputError, match="not enough memory"):
        read(save(LOG))


def test_an_archive_that_unpacks_too_far_is_refused(save, tmp_path, monkeypatch):
    monkeypatch.setattr("surveyclv.ingest.opening.formats.MOST_UNPACKED_BYTES", 1000)
    with zipfile.ZipFile(tmp_path / "log.zip", "w") as archive:
        archive.writestr("log.csv", LOG)
    for path in (tmp_path / "log.zip", save(gzip.compress(LOG.encode()))):
        with pytest.raises(InputError, match="unpacks to more than"):
            read(path)


def test_a_small_workbook_that_unpacks_to_a_large_one_is_refused(tmp_path):
    openpyxl.Workbook().save(path := tmp_path / "book.xlsx")
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * LARGE_WORKBOOK_BYTES)
    with pytest.raises(InputError, match="unpacks to more than 20 MB"):
        read(path)


def test_a_parquet_file_of_too_many_cells_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("surveyclv.ingest.opening.frames.MOST_CELLS", 1000)
    pd.DataFrame({"a": 0}, index=range(200_000)).to_parquet(tmp_path / "zeros.parquet")
    with pytest.raises(InputError, match="cells"):
        read(tmp_path / "zeros.parquet")


@pytest.mark.parametrize("corner", ["XFD1048576", "XFD3100"])
def test_a_sheet_that_spans_too_many_cells_is_refused(tmp_path, corner):
    book = openpyxl.Workbook()
    book.active["XFC1" if corner == "XFD3100" else "A1"] = book.active[corner] = "x"
    book.save(path := tmp_path / "book.xlsx")
    with pytest.raises(InputError, match="spans more than 50,000,000 cells"):
        read(path)
