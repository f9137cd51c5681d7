"""The slide says what the Summary sheet does, in shapes that can be edited."""

from io import BytesIO
from itertools import combinations
from zipfile import ZipFile

import pandas as pd
import pytest
from pptx import Presentation

from surveyclv.report.content import Chart, Passage, Section, Table
from surveyclv.report.formats import FINE_CHANGE, WHOLE
from surveyclv.report.slide import slide as drawn
from surveyclv.report.slide.canvas import Words, _fitted
from surveyclv.report.wording import Wording

PLAN = {"targets": ("£9k", "£11k", "£13k"), "acquisition_cost": 20, "margin": 0.4}


def slide_of(report, folder):
    deck = Presentation(report.save(folder / "board.pptx")[0])
    (slide,) = deck.slides
    return deck, slide


def words_on(slide):
    return [p.text for s in slide.shapes if s.has_text_frame for p in s.text_frame.paragraphs]


def test_a_plan_has_its_verdict_its_charts_and_its_table(analysed, reported, saved, tmp_path):
    _, slide = slide_of(reported("log", **PLAN), tmp_path)
    analysis, words = analysed("log", **PLAN), words_on(slide)
    needed = [year.new_customers.estimate for year in analysis.targets]
    times = max(year.steady_rate / year.new_customers_at_rate for year in analysis.targets)
    assert slide.shapes.title.text == f"The plan needs {times:.1f}× today's rate of new customers"
    summary = pd.read_excel(saved("log", **PLAN), header=None, engine="openpyxl").stack().tolist()
    for start in ("The plan needs", "Customer equity", "95% range", "Payback"):
        assert next(text for text in words[1:] if text.startswith(start)) in summary

    layers, winning = (shape.chart for shape in slide.shapes if shape.has_chart)
    first_year = sum(sum(filter(None, each.values[36:48])) for each in layers.series)
    assert first_year == pytest.approx(analysis.figures["whole_business"]["revenue"].estimate)
    won, anyway, more = (each.values for each in winning.series)
    assert won[:5] == pytest.approx(analysis.customers_won["estimate"].tolist()[-5:])
    assert anyway[7] + more[7] == pytest.approx(needed[2])
    (table,) = (shape.table for shape in slide.shapes if shape.has_table)
    assert [row.cells[1].text for row in table.rows] == ["Target", "£9,000", "£11,000", "£13,000"]
    assert "The largest doubt" in slide.notes_slide.notes_text_frame.text


@pytest.mark.parametrize("kind", ["late", "survey", "brands", "backtest"])
def test_shapes_stay_on_the_slide_and_off_each_other(reported, kind, tmp_path):
    deck, slide = slide_of(
        reported(kind, **{"population": 1e6} if kind == "brands" else {}), tmp_path
    )
    boxes = [(s.left, s.top, s.left + s.width - 9, s.top + s.height - 9) for s in slide.shapes]
    assert all(right < deck.slide_width and end < deck.slide_height for *_, right, end in boxes)
    for a, b in combinations(boxes, 2):
        assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]
    assert any(shape.has_chart for shape in slide.shapes)
    assert any(shape.has_table for shape in slide.shapes)


def test_long_text_shrinks_and_is_then_cut():
    (short,), scale = _fitted([Words("word " * 30, 12)], 4, 0.5)
    assert (short.text, scale < 1) == ("word " * 30, True)
    (long,), scale = _fitted([Words("word " * 300, 12)], 4, 0.5)
    assert long.text.endswith("…")
    assert long.height(4, scale) <= 0.5


def test_labels_stay_text_in_a_charts_own_workbook():
    frame = pd.DataFrame({"Brand": ["=1+1", "http://a.b\x01"], "Value": [1.0, 2.0]})
    chart = Chart("c", "Value", "bar", Table("c", "", frame, {"Value": WHOLE}), ["Value"], "Value")
    file = drawn(Section("Summary", "Brands", [Passage("", ["Two."]), chart]), "", Wording())
    (shape,) = (shape for shape in Presentation(BytesIO(file)).slides[0].shapes if shape.has_chart)
    with ZipFile(BytesIO(shape.chart.part.chart_workbook.xlsx_part.blob)) as book:
        sheet = book.read("xl/worksheets/sheet1.xml")
    assert b"<f>" not in sheet
    assert b"hyperlink" not in sheet
    assert [label.strip() for label in shape.chart.plots[0].categories] == ["=1+1", "http://a.b"]


def test_a_chart_of_signed_errors_is_drawn():
    frame = pd.DataFrame({"Method": ["One", "Two"], "Error": [0.1, -0.2]})
    chart = Chart("c", "Error", "bar", Table("c", "", frame, {"Error": FINE_CHANGE}), ["Error"], "")
    file = drawn(Section("Summary", "Backtest", [Passage("", ["Two."]), chart]), "", Wording())
    (shape,) = (each for each in Presentation(BytesIO(file)).slides[0].shapes if each.has_chart)
    assert shape.chart.value_axis.tick_labels.number_format == FINE_CHANGE.excel
