"""LibreOffice works the formulas out afresh, and Python makes the same analysis from the start."""

import re
import shutil
import subprocess
from dataclasses import replace
from datetime import date
from types import SimpleNamespace
from zipfile import ZipFile

import numpy as np
import pytest
from openpyxl.utils import coordinate_to_tuple
from python_calamine import CalamineWorkbook
from scipy.integrate import quad

import surveyclv as sc
from surveyclv.forecast.assumptions import Assumptions
from surveyclv.ingest.targets import read_targets
from surveyclv.report.subject import Subject

pytestmark = pytest.mark.skipif(
    not shutil.which("soffice"), reason="LibreOffice (soffice) is needed to recalculate workbooks."
)

TOLERANCE = 1e-3
# The ends of a range are quantiles of draws, which do not change smoothly between a table's rows.
FOR_RANGES = 2e-3
# With segments, the library discounts each customer's own purchases, and the formulas a mean curve.
SEGMENTED = 4e-3
# What comes after five years, which only the Workings show, is a difference of two larger figures.
TAIL = 2e-2
# The whole business's ranges rest on 200 outcomes, and may be off by this share of their width.
REDRAWN = 0.15
CELLS = {
    "spend": "Spend",
    "margin": "Margin",
    "discount": "Discount",
    "customer_count": "CustomerCount",
    "active_customers": "CustomerCount",
    "won": "NewCustomers",
    "acquisition_cost": "AcquisitionCost",
    "target_return": "TargetReturn",
    "retention": "Retention",
    "new_customers": "NewCustomers",
    **{year: f"year_{year}_target" for year in range(1, 6)},
}
PLANNED = {"spend": 50, "margin": 0.4, "won": 1000, "acquisition_cost": 45, "target_return": 2.5}
BOOKS = {"active_customers": 900, "orders_last_year": 2500, "spend": 30, "horizon": "39w"}
NAMED = {"business": 'Bean & "Leaf"', "acquisition_cost": 12.5}
PLAN = {"targets": ("£9k", "£11k", "£13k"), "acquisition_cost": 20, "margin": 0.4}
PACED = {"retention": 0.6, "active_customers": 500, "new_customers": 200, "targets": (2e5, 2e5)}
# The input, the options of the analysis, and what is then typed in the workbook.
CASES = {
    "survey": ("survey", {}, PLANNED),
    "plan": ("log", PLAN, {}),
    "new targets": (
        "log",
        PLAN,
        {1: 7000, 3: 8000, 5: 30_000, "acquisition_cost": 35, "margin": 0.5},
    ),
    "new rate": ("log", PLAN, {"new_customers": 90, "spend": 45, "discount": 0.15}),
    "paced plan": ("often", PACED, {"retention": 0.75}),
    "segments": ("awkward", {}, {"discount": 0.073, "margin": 0.3, "acquisition_cost": 30}),
    "late": ("late", {}, {"customer_count": 9000, "discount": 1, "spend": 55}),
    "calibrated": ("log", BOOKS, {"spend": 20, "margin": 0.5, "discount": 0.01}),
    "revenue alone": ("survey", {"revenue_last_year": 2e6}, {"margin": 0.3, "discount": 0.05}),
    "waves": ("waves", {"retention": 0.5}, {"retention": 0.85, "margin": 0.2, "spend": 30}),
    "brands": (
        "brands",
        {"population": 1e6},
        {"spend": 40, "discount": 0.12, "acquisition_cost": 90},
    ),
    "often": ("often", NAMED, {}),
    "often, retained": (
        "often",
        NAMED,
        {"retention": 0.63, "discount": 0.15, "active_customers": 5000, "acquisition_cost": 500},
    ),
}


@pytest.fixture(scope="module")
def cases(inputs, analysed, saved, tmp_path_factory):
    folder, found = tmp_path_factory.mktemp("typed"), {}
    for name, (kind, options, typed) in CASES.items():
        path = saved(kind, **options)
        type_in(path, typed, folder / f"{name}.xlsx")
        python = redone(inputs(kind), analysed(kind, **options), options, typed)
        found[name] = SimpleNamespace(path=path, python=python)
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    convert = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", folder / "out"]
    subprocess.run([*convert, *folder.glob("*.xlsx")], check=True, capture_output=True, timeout=600)
    for name, case in found.items():
        case.out = folder / "out" / f"{name}.xlsx"
        case.book = rows_of(case.out)
    return found


def names_in(path):
    """Return the sheet and the place of each named cell."""
    with ZipFile(path) as book:
        text = book.read("xl/workbook.xml").decode()
    found = re.findall(r'name="(\w+)">\'?(\w+)\'?!\$(\w+)\$(\d+)<', text)
    return {name: (sheet, column + row) for name, sheet, column, row in found}


def type_in(source, typed, target):
    """Copy a workbook with new inputs, and with no stored values for LibreOffice to rely on."""
    names = names_in(source)
    sheets = CalamineWorkbook.from_path(source).sheet_names
    with ZipFile(source) as old, ZipFile(target, "w") as new:
        for part in old.namelist():
            text = re.sub("</f><v>[^<]*</v>", "</f>", old.read(part).decode())
            text = re.sub("<drawing [^>]*>", "", text)  # Charts take most of the time.
            for option, value in typed.items():
                sheet, place = names[CELLS[option]]
                if part.endswith(f"s/sheet{sheets.index(sheet) + 1}.xml"):
                    cell = rf'(<c r="{place}" s="\d+")(/>|><v>[^<]*</v></c>)'
                    text = re.sub(cell, rf"\1><v>{value}</v></c>", text)
            new.writestr(part, text)


def rows_of(path):
    book = CalamineWorkbook.from_path(path)
    return {
        name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(False)
        for name in book.sheet_names
    }


def redone(customers, analysis, options, typed):
    """The analysis that the typed figures would have given as options. One fit is reused."""
    given = options | typed | {"discount": f"{100 * typed.get('discount', 0.1):g}%"}
    given.pop("won", None)
    if analysis.brands or analysis.by_retention is not None:
        return sc.analyse(customers, **given) if typed else analysis
    assumed = {name: given[name] for name in given.keys() & {*vars(Assumptions.of()), "horizon"}}
    changes = {
        "assumptions": Assumptions.of(**assumed),
        "known": replace(analysis.known, customer_count=given.get("customer_count")),
        "new_customers": given.get("new_customers"),
    }
    if analysis.plan:
        years = dict(enumerate(options["targets"], 1))
        years |= {year: value for year, value in typed.items() if isinstance(year, int)}
        changes["plan"] = read_targets({f"Year {n}": str(v) for n, v in years.items()}, None)
    sample = replace(analysis.sample, assumptions=changes["assumptions"], known=changes["known"])
    return replace(analysis, **changes, sample=sample, _shared={}) if typed else analysis


def row_of(rows, label, count):
    """The cells to the right of the last one with this label."""
    row = next(row for row in reversed(rows) if row[1] == label)
    return list(row[2 : 2 + count])


def near(cell, tolerance):
    return cell.value if isinstance(cell.value, str) else pytest.approx(cell.value, tolerance)


def words_on(case, sheet):
    return " ".join(str(cell) for row in case.book[sheet] for cell in row)


@pytest.mark.parametrize("name", CASES)
def test_every_figure_and_range_matches_python(cases, name):
    case, places = cases[name], names_in(cases[name].path)

    def found(cell):
        sheet, place = places[cell.text]
        row, column = coordinate_to_tuple(place)
        return case.book[sheet][row - 1][column - 1]

    for _, live in Subject(case.python).valuations:
        figures = [live.cells(key) for key in live.lines]
        figures += map(live.decided, ("most_to_pay", "return_on_cost"))
        # With a retention or a margin given, the analysis would have a line or two more.
        for estimate, *ends in (cells for cells in figures if cells[0].text in places):
            least = TAIL if "beyond" in estimate.text else SEGMENTED * (name == "segments")
            assert found(estimate) == near(estimate, max(TOLERANCE, least)), estimate
            for end in ends:
                assert found(end) == near(end, max(FOR_RANGES, least)), end
        (months, *_), (chance,) = map(live.decided, ("payback_months", "chance_of_paying"))
        assert found(months) == months.value
        assert found(chance) == pytest.approx(chance.value, abs=0.03)


@pytest.mark.parametrize("name", CASES)
def test_no_cell_is_an_error(cases, name):
    with ZipFile(cases[name].out) as book:
        sheets = b"".join(book.read(part) for part in book.namelist() if "worksheets/s" in part)
    assert sheets.count(b"</f>") > 500
    assert b't="e"' not in sheets
    # Excel refuses a file with a longer formula.
    assert (
        max(map(len, re.findall(rb"<f[^>]*>([^<]*)</f>", sheets.replace(b"&quot;", b'"')))) < 8192
    )


@pytest.mark.parametrize("name", ["plan", "often"])
def test_stored_values_are_what_the_formulas_give(cases, name):
    def filled(rows):
        return [cell for row in rows for cell in row if cell != ""]

    for title, rows in rows_of(cases[name].path).items():
        stored = [
            cell if isinstance(cell, str | date) else pytest.approx(cell, 2e-4, 1e-9)
            for cell in filled(rows)
        ]
        assert filled(cases[name].book[title]) == stored, title


def test_typing_turns_purchases_to_money_and_the_prompts_go(cases):
    case = cases["survey"]
    summary, decision = case.book["Summary"], case.python.decision
    assert summary[3][1] == "A new customer's value over 5 years"
    for column, figure in ((1, decision.value), (6, decision.most_to_pay)):
        assert summary[4][column] == float(f"{figure.estimate:.2g}")
    assert summary[4][11] == decision.payback_months.estimate
    assert "Money is margin, at 40% of spend" in words_on(case, "Summary")
    assert "For a 2.5:1 return" in words_on(case, "Summary")
    before = SimpleNamespace(book=rows_of(case.path))
    purchases = case.python.figures["new_customer"]["value_5y"].estimate / (50 * 0.4)
    assert f"the margin on {purchases / 3:.2g} purchases" in words_on(before, "Summary")
    for sheet, prompt in (
        ("Summary", "For payback"),
        ("Assumptions", "For payback"),
        ("Risks", "--spend"),
    ):
        assert prompt in words_on(before, sheet)
        assert prompt not in words_on(case, sheet)


def test_a_typed_retention_turns_the_first_year_to_five(cases):
    before, after = (words_on(cases[name], "Summary") for name in ("often", "often, retained"))
    assert "value in the first year" in before
    assert "How long customers stay" in before
    assert "value over 5 years" in after
    assert "How long customers stay" not in after
    assert "All 5,000 current customers" in after


def test_a_typed_count_carries_into_the_forecast_and_its_wording(cases):
    case, total = cases["late"], cases["late"].python.figures["total"]
    for sheet in ("Summary", "Forecast"):
        assert f"ll {total['customers'].estimate:,.0f} existing" in words_on(case, sheet)
    first_year = next(row for row in case.book["Forecast"] if isinstance(row[1], date))
    assert first_year[2] == float(f"{total['purchases'].estimate:.2g}")


def test_the_plan_matches_the_closed_form(cases):
    case = cases["survey"]
    sheet, each = case.book["Assumptions"], PLANNED["spend"] * PLANNED["margin"]
    r, alpha, s, beta = case.python.fit.params.values()
    weeks = 365.25 / 7

    def bought(years):
        return 1 + quad(lambda t: weeks * r / alpha * (1 + t * weeks / beta) ** -s, 0, years)[0]

    new = np.array([PLANNED["won"] * quad(bought, year, year + 1)[0] for year in range(5)])
    old = np.array(row_of(sheet, "Purchases by existing customers", 5))
    total = case.python.figures["total"]
    assert old[0] == pytest.approx(total["purchases"].estimate, TOLERANCE)
    assert old.sum() == pytest.approx(total["purchases_5y"].estimate, TOLERANCE)
    assert row_of(sheet, "Purchases by new customers", 5) == pytest.approx(new, TOLERANCE)
    net, cost = (
        row_of(sheet, "Margin less that cost", 5),
        PLANNED["won"] * PLANNED["acquisition_cost"],
    )
    assert np.add(net, cost) == pytest.approx((old + new) * each, TOLERANCE)


@pytest.mark.parametrize(
    ("name", "for_ranges"),
    [("plan", 1e-4), ("new targets", 1e-3), ("new rate", REDRAWN), ("paced plan", REDRAWN)],
)
def test_the_plan_matches_python(cases, name, for_ranges):
    """Its outcomes stay as they were drawn, so a typed spend or rate leaves ranges a little off."""
    case = cases[name]
    sheet, years = case.book["Plan"], case.python.targets
    places = [int(year.year.split()[1]) - 1 for year in years]

    def row(label):
        cells = row_of(sheet, label, 5)
        return [cells[place] for place in places]

    rate = "your rate" if case.python.new_customers else "today's rate"
    estimates = {
        "Revenue to expect": [year.expected.estimate for year in years],
        "New customers needed": [year.new_customers.estimate for year in years],
        f"New customers at {rate}": [year.new_customers_at_rate for year in years],
        "Or one steady rate a year, from now": [year.steady_rate for year in years],
        "Or no more customers, and this change in spend": [year.spend_change for year in years],
    }
    if case.python.assumptions.acquisition_cost:
        estimates["   Cost of winning them"] = [year.cost.estimate for year in years]
        churn = [
            {0: "Not needed", None: "Not enough"}.get(y.churn_change, y.churn_change) for y in years
        ]
        estimates["Or this change in churn"] = churn
    for label, values in estimates.items():
        near = [v if isinstance(v, str) else pytest.approx(v, TOLERANCE, 1e-3) for v in values]
        assert row(label) == near, label

    def at_end(figure, end, share=for_ranges):
        """Return one end of a range, give or take a share of its width."""
        return pytest.approx(getattr(figure, end), TOLERANCE, share * (figure.high - figure.low))

    for end, label in (("low", "   Fewest"), ("high", "   Most")):
        assert row(f"   {end.title()}") == [at_end(year.expected, end) for year in years]
        assert row(label) == [at_end(year.new_customers, end) for year in years]
    chances = [year.chance for year in years]
    assert row(f"Chance of the target, at {rate}") == pytest.approx(chances, abs=for_ranges / 3)

    names, is_typed = names_in(case.path), bool(CASES[name][2])
    for figure, python in case.python.figures["whole_business"].items():
        for end in ("estimate", "low", "high"):
            title, place = names[f"business_{figure}_{end}".removesuffix("_estimate")]
            top, left = coordinate_to_tuple(place)
            share = REDRAWN * (is_typed and end != "estimate")
            assert case.book[title][top - 1][left - 1] == at_end(python, end, share), figure


def test_the_brands_page_follows_the_inputs(cases):
    case = cases["brands"]
    words, brands = words_on(case, "Summary"), case.python.brands
    low, high = (float(f"{value:.2g}") for value in sorted(brands.table["new_value"]))
    assert f"worth from {low:,.0f} to {high:,.0f} in revenue over 5 years" in words
    assert "type" not in words
    assert "Forecast" not in case.book
    for name, analysis in brands.each.items():
        row = [cell for cell in row_of(case.book["Summary"], name, 20) if cell != ""]
        assert float(f"{analysis.decision.most_to_pay.estimate:.2g}") in row
        assert row[-1] == pytest.approx(brands.table["share"][name], abs=0.01)
