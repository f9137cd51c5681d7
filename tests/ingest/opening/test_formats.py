import gzip
import io
import random
import re
import shutil
import subprocess
import sys
import zipfile
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import openpyxl
import pandas as pd
import pyreadstat
import pytest

from surveyclv import InputError, read

LOG = pd.DataFrame(
    {
        "customer_id": ["007", "Zoë", "007"],
        "date": pd.to_datetime(["2024-01-05", "2024-02-01", "2024-03-20"]),
        "amount": [10.5, 20.0, 30.25],
    }
)


def zipped(**members):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def contents(book):
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def as_strict(data):
    """The same workbook under the namespaces of Strict Open XML."""
    usual = rb"http://schemas.openxmlformats.org/(spreadsheetml|officeDocument)/2006"
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    strict = rb"http://purl.oclc.org/ooxml/\1"
    return zipped(**{name: re.sub(usual, strict, member) for name, member in members.items()})


# orders.xls and orders.ods hold these rows, as LibreOffice saves them.
ROWS = [list(LOG), *LOG.to_numpy().tolist()]
CSV = LOG.to_csv(index=False).encode()
WRITERS = {
    "csv": lambda path: path.write_bytes(CSV),
    "tsv": lambda path: LOG.to_csv(path, index=False, sep="\t", encoding="utf-16"),
    "xlsx": lambda path: path.write_bytes(contents(workbook(Orders=ROWS))),
    "strict xlsx": lambda path: path.write_bytes(as_strict(contents(workbook(Orders=ROWS)))),
    "xls": lambda path: shutil.copy(Path(__file__).with_name("orders.xls"), path),
    "ods": lambda path: shutil.copy(Path(__file__).with_name("orders.ods"), path),
    "parquet": LOG.to_parquet,
    "spss": lambda path: pyreadstat.write_sav(LOG, path),
    "stata": lambda path: LOG.to_stata(path, write_index=False, version=118),
    "old stata": lambda path: LOG.to_stata(path, write_index=False, version=114),
    "zip": lambda path: path.write_bytes(zipped(orders=CSV)),
    "gzip": lambda path: path.write_bytes(gzip.compress(CSV)),
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_format_is_known_by_its_contents_and_not_its_name(tmp_path, name):
    WRITERS[name](path := tmp_path / "données 顧客.csv")
    customers = read(path)
    assert customers.id.tolist() == ["007", "Zoë"]
    assert customers.first_min.tolist() == [75, 48]
    assert customers.spend_min.tolist() == [30.25, 20]
    assert customers.audit.source == path.name


@pytest.mark.parametrize("name", ["xlsx", "xls", "ods", "parquet", "spss", "stata", "zip", "gzip"])
def test_half_a_file_is_refused(tmp_path, name):
    WRITERS[name](path := tmp_path / "orders")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match="damaged or cut off"):
        read(path)


@pytest.mark.parametrize("name", ["csv", "tsv", "xlsx", "xls", "zip"])
def test_a_mutated_file_gives_a_result_or_a_refusal(tmp_path, name):
    WRITERS[name](path := tmp_path / "orders")
    whole, generator, results = path.read_bytes(), random.Random(0), []
    for _ in range(25):
        data = bytearray(whole)
        at = generator.randrange(len(data))
        data[at : at + generator.randrange(3)] = generator.choices(b'",;\n\0\xe9.-0', k=1)
        path.write_bytes(data)
        with suppress(InputError):
            results.append(read(path))
    assert results
    assert all(customers.is_possible.all() for customers in results)


@pytest.mark.parametrize("name", ["spss", "stata"])
def test_a_missing_extra_is_named(tmp_path, monkeypatch, name):
    WRITERS[name](path := tmp_path / "orders")
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(InputError, match=r'pip install "\.\[spss\]"'):
        read(path)


def test_a_csv_file_imports_no_other_reader(save):
    code = (
        "import sys, surveyclv; surveyclv.read(sys.argv[1]);"
        "print(*{'openpyxl', 'python_calamine', 'pyreadstat', 'typer', 'mpmath'}"
        " & set(sys.modules))"
    )
    run = subprocess.run([sys.executable, "-c", code, save(CSV)], capture_output=True, check=True)
    assert not run.stdout.strip()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(99), "damaged"),
        (b"<html><table><tr><td>1</td></tr></table></html>", "web page"),
        ("<!DOCTYPE html>".encode("utf-16"), "web page"),
        (b"%PDF-1.7\n", "PDF"),
        (b"\x89PNG\r\n", "picture"),
        ('[{"id": 1}]'.encode("utf-8-sig"), "JSON"),
        (zipped(a="1", b="2"), "nor a zip of one file"),
    ],
    ids=range(7),
)
def test_what_is_no_table_is_called_what_it_is(save, content, message):
    with pytest.raises(InputError, match=message):
        read(save(content, "report.xls"))


def test_what_is_no_file_is_refused(tmp_path):
    for source, message in [
        (tmp_path, "is a folder"),
        (tmp_path / "gone.csv", "Cannot open"),
        ("~$gone.xlsx", "Cannot open"),
        ([1, 2], "Give a path, or a pandas, Polars, Arrow or DuckDB table"),
    ]:
        with pytest.raises(InputError, match=message):
            read(source)


def test_an_option_that_cannot_apply_is_refused(save):
    with pytest.raises(InputError, match="--sheet does not apply"):
        read(save(CSV), sheet="Orders")
    with pytest.raises(InputError, match="--encoding does not apply"):
        read(save(contents(workbook(Orders=ROWS))), encoding="cp1251")


def test_the_sheet_with_the_data_is_found(opened):
    book = workbook(Notes=[["Topic", "Note"], ["a", "b"]], Empty=[], Orders=[["2024"], [], *ROWS])
    table = opened(contents(book))
    assert table.source == 'data.csv, sheet "Orders"'
    assert table.rows.tolist() == [4, 5, 6]


def test_two_sheets_of_data_need_a_choice(opened):
    book = workbook(North=ROWS, South=ROWS[:2])
    with pytest.raises(InputError, match=r"North.*South.*--sheet"):
        opened(contents(book))
    assert len(opened(contents(book), sheet="south")) == 1
    with pytest.raises(InputError, match=r'no sheet "West".*"North", "South"'):
        opened(contents(book), sheet="West")
    book["North"].sheet_state, book.active = "hidden", 1
    assert len(opened(contents(book))) == 1


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (datetime(2024, 3, 9), "mmm-yy", "2024-03-09"),
        (datetime(2024, 6, 3), "d-mmm", "2024-06-03"),
        (datetime(2024, 6, 3), '[$-407]dddd", "d. mmmm', "2024-06-03"),
        ("#DIV/0!", "0.00", "#DIV/0!"),
        (7.0, "0.00", "7"),
        (7, "00000", "00007"),
    ],
)
def test_a_cell_is_its_value_with_any_leading_zeros(opened, texts, value, number_format, shown):
    book = workbook(Sheet=[["id", "answer"], ["a", value]])
    book["Sheet"]["B2"].number_format = number_format
    assert texts(opened(contents(book)))["answer"] == [shown]


@pytest.mark.parametrize("number_format", ["mmm-yy", "[$-407]mmmm\\ yyyy"])
def test_a_typed_month_is_a_month_in_a_list_and_a_day_in_a_log(save, number_format):
    march, day = datetime(2024, 3, 1), datetime(2023, 5, 17)
    book = workbook(
        List=[["id", "first_purchase", "last_purchase"], [1, march, march], [2, day, march]],
        Log=[["customer_id", "date"], [1, march], [1, datetime(2024, 4, 1)]],
    )
    for sheet, cells in {"List": ("B2", "C2", "C3"), "Log": ("B2", "B3")}.items():
        for cell in cells:
            book[sheet][cell].number_format = number_format
    path = save(contents(book), "book.xlsx")
    listed = read(path, sheet="List", as_of="2024-04-30")
    assert (listed.first_min.tolist(), listed.first_max.tolist()) == ([30, 349], [61, 349])
    assert (listed.last_min.tolist(), listed.last_max.tolist()) == ([30, 30], [61, 61])
    assert read(path, sheet="Log").first_min == [31]


@pytest.mark.parametrize("program", ["SPSS", "Stata"])
def test_value_labels_stand_in_for_codes(tmp_path, opened, texts, program):
    path, labels = tmp_path / "survey", {1: "This year", 2: "Last year", 3: "Before that"}
    details = {"column_labels": ["Respondent", "When did you last buy?"]}
    if program == "SPSS":
        frame, labels[98] = pd.DataFrame({"id": [1, 2, 3, 4], "q1": [2, 1, 98, 99]}), "Forgot"
        details |= {"missing_ranges": {"q1": [{"lo": 98, "hi": 99}]}}
        pyreadstat.write_sav(frame, path, variable_value_labels={"q1": labels}, **details)
    else:
        frame, labels["a"] = pd.DataFrame({"id": [1, 2, 3, 4], "q1": [2, 1, "a", "b"]}), "Forgot"
        details |= {"missing_user_values": {"q1": ["a", "b"]}}
        pyreadstat.write_dta(frame, path, variable_value_labels={"q1": labels}, **details)
    table = opened(path)
    assert texts(table)["When did you last buy?"] == ["Last year", "This year", "Forgot", ""]
    assert (table.columns[1].code, table.columns[1].options) == ("q1", tuple(labels.values()))


def test_a_dataframe_is_not_changed_and_its_index_is_a_column(opened):
    frame = LOG.set_index("customer_id")
    before = frame.copy()
    assert read(frame).id.tolist() == ["007", "Zoë"]
    pd.testing.assert_frame_equal(frame, before)
    assert opened(frame).rows.tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("form", "a_day"), [("%tdnn/dd/CCYY", 1), ("%-tdD_m_Y", 1), ("%d", 1), ("%tcDDmonCCYY", 864e5)]
)
def test_any_of_statas_date_formats_is_a_date(tmp_path, form, a_day):
    days = (LOG.date - pd.Timestamp("1960-01-01")).dt.days * float(a_day)
    path = tmp_path / "log.dta"
    pyreadstat.write_dta(LOG.assign(date=days), path, variable_format={"date": form})
    assert str(read(path).audit.as_of) == "2024-03-20"


def test_an_amount_declared_missing_is_missing(tmp_path):
    details = {
        "variable_value_labels": {"amount": {-99: "Not recorded"}},
        "missing_ranges": {"amount": [-99]},
    }
    pyreadstat.write_sav(LOG.assign(amount=[10.5, -99, 30]), path := tmp_path / "log", **details)
    assert pd.isna(read(path).spend_min).tolist() == [False, True]


def test_a_bad_byte_in_a_labelled_file_is_located(tmp_path):
    WRITERS["spss"](path := tmp_path / "log.sav")
    path.write_bytes(path.read_bytes().replace("ë".encode(), b"\xebs"))
    with pytest.raises(InputError, match=r"not valid UTF-8, in row 2.*--encoding"):
        read(path)
    assert read(path, encoding="cp1252").id.tolist() == ["007", "Zoës"]


def test_sheets_with_the_same_headings_can_be_joined(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "years.xlsx") as book:
        LOG[:1].to_excel(book, sheet_name="First", index=False)
        LOG[1:].to_excel(book, sheet_name="Rest", index=False)
        pd.DataFrame({"Notes": ["Prices rose in April"]}).to_excel(book, sheet_name="Notes")
    with pytest.raises(InputError, match="all of them, joined"):
        read(path)
    joined = read(path, sheet="*")
    assert joined.audit.totals == read(LOG).audit.totals
    assert read(path, mapping=joined.audit.mapping).audit.rows_read == len(LOG)
