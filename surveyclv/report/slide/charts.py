"""Native PowerPoint charts, each with its numbers in a workbook of its own."""

from __future__ import annotations

import math
import re
from typing import Any

from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE, XL_LEGEND_POSITION, XL_TICK_LABEL_POSITION, XL_TICK_MARK
from pptx.enum.dml import MSO_LINE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

from surveyclv.report import palette
from surveyclv.report.content import Chart
from surveyclv.report.slide.canvas import Box, Canvas, Words, paint, rgb, set_font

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
    heading = box._replace(height=0.25)
    title = (
        chart.title
        if chart.is_stacked
        else f"{chart.title}: {chart.axis[0].lower()}{chart.axis[1:]}"
    )
    canvas.text(heading, [Words(title, 11, palette.NAVY, is_bold=True)])
    frame = chart.table.plain.frame
    frame = frame if chart.is_over_time else frame[:_MOST_LABELS]
    labels = chart.ticks.reindex(frame.index) if chart.is_over_time else chart.labels[frame.index]
    data: Any = CategoryChartData(number_format=chart.axis_format)
    data.categories = [_as_text(canvas.wording(label)) for label in labels.fillna(" ")]
    # A line's range is two more lines. Columns leave theirs to the table.
    names = [*chart.series, *(chart.band if chart.band and chart.kind == "line" else ())]
    for name in names:
        values = frame[name].astype(float).tolist()
        data.add_series(
            _as_text(canvas.wording(name)), [None if math.isnan(v) else v for v in values]
        )
    place = heading.below(box.height - heading.height, 0)
    shape = canvas.slide.shapes.add_chart(_TYPES[chart.kind], *place.lengths, data)
    shape.name, drawn = canvas.wording(chart.title), shape.chart
    set_font(drawn.font, 9, palette.GREY)
    drawn.has_title, drawn.has_legend = False, len(names) > 1
    if drawn.has_legend:
        drawn.legend.position, drawn.legend.include_in_layout = XL_LEGEND_POSITION.BOTTOM, False
    _colour(drawn.plots[0], chart)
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
    if chart.is_over_time:  # python-pptx has no name for the interval between labels.
        skip = parse_xml(f'<c:tickLblSkip {nsdecls("c")} val="{chart.step}"/>')
        along._element.insert_element_before(skip, "c:tickMarkSkip", "c:noMultiLvlLbl", "c:extLst")


def _as_text(label: object) -> str:
    text = "".join(filter(str.isprintable, str(label)))[:_LONGEST_LABEL] or " "
    return f" {text}" if _ACTIVE.match(text) else text
