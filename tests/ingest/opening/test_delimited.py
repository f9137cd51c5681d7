import numpy as np
import pandas as pd
import pytest

from surveyclv import InputError
from surveyclv.ingest.numbers import parse_numbers

CLEAN = "id,answer\nZoë,None\n007,N/A\n"
CELLS = {"id": ["Zoë", "007"], "answer": ["None", "N/A"]}


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        *(CLEAN.replace(",", separator) for separator in (";", "\t", "|", ", ")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", "\n\n", ",\n")),
        CLEAN.rstrip(),
        '"id","answer"\n"Zoë","None"\n"007","N/A"\n',
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Our customers,\nExported 2025-01-31,\n,\n" + CLEAN,
    ],
)
def test_however_a_file_is_saved_its_cells_are_the_same(opened, texts, text):
    cells = texts(opened(text.encode()))
    cells.pop("", None)
    assert cells == CELLS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("word", ["é", "Müller", "3 € – “año”"])
@pytest.mark.parametrize("rows_before", [0, 3000])
def test_usual_encodings_need_no_option(opened, texts, encoding, word, rows_before):
    text = "id,answer\n" + "a,b\n" * rows_before + f"c,{word}\n"
    cells = texts(opened(text.encode(encoding)))
    assert (list(cells), cells["answer"][-1]) == (["id", "answer"], word)


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        ("cp1251", "Иван"),
        ("shift_jis", "顧客"),
        ("mac-roman", "français"),
        ("latin-1", "ñ"),
        ("utf-16-le", "Иван"),
        ("utf-8-sig", "é"),
    ],
)
def test_other_encodings_can_be_named(opened, texts, encoding, word):
    table = opened(f"id,answer\na,{word}\n".encode(encoding), encoding=encoding)
    assert texts(table) == {"id": ["a"], "answer": [word]}


@pytest.mark.parametrize("encoding", ["mac-roman", "utf-16-le"])
def test_what_does_not_decode_names_the_option(opened, encoding):
    with pytest.raises(InputError, match="--encoding"):
        opened("id,answer\na,français\n".encode(encoding))


def test_rows_are_numbered_as_a_spreadsheet_shows_them(opened):
    table = opened('Title\n\nid,answer\na,"two\nlines"\n\n,\nb,x\n')
    assert table.rows.tolist() == [4, 7]


def test_a_row_of_totals_is_left_out_and_counted(opened):
    table = opened("id,amount\n1,2.5\n2,3.5\nTotal,6.0\n")
    assert [(g.reason, g.rows.tolist()) for g in table.left_out] == [("totals or footer row", [4])]


def test_a_wide_header_is_not_taken_for_one_long_cell(opened):
    names = [f"Question {i} " + "and so on " * 40 for i in range(400)]
    assert len(opened(f"{';'.join(names)}\n{';'.join('x' * 400)}\n").columns) == 400


MANY = "id,date,note\n" + "1,2024-01-01,x\n" * 100


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("\n,,\n", "is empty"),
        ("id,date\n", "header but no rows"),
        ("17,2024-01-01,9.50\n18,2024-01-02,3\n", "no header row"),
        (MANY + "2,2024-0", "ends in the middle of a row"),
        (MANY + '2,2024-01-01,"x\n3,2024-01-01,y\n', "quote in row 102 is never closed"),
        (MANY + '2,2024-01-01,"x\n3,2024-01-01,y\n4,2024-01-01,z"\n', "stray quote in row 102"),
        (MANY + "2,2024-01-01,x,y\n", "more cells than headings in row 102"),
        ("id,date\n1,2024-01-01\n2,2024-01-01,y\n", "more cells than headings in row 3"),
        (MANY + "2\x007,2024-01-01,x\n", "null characters"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_broken_file_is_refused_with_its_cause(opened, text, message):
    with pytest.raises(InputError, match=message):
        opened(text.encode())


def test_a_comment_may_run_over_several_lines(opened):
    assert len(opened(MANY + '2,2024-01-01,"Hello,\n\nGood, quick, cheap.\n\nBye"\n')) == 101


def test_a_headless_file_is_not_quoted(opened):
    with pytest.raises(InputError, match="no header row") as refusal:
        opened("ann@example.com,yes\nbob@example.com,no\n")
    assert "example.com" not in str(refusal.value)


@pytest.mark.parametrize("late", ["007", '"007"', " 007", "+7", "7E3", "7.10", "", "9" * 18, "A7"])
def test_an_id_that_only_looks_like_a_number_stays_as_written(opened, late):
    table = opened("id,answer\n" + "7,x\n" * 100 + f"{late},x\n")
    codes, values = table.ids(table.columns[0])
    assert values[codes[[0, -1]]].tolist() == ["7", late.strip('" ')]


@pytest.mark.parametrize("block", range(1, 8))
@pytest.mark.parametrize("end", ["", "\n"])
def test_a_leading_zero_is_seen_wherever_it_falls(opened, monkeypatch, block, end):
    monkeypatch.setattr("surveyclv.ingest.opening.numeric._BLOCK", block)
    table = opened("answer,id\n" + "x,7\n" * 70 + f"x,07{end}")
    assert table.ids(table.columns[1]).values.tolist() == ["7", "07"]


def test_ids_with_a_point_stay_apart(opened):
    table = opened("id,amount\n1.1,2.5\n1.10,2.50\n")
    assert table.ids(table.columns[0]).values.tolist() == ["1.1", "1.10"]


@pytest.mark.parametrize(("separator", "mark"), [(",", "."), (";", ","), ("\t", ".")])
def test_quantities_are_read_as_numbers_to_the_last_bit(opened, separator, mark):
    numbers = np.random.default_rng(0).lognormal(0, 8, 500)
    frame = pd.DataFrame({"id": range(500), "amount": numbers})
    table = opened(frame.to_csv(index=False, sep=separator, decimal=mark))
    assert [column.cells.dtype for column in table.columns] == [np.int64, float]
    assert (parse_numbers(table, table.columns[1]) == numbers).all()


def test_a_late_cell_of_text_among_numbers_is_still_understood(opened):
    table = opened("id,amount\n" + "1,2.5\n" * 100 + '2,"$1,200.50"\n3,\n')
    numbers = parse_numbers(table, table.columns[1], money=True)
    np.testing.assert_array_equal(numbers[-3:], [2.5, 1200.5, np.nan])


def test_a_late_point_in_whole_amounts_is_not_taken_for_decimals(opened):
    table = opened("id;amount\n" + "1;250\n" * 100 + "2;1.250\n")
    with pytest.raises(InputError, match="--decimal"):
        parse_numbers(table, table.columns[1], money=True)


def test_cells_are_the_same_without_arrow(opened, texts, monkeypatch):
    text = 'id,answer,n\n007,None,\nb,"two\nlines",3\nc\n'
    with_arrow = texts(opened(text))
    monkeypatch.setattr("surveyclv.ingest.opening.delimited._HAS_ARROW", False)
    assert texts(opened(text)) == with_arrow
    assert with_arrow["answer"] == ["None", "two lines", ""]
