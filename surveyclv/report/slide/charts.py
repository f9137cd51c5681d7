"""Native PowerPoint charts, each with its numbers in a workbook of its own."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from datetime import date
from typing import Any

from pptx.chart.data import CategoryChartData
from pptx.enum.chart import (
    XL_CATEGORY_TYPE,
    XL_CHART_TYPE,
    XL_LEGEND_POSITION,
    XL_TICK_LABEL_POSITION,
    XL_TICK_MARK,
)
from pptx.enum.dml import MSO_LINE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn
from pptx.util import Pt

from surveyclv.report import palette
from surveyclv.report.content import Chart
from surveyclv.report.slide.canvas import HEADING, Box, Canvas, Words, paint, rgb, set_font

_TYPES = {
    "line": XL_CHART_TYPE.LINE,
    "column": XL_CHART_TYPE.COLUMN_CLUSTERED,
    "bar": XL_CHART_TYPE.BAR_CLUSTERED,
    "stacks": XL_CHART_TYPE.COLUMN_STACKED,
    "layers": XL_CHART_TYPE.COLUMN_STACKED,
}
# The chart's workbook would take such a label for a formula or a link.
_ACTIVE = re.compile(r"=|\{=|<r>|(?:https?|ftps?|file)://|mailto:|(?:in|ex)ternal:")
_MOST_LABELS, _LONGEST_LABEL = 20, 40


def draw_chart(canvas: Canvas, box: Box, chart: Chart) -> None:
    heading = box._replace(height=HEADING)
    title = chart.title + f" ({chart.axis.lower()})" * (not chart.is_stacked)
    canvas.text(heading, [Words(title, 10, palette.NAVY, is_bold=True)])
    frame = chart.table.plain.frame
    frame = frame if chart.is_over_time else frame[:_MOST_LABELS]
    # python-pptx puts the data's format in its XML unescaped. The axis has the format either way.
    is_safe = not re.search("[<&]", chart.axis_format)
    data = CategoryChartData(number_format=chart.axis_format if is_safe else "General")
    labels = chart.labels[frame.index]
    is_dated = chart.is_over_time and isinstance(labels.iloc[0], date)
    data.categories = [each if is_dated else _as_text(canvas.wording(each)) for each in labels]
    names = [
        n for n in chart.series if frame[n].any() or n != chart.series[-1] or not chart.is_stacked
    ]
    names += chart.band if chart.band and chart.kind == "line" else ()  # as two more lines
    for name in names:
        values = frame[name].astype(float).tolist()
        data.add_series(
            _as_text(canvas.wording(name)), [None if math.isnan(v) else v for v in values]
        )
    place = heading.below(box.height - heading.height, 0)
    shape = canvas.slide.shapes.add_chart(_TYPES[chart.kind], *place.lengths, data)
    shape.name, drawn = canvas.wording(chart.title), shape.chart
    set_font(drawn.font, 8.5, palette.GREY)
    drawn.has_title, drawn.has_legend = False, len(names) > 1
    if drawn.has_legend:
        drawn.legend.position, drawn.legend.include_in_layout = XL_LEGEND_POSITION.BOTTOM, False
    _colour(drawn.plots[0], chart)
    if chart.band and chart.kind != "line":
        estimate, low, high = (frame[name].astype(float) for name in (names[0], *chart.band))
        _add_whiskers(drawn.series[0], (high - estimate).fillna(0), (estimate - low).fillna(0))
        drawn.value_axis.maximum_scale = chart.top
    _axes(drawn, chart, canvas.wording(str(chart.labels.name)))


def _colour(plot: Any, chart: Chart) -> None:
    plot.vary_by_categories = False
    for number, series in enumerate(plot.series):
        is_end = number >= len(chart.series)
        colour = palette.SKY if is_end else chart.colours[number]
        if chart.kind == "line":
            line, series.smooth = series.format.line, False
            line.color.rgb, line.width = rgb(colour), Pt(1.25 if is_end else 2.25)
            line.dash_style = MSO_LINE.DASH if is_end else MSO_LINE.SOLID
        else:
            series.invert_if_negative = False
            paint(series.format.fill, colour)
    if chart.kind != "line":
        plot.gap_width = 0 if chart.is_over_time else 50


def _axes(drawn: Any, chart: Chart, heading: str) -> None:
    along, values = drawn.category_axis, drawn.value_axis
    along.major_tick_mark = values.major_tick_mark = XL_TICK_MARK.NONE
    along.tick_label_position, along.reverse_order = XL_TICK_LABEL_POSITION.LOW, chart.kind == "bar"
    along.format.line.color.rgb = rgb(palette.GREY)
    values.format.line.fill.background()
    values.major_gridlines.format.line.color.rgb = rgb(palette.RULE)
    values.tick_labels.number_format = chart.axis_format
    values.tick_labels.number_format_is_linked = False
    if chart.is_stacked or chart.band:
        values.minimum_scale = 0
    if chart.kind == "line":
        along.axis_title.text_frame.text = heading
        set_font(along.axis_title.text_frame.paragraphs[0].runs[0].font, 9, palette.GREY)
    # python-pptx has no names for the angle of labels, or for the interval between them.
    axis = along._element
    if chart.is_stacked:
        angle = 0 if chart.is_over_time else -45 * 60_000
        axis.get_or_add_txPr().find(qn("a:bodyPr")).set("rot", str(angle))
        set_font(along.tick_labels.font, 8, palette.GREY)
    if along.category_type == XL_CATEGORY_TYPE.TIME_SCALE:
        along.tick_labels.number_format = "mmm yy"
        along.tick_labels.number_format_is_linked = False
        axis.find(qn("c:baseTimeUnit")).set("val", "months")
        axis.extend([_setting("majorUnit", 2 * chart.step), _setting("majorTimeUnit", "months")])
    elif chart.is_over_time:
        skip = _setting("tickLblSkip", chart.step)
        axis.insert_element_before(skip, "c:tickMarkSkip", "c:noMultiLvlLbl", "c:extLst")


def _setting(name: str, value: object) -> Any:
    return parse_xml(f'<c:{name} {nsdecls("c")} val="{value}"/>')


def _add_whiskers(series: Any, above: Iterable[float], below: Iterable[float]) -> None:
    """Give a series its range as error bars, which python-pptx has no name for."""

    def side(name: str, lengths: list[float]) -> str:
        points = "".join(f'<c:pt idx="{n}"><c:v>{x!r}</c:v></c:pt>' for n, x in enumerate(lengths))
        return (
            f'<c:{name}><c:numLit><c:ptCount val="{len(lengths)}"/>{points}</c:numLit></c:{name}>'
        )

    kind = '<c:errBarType val="both"/><c:errValType val="cust"/><c:noEndCap val="0"/>'
    sides = side("plus", list(above)) + side("minus", list(below))
    bars = parse_xml(f"<c:errBars {nsdecls('c')}>{kind}{sides}</c:errBars>")
    series._element.insert_element_before(bars, "c:cat", "c:val")


def _as_text(label: object) -> str:
    text = "".join(filter(str.isprintable, str(label)))[:_LONGEST_LABEL]
    return f" {text}" if _ACTIVE.match(text) else text
