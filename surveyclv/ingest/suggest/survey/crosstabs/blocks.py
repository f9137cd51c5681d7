"""Finding the tables of results in a sheet: runs of labelled figures, under titles and a banner."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from surveyclv.errors import InputError
from surveyclv.ingest.numbers import typed_number
from surveyclv.ingest.suggest.survey.counted import is_total_label
from surveyclv.ingest.suggest.wording import wording_of
from surveyclv.ingest.text import mask, tidy

MOST_ANSWERS = 60
MOST_LINES = 4 * MOST_ANSWERS
"""The labelled rows of a table that are read, with its totals and statistics."""
# Letters after a figure, or in a row of their own, mark significant differences between columns.
_FIGURE = re.compile(
    r"(?P<number>\d[\d.,' ]*(?:[eE][-+]?\d\d?)?) ?(?P<sign>%?)"
    r"(?: ?\([\d.,]+ ?%\)|(?<=%) ?[A-Za-z]{1,3}| [A-Z]{1,3})?\**"
)
_LETTERS = re.compile(r"\(?[A-Za-z]{1,2}\)?|[A-Z ]{,12}|[a-z]\W*|\W+")
_NOBODY = ("-", "–", "*", "*%", "-%", ".")


class Figure(NamedTuple):
    value: float
    is_percent: bool = False
    unread: str = ""
    """The cell's text, if it is no figure."""


@dataclass
class Line:
    """A labelled row, and any rows under it that give the same people by another measure."""

    number: int
    label: str
    is_grouped: bool = False
    """Whether another label stands to its left."""
    measures: list[list[Figure]] = field(default_factory=list)


@dataclass
class Block:
    titles: list[str]
    banner: list[list[str]]
    """The rows of text above the figures, each with a cell for each column of them."""
    lines: list[Line] = field(default_factory=list)
    footnotes: list[str] = field(default_factory=list)

    @property
    def answers(self) -> list[Line]:
        """The lines that are neither totals nor statistics, such as a mean."""
        lines = [x for x in self.lines if not is_total_label(x.label) and x.label.lower() != "n"]
        return [x for x in lines if not wording_of(x.label).fits("statistic !rate !window")]


def find_blocks(rows: Iterable[tuple[int, Sequence[object]]]) -> list[Block]:
    """Return a sheet's tables that have from two to `MOST_ANSWERS` answers, and none twice."""
    texts = [(number, [mask(tidy(cell)) for cell in cells]) for number, cells in rows]
    starts = Counter(start for _, cells in texts if (start := _figures_start(cells)))
    if not starts:
        return []
    start, width = starts.most_common(1)[0][0], max(len(cells) for _, cells in texts)
    padded = [(n, cells + [""] * (width - len(cells))) for n, cells in texts if any(cells)]
    return [
        block
        for block in _blocks(padded, start)
        if 1 < len(block.answers) == len({line.label for line in block.answers}) <= MOST_ANSWERS
        # With two labels in a row, it is a list of combinations.
        and not any(line.is_grouped for line in block.answers[1:])
    ]


def is_measure(text: str) -> bool:
    """Return whether a heading says only how people are counted, as "Count" and "%" do."""
    wording = wording_of(text)
    is_tally = wording.fits("tally|people name !sum !buy") and len(wording.subject) < 2
    return is_percent(text) or is_tally


def is_percent(heading: str) -> bool:
    return "%" in heading or wording_of(heading).fits("percent name")


def _figure(text: str) -> Figure | None:
    if not text or text in _NOBODY:
        return Figure(0.0 if text else math.nan)
    if match := _FIGURE.fullmatch(text):
        with suppress(InputError):
            number = match["number"].strip()
            is_plain = re.fullmatch(r"\d+\.\d+(?:[eE].*)?", number)
            return Figure(float(number) if is_plain else typed_number(number), bool(match["sign"]))
    return None


def _figures_start(cells: list[str]) -> int:
    """Return the place after a row's last text, if figures follow it, or else 0."""
    texts = [place for place, cell in enumerate(cells) if _figure(cell) is None]
    return texts[-1] + 1 if texts and any(cells[texts[-1] + 1 :]) else 0


def _blocks(rows: list[tuple[int, list[str]]], start: int) -> Iterator[Block]:
    block, after = Block([], []), Block([], [])
    for number, cells in rows:
        labels, rest = list(filter(None, cells[:start])), cells[start:]
        figures = [_figure(cell) or Figure(math.nan, unread=cell) for cell in rest]
        unread = sum(bool(figure.unread) for figure in figures)
        # Under a label, one bad cell does not make a row a heading.
        most_unread = 1 if labels and block.lines and sum(map(bool, rest)) > 2 else 0
        if not any(rest) or unread > most_unread:
            is_lettered = all(map(_LETTERS.fullmatch, rest)) and not any(map(is_measure, rest))
            is_banner = any(rest) and not (is_lettered and not any(map(is_total_label, rest)))
            context = after if block.answers else block
            context.titles += labels
            context.banner += [rest] * is_banner
            continue
        if after.titles or after.banner:
            yield block
            if not after.banner:  # A further question under the same banner and base.
                after.banner = block.banner
                after.lines = [line for line in block.lines if wording_of(line.label).has("base")]
            block, after = after, Block([], [])
        if len(block.lines) < MOST_LINES:
            _add(block, number, labels, figures)
    block.footnotes = after.titles
    yield block


def _add(block: Block, number: int, labels: list[str], figures: list[Figure]) -> None:
    if labels and is_measure(labels[-1]) and (len(labels) > 1 or is_percent(labels[-1])):
        is_share = is_percent(labels.pop())
        figures = [figure._replace(is_percent=figure.is_percent or is_share) for figure in figures]
    if labels:
        block.titles += labels[:-1]
        block.lines.append(Line(number, labels[-1], is_grouped=len(labels) > 1))
    if block.lines:
        block.lines[-1].measures.append(figures)
