"""Rows that are written in bulk must read back as those that XlsxWriter writes."""

from datetime import date, timedelta
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook
from python_calamine import CalamineWorkbook

from surveyclv.report.content import Section, Table
from surveyclv.report.formats import DAY, PRECISE, period_ends
from surveyclv.report.formulas import BLANK, Formula
from surveyclv.report.wording import Wording
from surveyclv.report.workbook import flow, workbook

NUMBERS = [0.0, -1.5, 1e-300, 3e22, np.nan, np.inf, 7.0, 0.125, 2.0, 5.0]


def written(*tables):
    return workbook([Section("Long", "Long", tables)], "", None, Wording())


def test_every_customer_keeps_their_id_and_number():
    ids = ["a", "007", "=1+1", ' <r>&"</r> ', "a\x01b", "_x0041_", "a\r\nb", "𝄞é", 12, "z"]
    frame = pd.DataFrame({"ID": ids, "Value": NUMBERS})
    file = BytesIO(written(Table("customers", "Customers", frame, {"Value": PRECISE})))
    book = CalamineWorkbook.from_filelike(file)
    _, *rows = book.get_sheet_by_name("Customers", load_merged_cells=False).to_python()
    assert rows == [[i, n if np.isfinite(n) else ""] for i, n in zip(ids, NUMBERS, strict=True)]


@pytest.mark.parametrize("data_only", [False, True])
def test_long_tables_are_the_same_either_way(monkeypatch, data_only):
    doubled = 'IF([Number]<0,"–",2*[Number])'
    columns = {
        "Day": [date(2024, 2, 20) + timedelta(days) for days in range(30)],
        "Number": NUMBERS * 3,
        "Twice": [Formula(doubled, 2 * n if 0 <= n < np.inf else BLANK) for n in NUMBERS * 3],
    }
    table = Table(
        "a", "A", pd.DataFrame(columns), {"Day": DAY, "Number": PRECISE, "Twice": PRECISE}
    )

    def cells():
        sheet = load_workbook(BytesIO(written(table, table)), data_only=data_only)["Long"]
        return [
            (cell.value, cell.number_format, sheet.row_dimensions[cell.row].height)
            for row in sheet
            for cell in row
        ]

    in_bulk = cells()
    monkeypatch.setattr(flow, "_FEWEST_IN_BULK", np.inf)
    assert in_bulk == cells()


def test_periods_end_as_calendar_months_do():
    months, day = np.arange(-14, 27), pd.Timedelta(days=1)
    for today in pd.date_range("2023-12-27", "2024-03-02"):
        ends = [(today + day + pd.DateOffset(months=n) - day).date() for n in months.tolist()]
        assert period_ends(months, today.date(), "Month") == ("Month to", ends)
