"""LibreOffice works the formulas out afresh, and Python makes the same analysis from the start."""

import shutil
import subprocess
from dataclasses import replace
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import openpyxl
import pytest
from scipy.integrate import quad

import surveyclv as sc
from surveyclv.inference.assumptions import Assumptions
from surveyclv.report import report
from surveyclv.report.headline import lines
from surveyclv.valuation.books import Books

pytestmark = pytest.mark.skipif(
    not shutil.which("soffice"), reason="LibreOffice (soffice) is needed to recalculate workbooks."
)

TOLERANCE = 1e-3
# At another discount rate, the ends of a range are looked up, and miss that target.
LOOKED_UP = 5e-3
CELLS = {
    "spend": "Spend on one purchase",
    "margin": "Margin",
    "discount": "Discount rate",
    "customer_count": "Customer count",
    "won": "New customers a year",
    "cost": "Acquisition cost",
}
PLANNED = {"spend": 50, "margin": 0.4, "won": 1000, "cost": 45}
# The input, the options of the analysis, and what is then typed in the workbook.
CASES = {
    "survey": ("survey", {}, {}),
    "survey, planned": ("survey", {}, PLANNED),
    "log": ("log", {}, {}),
    "log, spend and margin": ("log", {}, {"spend": 55, "margin": 0.25}),
    "log, lowest discount": ("log", {}, {"discount": 0.01}),
    "log, odd discount": ("log", {}, {"discount": 0.073}),
    "log, highest discount": ("log", {}, {"discount": 1}),
    "legacy, count": ("legacy", {}, {"customer_count": 9000}),
    "calibrated": (
        "log",
        {"active_customers": 900, "orders_last_year": 2500, "spend": 30, "horizon": "39w"},
        {"spend": 20, "margin": 0.5, "discount": 0.2},
    ),
    "revenue alone": ("survey", {"revenue_last_year": 2e6}, {"margin": 0.3, "discount": 0.05}),
}


@pytest.fixture(scope="module")
def cases(analysed, tmp_path_factory):
    folder, found = tmp_path_factory.mktemp("typed"), {}
    for number, (name, (kind, options, typed)) in enumerate(CASES.items()):
        analysis, path = analysed(kind, **options), folder / f"{number}.xlsx"
        with patch.multiple(report, MOST_CUSTOMERS=5, TOP_CUSTOMERS=5):  # Only for speed.
            sc.Report(analysis).save(path)
        stored = None if typed else openpyxl.load_workbook(path, data_only=True)
        book = openpyxl.load_workbook(path)
        for option, value in typed.items():
            row_of(book["Assumptions"], CELLS[option])[0].value = value
        book.save(path)  # openpyxl drops the stored values, so LibreOffice has to calculate.
        found[name] = SimpleNamespace(
            path=path, stored=stored, python=redone(analysis, options, typed)
        )
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    convert = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", folder / "out"]
    subprocess.run([*convert, *folder.glob("*.xlsx")], check=True, capture_output=True, timeout=600)
    for case in found.values():
        case.book = openpyxl.load_workbook(folder / "out" / case.path.name, data_only=True)
    return found


def redone(analysis, options, typed):
    """The analysis that the typed figures would have given as options. Only the fit is reused."""
    options = {
        name: value for name, value in (options | typed).items() if name not in ("won", "cost")
    }
    books = {name: options.pop(name) for name in vars(Books()) if name in options}
    headline = replace(
        analysis.headline, assumptions=Assumptions.of(**options), books=Books(**books)
    )
    return replace(analysis, _headline=headline)


def row_of(sheet, label, column=2):
    """The cells to the right of a label."""
    return next(row[column:] for row in sheet.iter_rows() if row[column - 1].value == label)


def values(cells, count):
    return [cell.value for cell in cells[:count]]


def on_summary(book, line, money):
    column = {"new_customer": 2, "per_customer": 7, "total": 12}[line.group]
    label = line.label.format(money=money)
    rows = book["Summary"].iter_rows(
        min_row=8, min_col=column, max_col=column + 3, values_only=True
    )
    return next(row[1:] for row in rows if str(row[0]).rstrip("*^") == label)


@pytest.mark.parametrize("name", CASES)
def test_every_figure_and_range_matches_python(cases, name):
    book, python = cases[name].book, cases[name].python
    money = python.assumptions.money.capitalize()
    for_ranges = LOOKED_UP if "discount" in CASES[name][2] else TOLERANCE
    for line in (line for line in lines(python) if line.name != "customers"):
        estimate, *range_ = on_summary(book, line, money)
        if line.figure:
            assert estimate == pytest.approx(line.figure.estimate, TOLERANCE), line
            assert range_ == pytest.approx([line.figure.low, line.figure.high], for_ranges), line
        else:
            assert {estimate, *range_} == {"–"}


@pytest.mark.parametrize("name", CASES)
def test_no_cell_is_an_error(cases, name):
    cells = (cell for sheet in cases[name].book for row in sheet.iter_rows() for cell in row)
    assert not [(cell.parent.title, cell.coordinate) for cell in cells if cell.data_type == "e"]


@pytest.mark.parametrize("name", ["survey", "log"])
def test_stored_values_are_what_the_formulas_give(cases, name):
    for sheet in cases[name].stored:
        for stored in (cell for row in sheet.iter_rows() for cell in row):
            fresh = cases[name].book[sheet.title][stored.coordinate].value
            is_number = isinstance(stored.value, int | float)
            expected = pytest.approx(stored.value, 1e-4, 1e-9) if is_number else stored.value
            assert fresh == expected, (sheet.title, stored.coordinate)


def test_a_first_spend_turns_the_big_figures_from_purchases_to_money(cases):
    before, after = (cases[name] for name in ("survey", "survey, planned"))
    new = after.python.figures["new_customer"]
    assert before.book["Summary"]["B5"].value == pytest.approx(new["purchases_5y"].estimate)
    assert after.book["Summary"]["B5"].value == pytest.approx(new["value_5y"].estimate)
    assert after.book["Summary"]["B6"].value == "Margin over 5 years"
    assert after.book["Summary"]["B3"].value.startswith("Money is margin, at 40% of spend")


def test_a_typed_count_changes_whom_the_totals_are_said_to_cover(cases):
    case = cases["legacy, count"]
    count = case.python.figures["total"]["customers"].estimate
    assert case.book["Summary"]["L4"].value.startswith(f"All {count:,.0f} existing customers")


def test_payback_and_the_plan_match_the_closed_form(cases):
    case = cases["survey, planned"]
    sheet, each = case.book["Assumptions"], PLANNED["spend"] * PLANNED["margin"]
    r, alpha, s, beta = case.python.fit.params.values()
    weeks = 365.25 / 7

    def bought(years, discount=0.0):
        def rate(t):
            return weeks * r / alpha * (1 + t * weeks / beta) ** -s * (1 + discount) ** -t

        return 1 + quad(rate, 0, years)[0]

    worth, cost = each * bought(5, 0.1), PLANNED["cost"]
    month = next(m for m in range(61) if each * bought(m / 12, 0.1) >= cost)
    assert row_of(sheet, "Value less cost")[0].value == pytest.approx(worth - cost, TOLERANCE)
    assert row_of(sheet, "Value as a multiple of cost")[0].value == pytest.approx(
        worth / cost, TOLERANCE
    )
    estimate, soonest, latest = values(row_of(sheet, "Months to pay back"), 3)
    assert soonest < estimate == month < latest

    new = np.array([PLANNED["won"] * quad(bought, year, year + 1)[0] for year in range(5)])
    old = np.array(values(row_of(sheet, "Purchases by existing customers"), 5))
    total = case.python.figures["total"]
    assert old[0] == pytest.approx(total["purchases"].estimate, TOLERANCE)
    assert old.sum() == pytest.approx(total["purchases_5y"].estimate, TOLERANCE)
    assert values(row_of(sheet, "Purchases by new customers"), 5) == pytest.approx(new, TOLERANCE)
    net = (old + new) * each - PLANNED["won"] * cost
    assert values(row_of(sheet, "Margin less that cost"), 5) == pytest.approx(net, TOLERANCE)
