"""Native Excel charts. Their numbers go on a sheet of their own, which is written last."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from surveyclv.report import palette
from surveyclv.report.content import Chart, Table
from surveyclv.report.formats import SHARE
from surveyclv.report.formulas import Formula
from surveyclv.report.workbook.sheet import FONT, Book, Sheet

DATA = "Chart data"
_TEXT = {"name": FONT, "size": 9, "color": palette.GREY, "bold": False}
_NOTHING = {"none": True}
_LABEL = "Axis label"
_UNSEEN = "After the cutoff"


@dataclass
class Charts:
    """The charts that have a place on some sheet, and wait for their numbers to be written."""

    book: Book
    placed: list[tuple[Chart, Sheet, int, int, dict[str, Any]]] = field(default_factory=list)

    def place(
        self,
        chart: Chart,
        sheet: Sheet,
        column: int,
        size: tuple[int, int],
        offset: int = 0,
        top: int = 2,
    ) -> None:
        """Reserve a place in the row being written."""
        options = {"size": size, "x_offset": offset, "y_offset": top, "description": chart.title}
        self.placed.append((chart, sheet, sheet.row, column, options))

    def tables(self) -> list[Table]:
        return [_plotted(chart) for chart in {c.name: c for c, *_ in self.placed}.values()]

    def draw(self, data: Sheet) -> None:
        """Draw every chart, once `tables` are on the sheet `data`."""
        for chart, sheet, row, column, options in self.placed:
            drawn = _drawn(self.book, chart, data.columns[chart.name])
            drawn.set_size(dict(zip(("width", "height"), options.pop("size"), strict=True)))
            sheet.excel.insert_chart(row, column, drawn, options)


def _plotted(chart: Chart) -> Table:
    """Return a table of a chart's columns, and the distances by which Excel draws a range."""
    table, estimate = chart.table, chart.series[0]
    frame = table.frame[[chart.labels.name, *chart.series, *(chart.band or ())]].copy()
    gaps = {}
    if chart.band:
        low, high = chart.band
        gaps = {"Range": (high, low)}
        if chart.kind != "line":
            gaps = {"Below": (estimate, low), "Above": (high, estimate)}
    for heading, (top, bottom) in gaps.items():
        values = table.plain.frame
        differences = (values[top] - values[bottom]).fillna(0)
        frame[heading] = differences.map(partial(Formula, f"N([{top}])-N([{bottom}])"))
    if chart.is_over_time:
        # LibreOffice ignores an axis' interval, so the labels to be skipped are left empty.
        frame[_LABEL] = chart.ticks
    if chart.seen:
        top = frame[list(chart.series)].to_numpy().max()
        frame[_UNSEEN] = [None] * (chart.seen - 1) + [top] * (len(frame) - chart.seen + 1)
    kinds = {name: replace(table.format_of(name), digits=None) for name in table.formats}
    formats = kinds | dict.fromkeys([*gaps, _UNSEEN], kinds[estimate])
    return Table(chart.name, chart.title, frame, formats, chart.axis)


def _drawn(book: Book, chart: Chart, cells: Mapping[str, str]) -> Any:
    labels = str(chart.labels.name)
    categories = cells.get(_LABEL, cells[labels])
    stacked = {"type": "column", "subtype": "stacked"}
    drawn = book.excel.add_chart(stacked if chart.is_stacked else {"type": chart.kind})
    for name, colour in zip(chart.series, chart.colours, strict=False):
        series: dict[str, Any] = {"categories": categories, "values": cells[name]}
        series["name"] = book.wording(name)
        if chart.kind == "line":
            series["line"] = {"color": colour, "width": 2 if len(chart.series) == 1 else 1.5}
        else:
            series |= {
                "fill": {"color": colour},
                "gap": 0 if chart.kind == "layers" else 60,
            } | _bar_marks(chart, name, cells)
        drawn.add_series(series)
    if chart.kind != "line" and chart.band and not chart.series[1:]:
        # Left to itself, LibreOffice cuts whiskers off. An unseen bar to their ends makes room.
        unseen = {"values": cells[chart.band[1]], "fill": _NOTHING, "border": _NOTHING}
        drawn.add_series({"categories": categories, "overlap": 100, "gap": 60} | unseen)
    areas: dict[str, object] = {}
    if chart.seen:
        areas = {_UNSEEN: {"color": palette.RULE, "transparency": 50}}
    if chart.kind == "line" and chart.band:
        areas = {chart.band[0]: _NOTHING, "Range": {"color": palette.TINT}}
    if areas:
        line, drawn = drawn, book.excel.add_chart({"type": "area", "subtype": "stacked"})
        for name, fill in areas.items():
            area = {"name": name, "categories": categories, "values": cells[name]}
            drawn.add_series(area | {"fill": fill, "border": _NOTHING})
        drawn.combine(line)

    text: dict[str, Any] = {"name_font": _TEXT, "num_font": _TEXT, "major_tick_mark": "none"}
    along = text | {
        "name": book.wording(labels),
        "line": {"color": palette.GREY},
        "label_position": "low",
    }
    values = text | {
        "name": book.wording(chart.axis),
        "num_format": chart.axis_format,
        "line": _NOTHING,
        "major_gridlines": {"visible": True, "line": {"color": palette.RULE, "width": 0.5}},
    }
    if chart.kind == "line" or chart.band:
        values |= {"min": 0, "max": _top(chart)}
    if chart.is_over_time:
        along |= {"interval_unit": chart.step, "text_axis": chart.is_stacked}
    if chart.kind == "line":
        along |= {"position_axis": "on_tick"}
    if chart.kind == "bar":
        # Excel lists bars from the bottom up, unless the axis is reversed.
        drawn.set_y_axis(along | {"reverse": True, "crossing": "max", "interval_unit": 1})
        # Bars with their numbers beside them need no gridlines, which would cross those.
        drawn.set_x_axis(values if chart.band else values | {"major_gridlines": {"visible": False}})
    else:
        drawn.set_x_axis(along)
        drawn.set_y_axis(values)
    title = _TEXT | {"size": 11, "bold": True, "color": palette.NAVY}
    drawn.set_title({"name": book.wording(chart.title), "name_font": title})
    shading = list(range(len(areas))) if chart.band else []
    legend = {"position": "bottom", "font": _TEXT, "delete_series": shading}
    drawn.set_legend(legend if chart.series[1:] else _NOTHING)
    drawn.set_chartarea({"border": _NOTHING})
    return drawn


def _top(chart: Chart) -> float | None:
    """Return where the axis of values ends, if it must be fixed to hold every whisker."""
    if chart.format is SHARE:
        return 1
    if chart.kind == "line" or not (chart.band and chart.series[1:]):
        return None
    return chart.top


def _bar_marks(chart: Chart, name: str, cells: Mapping[str, str]) -> dict[str, Any]:
    if chart.band and name == chart.series[0]:
        ends = {"minus_values": cells["Below"], "plus_values": cells["Above"]}
        whiskers = {"type": "custom", "line": {"color": palette.INK}, **ends}
        return {"x_error_bars" if chart.kind == "bar" else "y_error_bars": whiskers}
    if chart.kind == "bar":
        return {"data_labels": {"value": True, "font": _TEXT, "num_format": chart.format.excel}}
    return {}
