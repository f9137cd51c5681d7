"""Where a chart's marks go. `sections.html` writes them as SVG."""

from __future__ import annotations

import math
import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from surveyclv.arrays import Floats
from surveyclv.report.content import Chart
from surveyclv.report.wording import Wording

WIDTH = 480
_HEIGHT, _ROW, _LETTER, _EDGE = 250, 14, 6.4, 12
_LONGEST_LABEL = 26
_NO_CENTS = re.compile(r"\.0+(?!\d)")


class Label(NamedTuple):
    x: float
    y: float
    text: str
    anchor: str = "middle"
    angle: int = 0


class Drawing:
    """A chart's marks as SVG paths and labels, in pixels from the top left."""

    def __init__(self, chart: Chart, wording: Wording) -> None:
        self.chart, self.width, frame = chart, WIDTH, chart.table.frame
        self.legend = list(zip(map(wording, chart.series), chart.colours, strict=False))
        self._values = frame[list(chart.series)].to_numpy(float).T
        self._band = (
            frame[list(chart.band)].to_numpy(float).T if chart.band else np.empty((0, len(frame)))
        )
        self._is_across, self._count = chart.kind == "bar", len(frame)
        tops = np.nancumsum(self._values, axis=0) if chart.is_stacked else self._values
        self._ticks = _round_numbers(np.nan_to_num(np.vstack([tops, self._band])))
        self._tick_words = [_NO_CENTS.sub("", chart.format.spell(t)) for t in self._ticks.tolist()]
        names = chart.ticks if chart.is_over_time else chart.labels
        places = names.index if chart.is_over_time else range(len(names))
        self._names = {int(n): str(wording(name)) for n, name in zip(places, names, strict=True)}
        longest = min(max(map(len, self._names.values()), default=0), _LONGEST_LABEL) * _LETTER
        if self._is_across:
            self._row = max(_ROW * (len(chart.series) + 1), _ROW * (1 + self._most_lines))
            self._left, self._bottom = longest + _EDGE, _EDGE + self._row * self._count
            self._is_slanted, below = False, 0.0
        else:
            self._left = max(map(len, self._tick_words)) * _LETTER + _EDGE
            self._is_slanted = (longest + 6) * len(self._names) > WIDTH - self._left
            self._bottom, below = _HEIGHT - 30, 0.6 * longest * self._is_slanted
        self._right, self.height = WIDTH - 2 * _EDGE, self._bottom + 26 + below

    @property
    def grid(self) -> str:
        ends = (-0.5, self._count - 0.5) if self.chart.kind != "line" else (0, self._count - 1)
        return "".join(self._path(ends, (tick, tick)) for tick in self._ticks.tolist())

    @property
    def labels(self) -> Iterator[Label]:
        for tick, words in zip(self._ticks.tolist(), self._tick_words, strict=True):
            x, y = self._point(0, tick)
            yield (
                Label(x, self._bottom + 16, words)
                if self._is_across
                else Label(self._left - 6, y + 4, words, "end")
            )
        for place, name in self._names.items():
            x, y = self._point(place, 0)
            if self._is_across:
                lines = textwrap.wrap(name, _LONGEST_LABEL)
                for number, line in enumerate(lines):
                    yield Label(
                        self._left - 6, y + 4 + _ROW * (number - (len(lines) - 1) / 2), line, "end"
                    )
            else:
                slant = ("end", -35) if self._is_slanted else ("middle", 0)
                yield Label(x, self._bottom + 16, name[:_LONGEST_LABEL], *slant)

    @property
    def shading(self) -> str:
        """A line's range, or the part that no fit saw."""
        if self.chart.seen:
            first, last, top = self.chart.seen - 1, self._count - 1, self._ticks[-1]
            return self._path((first, last, last, first), (0, 0, top, top)) + "Z"
        if self.chart.kind != "line" or not self.chart.band:
            return ""
        places = np.flatnonzero(np.isfinite(self._band).all(axis=0))
        low, high = self._band[:, places]
        return self._path([*places, *places[::-1]], [*low, *high[::-1]]) + "Z"

    @property
    def series(self) -> Iterator[tuple[str, str]]:
        """Each one's colour, and its line or its bars."""
        bottoms = np.zeros(self._count)
        for number, (values, colour) in enumerate(
            zip(self._values, self.chart.colours, strict=False)
        ):
            places = np.flatnonzero(np.isfinite(values))
            if self.chart.kind == "line":
                yield colour, self._path(places, values[places])
                continue
            middle, half = self._slot(number)
            bars = (
                self._path(
                    place + middle + np.array([-half, half, half, -half]),
                    bottoms[place] + np.array([0, 0, 1, 1]) * values[place],
                )
                for place in places
            )
            yield colour, "Z".join(bars)
            bottoms = bottoms + np.nan_to_num(values) * self.chart.is_stacked

    @property
    def whiskers(self) -> str:
        if self.chart.kind == "line" or not self.chart.band:
            return ""
        middle, places = self._slot(0)[0], np.flatnonzero(np.isfinite(self._band).all(axis=0))
        return "".join(self._path([place + middle] * 2, self._band[:, place]) for place in places)

    @property
    def _most_lines(self) -> int:
        return max((len(textwrap.wrap(n, _LONGEST_LABEL)) for n in self._names.values()), default=1)

    def _slot(self, series: int) -> tuple[float, float]:
        """Return how far a series' bar is from the middle of its label, and half its width."""
        if self.chart.is_stacked:
            return 0, 0.53 if self.chart.is_over_time else 0.35
        half = 0.38 / len(self._values)
        return (2 * series + 1) * half - 0.38, half

    def _point(self, place: float, value: float) -> tuple[float, float]:
        along = (
            place / max(self._count - 1, 1)
            if self.chart.kind == "line"
            else (place + 0.5) / self._count
        )
        up = (value - self._ticks[0]) / (self._ticks[-1] - self._ticks[0])
        across, down = (up, along) if self._is_across else (along, 1 - up)
        x = self._left + across * (self._right - self._left)
        y = _EDGE + down * (self._bottom - _EDGE)
        return round(float(x), 1), round(float(y), 1)

    def _path(self, places: ArrayLike, values: ArrayLike) -> str:
        points = map(self._point, np.ravel(places), np.ravel(values))
        return "M" + "L".join(f"{x:g} {y:g}" for x, y in points) if np.size(places) else ""


def _round_numbers(values: Floats) -> Floats:
    """Return a few evenly spaced round numbers that reach past the values, with 0 among them."""
    low, high = values.min(initial=0), values.max(initial=0)
    rough = (high - low or 1) / 4
    unit = 10 ** math.floor(math.log10(rough))
    step = unit * next(each for each in (1, 2, 5, 10) if each * unit >= rough * 0.8)
    return step * np.arange(math.floor(low / step), max(math.ceil(high / step), low >= 0) + 1.0)
