import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from surveyclv.ingest.books import read_books


@pytest.fixture
def truth():
    """Two and a half simulated years, with a peak each December."""
    months = pd.period_range("2022-01", "2024-06", freq="M")
    orders = [900 + 10 * i + 37 * (i * 7 % 5) + 600 * (m.month == 12) for i, m in enumerate(months)]
    revenue = [round(41.37 * count + 13.1 * (i % 4), 2) for i, count in enumerate(orders)]
    return pd.DataFrame({"month": months, "orders": orders, "revenue": revenue})


@pytest.fixture
def saved(save):
    """Some text, rows saved as CSV, or sheets of rows saved as a workbook. A frame stays one."""

    def write(content=None, **sheets):
        if sheets:
            book = openpyxl.Workbook()
            book.remove(book.active)
            for title, rows in sheets.items():
                sheet = book.create_sheet(title)
                for row in rows:
                    sheet.append(row)
            book.save(stream := io.BytesIO())
            content = stream.getvalue()
        elif isinstance(content, list):
            csv.writer(text := io.StringIO()).writerows(content)
            content = text.getvalue().encode()
        return content if isinstance(content, pd.DataFrame) else save(content)

    return write


@pytest.fixture
def books(saved):
    """The sales in what `saved` takes. Every reading is checked against that of its own mapping."""

    def read(content=None, as_of=None, mapping=None, columns=None, settings=None, **sheets):
        source = saved(content, **sheets)
        sales = read_books(source, as_of, mapping, columns, settings)
        again = read_books(source, as_of, sales.mapping)
        for name in ("start", "end", "orders", "revenue", "new_customers"):
            np.testing.assert_array_equal(getattr(again, name), getattr(sales, name))
        return sales

    return read


@pytest.fixture
def is_true(truth):
    """Assert that sales are those of `truth`, in the measures named and no others."""

    def check(sales, *measures, rows=slice(None)):
        expected = truth.iloc[rows]
        assert sales.start.tolist() == [month.start_time.date() for month in expected.month]
        assert sales.end.tolist() == [(month + 1).start_time.date() for month in expected.month]
        for measure in ("orders", "revenue"):
            if measure in (measures or ("orders", "revenue")):
                assert getattr(sales, measure) == pytest.approx(expected[measure].to_numpy())
            else:
                assert pd.isna(getattr(sales, measure)).all()
        return True

    return check
