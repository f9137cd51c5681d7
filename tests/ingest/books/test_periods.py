from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

from surveyclv import InputError

NAMES = {
    "es": "ene feb mar abr may jun jul ago sept oct nov dic",
    "de": "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
    "fr": "janv. févr. mars avr. mai juin juil. août sept. oct. nov. déc.",
    "pt": "jan fev mar abr mai jun jul ago set out nov dez",
    "it": "gen feb mar apr mag giu lug ago set ott nov dic",
    "nl": "jan feb mrt apr mei jun jul aug sep okt nov dec",
}
FORMATS = [
    *("%Y-%m", "%b-%y", "%y-%b", "%B %Y", "%m/%Y", "%m.%Y", "%Y%m", "%YM%m", "%Y.%m", "%m/%y"),
    *("%b '%y", "%b%Y", "%Y %B", "%Y-%m-01", "01/%m/%Y", "%m/01/%Y", "%m/01/%y", "01.%m.%y"),
    *("%Y-%m-%d", "%d/%m/%y", "%m/%d/%Y", "%d %b %y", "%Y%m%d", "%Y-%m-01 00:00:00", "%Y-%m-15"),
    *("%m/01/%Y-%m/%d/%Y", "%b 1-%d, %Y", "1 - %d %B %Y", "Month ending %d %B %Y"),
]
SPELLINGS = {
    **{form: lambda month, form=form: month.strftime(form) for form in FORMATS},
    **{
        code: lambda month, names=names: f"{names.split()[month.month - 1]} {month.year}"
        for code, names in NAMES.items()
    },
    "upper case": lambda month: month.strftime("%b %y").upper(),
    "serial": lambda month: (month.start_time.date() - date(1899, 12, 30)).days,
    "date cell": lambda month: month.start_time,
    "number": lambda month: month.year + month.month / 100,
    "taken for a day": lambda month: date(2025, month.month, month.year - 2000),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_spellings_of_a_month_down_or_across(books, truth, is_true, spelling):
    rows = [[SPELLINGS[spelling](month), *rest] for month, *rest in truth.to_numpy()]
    rows = [["", "Orders", "Revenue"], *rows]
    assert is_true(books(pd.DataFrame(rows[1:15], columns=rows[0])), rows=slice(14))
    assert is_true(books([list(line) for line in zip(*rows[:15], strict=True)]), rows=slice(14))


def spans(sales):
    return [f"{start} {end}" for start, end in zip(sales.start, sales.end, strict=True)]


@pytest.mark.parametrize(
    "labels",
    [
        ("Q4 2023", "Q1 2024"),
        ("2023Q4", "2024-Q1"),
        ("4Q23", "Q1'24"),
        ("4. Quartal 2023", "T1 2024"),
        ("Oct - Dec 2023", "Jan-Mar 24"),
        ("2023-10-01", "2024-01-01"),
        ("31/12/2023", "31/03/2024"),
        ("Quarter ended December 2023", "Quarter ended March 2024"),
    ],
)
def test_quarters(books, labels):
    sales = books([["Period", "Orders"], [labels[0], 50], [labels[1], 60]])
    assert spans(sales) == ["2023-10-01 2024-01-01", "2024-01-01 2024-04-01"]


def test_years(books):
    for rows in (
        [["Year", "Orders"], [2022, 2010], [2023, 2011]],
        [["", 2022, 2023], ["Orders", 2010, 2011]],
    ):
        sales = books(rows)
        assert spans(sales) == ["2022-01-01 2023-01-01", "2023-01-01 2024-01-01"]
        assert sales.orders.tolist() == [2010, 2011]


@pytest.mark.parametrize(
    ("title", "labels"),
    [
        ("Year ended 31 March", ("FY23", "FY24")),
        ("Financial year April to March", ("2022/23", "2023-24")),
        ("For the years ending March 31", (2023, 2024)),
        ("Acme", ("Apr 2022 - Mar 2023", "Apr 2023 - Mar 2024")),
        ("Acme", ("Year ended 31 March 2023", "Year ended 31 March 2024")),
    ],
)
def test_fiscal_years_that_say_when_they_end(books, title, labels):
    sales = books([[title], ["Year", "Revenue"], [labels[0], 500], [labels[1], 600]])
    assert spans(sales) == ["2022-04-01 2023-04-01", "2023-04-01 2024-04-01"]


@pytest.mark.parametrize("labels", [("FY23", "FY24"), ("2022/23", "2023/24"), ("Q1 FY24",) * 2])
def test_fiscal_years_that_do_not_are_asked_about(books, labels):
    with pytest.raises(InputError, match=r"years look fiscal.*year_end=MONTH"):
        books([["Year", "Revenue"], [labels[0], 500], [labels[1], 600]])


def test_months_with_no_year_are_asked_about(books):
    with pytest.raises(InputError, match="no year"):
        books("Month,Orders\nJan,5\nFeb,6\nMar,7\n")
    sales = books("Month,Orders\nNov,5\nDec,6\nJan,7\n", settings="first_year=2023")
    assert spans(sales)[-1] == "2024-01-01 2024-02-01"


def test_a_year_end_can_be_given(books):
    sales = books("Period,Sales\nQ4 FY24,500\nQ1 FY25,600\n", settings="year_end=6")
    assert spans(sales) == ["2024-04-01 2024-07-01", "2024-07-01 2024-10-01"]


def test_months_a_quarter_apart_are_asked_about(books):
    text = "Period,Sales\nMar 2024,500\nJun 2024,600\nSep 2024,700\n"
    with pytest.raises(InputError, match="a quarter apart"):
        books(text)
    assert spans(books(text, settings="period_length=quarter"))[0] == "2024-01-01 2024-04-01"
    assert spans(books(text, settings="period_length=month"))[0] == "2024-03-01 2024-04-01"


def test_a_misspelt_month_is_named(books):
    with pytest.raises(InputError, match='In "Febuary 2024", what is "febuary"'):
        books("Month,Orders\nJanuary 2024,5\nFebuary 2024,6\nMarch 2024,7\n")


def test_days_are_added_into_whole_months(books):
    days = pd.bdate_range("2024-01-10", "2024-04-12")
    sales = books(pd.DataFrame({"Day": days.strftime("%d/%m/%Y"), "Orders": 2}))
    assert spans(sales) == ["2024-02-01 2024-03-01", "2024-03-01 2024-04-01"]
    assert sales.orders.tolist() == [42, 42]
    assert "Left out 26 rows: only part of the period (January 2024, April 2024)." in sales.notes


def test_a_month_with_a_hole_in_its_days_is_missing(books):
    days = pd.date_range("2024-01-01", "2024-03-31").delete(range(35, 55))
    assert books(pd.DataFrame({"date": days, "orders": 1})).orders.tolist() == [31, 31]


@pytest.mark.parametrize(
    ("heading", "label"),
    [
        ("Week", lambda monday: monday),
        ("Week ending", lambda monday: monday + timedelta(6)),
        ("Week", lambda monday: f"{monday:%G-W%V}"),
        ("", lambda monday: f"{monday:%b %d} - {monday + timedelta(6):%b %d, %Y}"),
    ],
)
def test_weeks_are_shared_between_months(books, heading, label):
    mondays = pd.date_range("2024-01-01", periods=14, freq="7D")
    sales = books(pd.DataFrame({heading: map(label, mondays), "Orders": 70}))
    np.testing.assert_allclose(sales.orders, [310, 290, 310])


def test_a_first_and_a_last_day_in_two_columns(books, truth, is_true):
    ends = {"From": truth.month.dt.start_time, "To": truth.month.dt.end_time}
    assert is_true(books(pd.DataFrame({**ends, "Orders": truth.orders})), "orders")
