import re
from dataclasses import replace
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

import surveyclv as sc
from surveyclv.report import report
from surveyclv.report.scores import customers_table

# pandas calls calamine in a way that calamine is giving up.
pytestmark = pytest.mark.filterwarnings("ignore:The default load_merged_cells")

EVIDENCE = ["Customers", "Model", "Data audit", "Method"]
LIVE = ["Workings", "Ranges", "Chart data"]
OPTIONS = {"often": {"business": 'Bean & "Leaf"', "acquisition_cost": 12.5}}
PACKS = {
    "survey": ["Summary", "Assumptions", "Forecast", "Risks", "Method"],
    "late": [
        "Summary",
        "Assumptions",
        "Forecast",
        "Business",
        "Plan",
        "Cohorts",
        "Risks",
        "Method",
    ],
    "often": ["Summary", "Assumptions", "Retention", "Risks", "Method"],
}


def sheet_of(path, sheet, **options):
    return pd.read_excel(path, sheet, engine="calamine", **options)


def text_of(path, sheet):
    return " ".join(map(str, sheet_of(path, sheet, header=None).stack().dropna()))


def parts_of(path, pattern):
    with ZipFile(path) as archive:
        return [
            archive.read(name).decode() for name in archive.namelist() if re.match(pattern, name)
        ]


@pytest.mark.parametrize("kind", PACKS)
def test_printing_gives_a_board_pack_of_a_page_a_sheet(saved, kind):
    path = saved(kind, **OPTIONS.get(kind, {}))
    (book,) = parts_of(path, "xl/workbook.xml")
    areas = dict(re.findall(r"Print_Area[^>]*>'?([\w ]+)'?!\$(\w+)\$", book))
    names = re.findall('<sheet name="([^"]*)"', book)
    assert [name for name in names if areas[name] == "A"] == PACKS[kind]
    assert names[-7:] == EVIDENCE + LIVE
    sheets = zip(names, parts_of(path, r"xl/worksheets/sheet\d+"), strict=True)
    assert not [name for name, xml in sheets if name in PACKS[kind] and "fitToHeight" in xml]


def test_every_figure_is_there_unrounded_for_pandas_to_read(analysed, saved):
    cells = sheet_of(saved("log"), "Workings", header=None).stack()
    numbers = pd.to_numeric(cells, errors="coerce").dropna().to_numpy()
    for group, figures in analysed("log").figures.items():
        for name in figures.keys() - {"customers", "lifetime_discounted"}:
            for value in (figures[name].estimate, figures[name].low, figures[name].high):
                assert np.isclose(numbers, value, rtol=1e-12).any(), (group, name)


@pytest.mark.parametrize("kind", PACKS)
def test_the_summary_is_plain_and_fits_one_screen(saved, kind):
    path = saved(kind, **OPTIONS.get(kind, {}))
    words = text_of(path, "Summary")
    assert not re.search("[\u0370-\u03ff]|--|squared|variance", words)
    for wanted in (
        "The most to pay",
        "The largest doubt",
        "nobody who has yet to buy",
        "retention",
    ):
        assert wanted in words
    (sheet,) = parts_of(path, r"xl/worksheets/sheet1\.xml")
    assert sum(map(float, re.findall(r' ht="([\d.]+)"', sheet))) * 4 / 3 < 740


def test_the_summary_names_the_doubt_that_the_risks_put_first(reported, saved):
    doubts = reported("survey").tables["doubts"].set_index("Source of doubt")
    assert f"The largest doubt {doubts.iloc[:, 0].idxmax()}." in text_of(saved("survey"), "Summary")


def test_a_list_from_the_records_is_not_called_a_survey(reported, saved):
    sheets = sheet_of(saved("records"), None, header=None)
    del sheets["Data audit"]  # It shows the mapping, whose keys are the same for both.
    cells = (str(cell) for sheet in sheets.values() for cell in sheet.to_numpy().flat)
    words = " ".join([repr(reported("records")), *cells])
    assert "300 customers" in words
    assert not re.findall(r"(?i)survey(?!clv)|respon[sd]|answer|\bask", words)


def test_the_business_and_the_currency_are_shown(saved):
    path = saved("often", **OPTIONS["often"])
    words = text_of(path, "Summary")
    assert words.startswith('Bean & "Leaf": what a customer is worth')
    assert "Payback on a cost of £12.50" in words
    assert "&quot;£&quot;#,##0" in parts_of(path, "xl/styles.xml")[0]
    assert """--business 'Bean & "Leaf"'""" in text_of(path, "Method")


@pytest.mark.parametrize("kind", ["survey", "often"])
def test_formulas_keep_within_excels_limits(saved, kind):
    """Excel calls a file corrupt where LibreOffice lets these pass."""
    for sheet in parts_of(saved(kind, **OPTIONS.get(kind, {})), "xl/worksheets/sheet"):
        for formula in re.findall("<f>([^<]*)", sheet):
            assert len(formula) < 8192
            assert all(len(text) <= 255 for text in re.findall('"([^"]*)"', formula))


@pytest.mark.parametrize(("kind", "count"), [("survey", 6), ("backtest", 7)])
def test_every_chart_is_native_with_numbers_and_titled_axes(saved, kind, count):
    charts = parts_of(saved(kind), "xl/charts/chart")
    assert len(charts) == count
    for chart in map(ElementTree.fromstring, charts):
        for axis in ("catAx", "valAx"):
            assert chart.find(f".//{{*}}{axis}/{{*}}title") is not None
        for series in chart.findall(".//{*}ser/{*}val"):
            assert any(float(point.text) for point in series.findall(".//{*}v") if point.text)


def test_customers_can_be_filtered_and_add_up_to_the_total(analysed, saved):
    table = sheet_of(saved("log"), "Customers")
    sheets = parts_of(saved("log"), "xl/worksheets/sheet")
    (sheet,) = (xml for xml in sheets if f'<autoFilter ref="A1:G{len(table) + 1}"' in xml)
    assert 'topLeftCell="B2"' in sheet
    total = analysed("log").figures["total"]["value_5y"].estimate
    assert table["Revenue over 5 years"].sum() == pytest.approx(total)


def test_customers_carry_their_traits(analysed):
    analysis = analysed("often")
    traits = {"Age": np.arange(90.0), "id": np.resize(np.array(["north", None], object), 90)}
    table = customers_table(
        replace(analysis, customers=replace(analysis.customers, covariates=traits))
    )
    assert table.headings[-2:] == ["Age", "id (in the data)"]
    assert list(table.frame["Age"]) == list(range(90))


def test_users_text_stays_text(inputs, saved):
    path, customers = saved("awkward"), inputs("awkward")
    table = sheet_of(path, "Customers", dtype=object)
    assert list(table["ID"][:10]) == list(customers.id[:10])
    assert list(table["Segment"]) == list(customers.segment)
    assert "purchase.Age" in text_of(path, "Model")
    assert '=cmd|"a' in text_of(path, "Segments")
    for part in parts_of(path, r".*\.xml$"):
        assert not re.search("<f>[^<]*cmd", part)


def test_too_many_customers_go_beside_the_workbook(reported, tmp_path, monkeypatch):
    monkeypatch.setattr(report, "MOST_CUSTOMERS", 299)
    monkeypatch.setattr(report, "TOP_CUSTOMERS", 10)
    result, theirs = reported("log"), tmp_path / "clv_customers.csv"
    theirs.write_text("not ours")
    path, side = result.save(tmp_path / "clv.xlsx")
    assert theirs.read_text() == "not ours"
    everyone, top = pd.read_csv(side), sheet_of(path, "Top customers")
    assert len(everyone) == 300
    assert list(top["ID"]) == list(everyone.nlargest(10, "Revenue over 5 years")["ID"])
    told = f"top 10 of 300 customers, by “Revenue over 5 years”. All of them are in {side.name}"
    assert told in text_of(path, "Method")
    assert result.save(path) == [path, side]


def test_the_library_never_writes_over_the_data(tmp_path):
    path = tmp_path / "answers.xlsx"
    pd.DataFrame({"how_often": ["Weekly", "Monthly"] * 20}).to_excel(path, index=False)
    before, result = path.read_bytes(), sc.Report(sc.analyse(sc.read(path)))
    with pytest.raises(sc.InputError, match="it is an input"):
        result.save(path)
    assert path.read_bytes() == before


def test_a_backtest_shows_each_methods_error(reported, saved):
    sheets = sheet_of(saved("backtest"), None, header=None)
    assert list(sheets) == ["Summary", "Tracking", "Histograms", "Revenue", *EVIDENCE, "Chart data"]
    rows, methods = sheets["Summary"].set_index(1), reported("backtest").tables["methods"]
    for title, error in zip(methods.iloc[:, 0], methods["Error"], strict=True):
        assert rows.loc[title, 4] == pytest.approx(error)
