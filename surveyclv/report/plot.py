"""The workbook's charts in matplotlib, which the `plot` extra installs."""

import numpy as np

from surveyclv.errors import install
from surveyclv.report import palette
from surveyclv.report.content import Chart

try:
    from matplotlib import pyplot
    from matplotlib.axes import Axes
except ImportError as error:
    raise ImportError(f"For charts, {install('plot')}") from error


def plot(chart: Chart, axes: Axes | None = None) -> Axes:
    axes = axes or pyplot.subplots(figsize=(8, 4.5), layout="constrained")[1]
    (_stacks if chart.is_stacked else _lines if chart.kind == "line" else _bars)(chart, axes)
    along, values = (axes.yaxis, axes.xaxis) if chart.kind == "bar" else (axes.xaxis, axes.yaxis)
    along.set_label_text(str(chart.labels.name))
    values.set_label_text(chart.axis)
    values.set_major_formatter(lambda number, _: chart.format.spell(number))
    values.grid(color=palette.RULE)
    axes.set_axisbelow(True)
    axes.set_title(chart.title, color=palette.NAVY, fontweight="bold")
    axes.spines[["top", "right"]].set_visible(False)
    if chart.series[1:]:
        axes.legend(frameon=False)
    return axes


def _lines(chart: Chart, axes: Axes) -> None:
    frame, along = chart.table.frame, chart.labels
    for name, colour in zip(chart.series, chart.colours, strict=False):
        axes.plot(along, frame[name], color=colour, label=name)
    if chart.band:
        axes.fill_between(along, frame[chart.band[0]], frame[chart.band[1]], color=palette.TINT)
    if chart.seen:
        axes.axvspan(along.iloc[chart.seen - 1], along.iloc[-1], color=palette.PALE, zorder=0)
    axes.set_xticks(list(along.iloc[:: chart.step]), list(chart.ticks))
    axes.margins(x=0)
    axes.set_ylim(bottom=0)


def _stacks(chart: Chart, axes: Axes) -> None:
    heights = chart.table.frame[list(chart.series)].astype(float)
    places, bottoms = np.arange(len(heights)), heights.cumsum(axis=1) - heights
    width = 1 if chart.is_over_time else 0.7
    for name, colour in zip(chart.series, chart.colours, strict=False):
        axes.bar(places, heights[name], width, bottom=bottoms[name], color=colour, label=name)
    labels = chart.ticks if chart.is_over_time else chart.labels
    axes.set_xticks(labels.index, list(labels))


def _bars(chart: Chart, axes: Axes) -> None:
    frame, places, count = chart.table.frame, np.arange(len(chart.labels)), len(chart.series)
    is_across, width = chart.kind == "bar", 0.8 / count
    for index, (name, colour) in enumerate(zip(chart.series, chart.colours, strict=False)):
        band = None if index else chart.band
        gaps = band and frame[list(band)].sub(frame[name], axis=0).abs().to_numpy().T
        middles = places + (index - (count - 1) / 2) * width
        if is_across:
            axes.barh(middles, frame[name], width, color=colour, label=name, xerr=gaps)
        else:
            axes.bar(middles, frame[name], width, color=colour, label=name, yerr=gaps)
    # A label such as "$5 to $10" is not mathematics.
    along = axes.yaxis if is_across else axes.xaxis
    along.set_ticks(places, list(chart.labels), parse_math=False)
    along.set_inverted(is_across)
