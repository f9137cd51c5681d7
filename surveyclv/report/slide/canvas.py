"""One slide in the house style: text that fits its box, a table, and the speaker's notes."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, BinaryIO, NamedTuple

from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.util import Inches, Length, Pt

from surveyclv.report import palette
from surveyclv.report.content import Table
from surveyclv.report.naming import AUTHOR
from surveyclv.report.wording import Wording

WIDTH, HEIGHT = 13.333, 7.5
"""The slide's size in inches, as are all sizes but those of fonts."""
HEADING = 0.28
"""The height of the heading over a chart or a table."""
FONT = "Arial"
_TITLE_ONLY = 5
# A letter's width and a line's height, for each point of font size. They suit DejaVu Sans, which
# is wider than Arial and stands in for it where that is missing.
_LETTER, _BOLD_LETTER, _LINE = 0.55 / 72, 0.64 / 72, 1.2 / 72
_PADDING, _SMALLEST = 0.08, 0.6


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def bottom(self) -> float:
        return self.top + self.height

    @property
    def lengths(self) -> list[Length]:
        return list(map(Inches, self))

    def below(self, height: float, gap: float) -> Box:
        return self._replace(top=self.bottom + gap, height=height)

    def across(self, shares: Sequence[float], gap: float) -> list[Box]:
        """Return the parts of the box side by side, with widths in these proportions."""
        unit = (self.width - gap * (len(shares) - 1)) / (sum(shares) or 1)
        return [
            self._replace(left=self.left + unit * sum(shares[:n]) + gap * n, width=unit * share)
            for n, share in enumerate(shares)
        ]


class Words(NamedTuple):
    """A paragraph."""

    text: str
    size: float
    colour: str = palette.INK
    is_bold: bool = False

    def height(self, width: float, scale: float) -> float:
        letter = (_BOLD_LETTER if self.is_bold else _LETTER) * self.size * scale
        lines = textwrap.wrap(self.text, max(int(width / letter), 1))
        return max(len(lines), 1) * self.size * scale * _LINE


class Canvas:
    def __init__(self, wording: Wording) -> None:
        self.wording, self._deck = wording, Presentation()
        self._deck.slide_width, self._deck.slide_height = Inches(WIDTH), Inches(HEIGHT)
        self.slide: Any = self._deck.slides.add_slide(self._deck.slide_layouts[_TITLE_ONLY])

    def title(self, box: Box, text: str) -> None:
        shape = self.slide.shapes.title
        shape.left, shape.top, shape.width, shape.height = box.lengths
        self._fill(shape.text_frame, box, [Words(text, 24, palette.NAVY, is_bold=True)], 0)

    def text(self, box: Box, paragraphs: Sequence[Words]) -> None:
        self._fill(self.slide.shapes.add_textbox(*box.lengths).text_frame, box, paragraphs, 0)

    def cards(self, box: Box, cards: Sequence[Sequence[Words]], gap: float) -> None:
        """Draw tinted boxes side by side, with their type at one scale."""
        places = box.across([1] * len(cards), gap)
        scale = min(self._fit(places[0], each, _PADDING)[1] for each in cards)
        for place, paragraphs in zip(places, cards, strict=True):
            shape = self.slide.shapes.add_textbox(*place.lengths)
            paint(shape.fill, palette.PALE)
            smaller = [each._replace(size=each.size * scale) for each in paragraphs]
            self._fill(shape.text_frame, place, smaller, _PADDING)

    def table(self, box: Box, table: Table) -> None:
        heading = box._replace(height=HEADING)
        self.text(heading, [Words(str(table.title), 10, palette.NAVY, is_bold=True)])
        rows = [list(map(self.wording, row)) for row in (table.headings, *table.spelled())]
        # A heading wraps between its words, and a cell never does.
        letters = [
            max(*(1.2 * len(word) for word in top.split()), len(top) / 2.2, *map(len, cells), 3)
            + 1.8
            for top, *cells in zip(*rows, strict=True)
        ]
        box = heading.below(box.height - heading.height, 0)
        row_height = min(box.height / (len(rows) + 1), 0.45)
        size = min(11, box.width / sum(letters) / (_LETTER * 1.12), row_height / _LINE / 1.25)
        frame = self.slide.shapes.add_table(
            len(rows), len(letters), *box._replace(height=row_height * len(rows)).lengths
        )
        frame.table.horz_banding = False
        for column, place in zip(frame.table.columns, box.across(letters, 0), strict=True):
            column.width = Inches(place.width)
        for number, (row, texts) in enumerate(zip(frame.table.rows, rows, strict=True)):
            is_heading = not any(texts[1:])
            if is_heading and number:
                row.cells[0].merge(row.cells[len(texts) - 1])
            for cell, text, name in zip(row.cells, texts, table.headings, strict=True):
                paint(
                    cell.fill, (palette.WHITE, palette.PALE)[number % 2] if number else palette.NAVY
                )
                cell.margin_left = cell.margin_right = Inches(0.7 * size * _LETTER)
                cell.margin_top = cell.margin_bottom = 0
                cell.vertical_anchor = MSO_ANCHOR.MIDDLE
                paragraph = cell.text_frame.paragraphs[0]
                paragraph.alignment = PP_ALIGN.RIGHT if name in table.formats else PP_ALIGN.LEFT
                colour = palette.INK if number else palette.WHITE
                _add_run(paragraph, text or " ", size, colour, is_heading or not number)

    def notes(self, paragraphs: Sequence[str]) -> None:
        text = "\n".join(self.wording(each.removeprefix(". ")) for each in paragraphs)
        self.slide.notes_slide.notes_text_frame.text = text

    def save(self, file: BinaryIO, title: str) -> None:
        properties = self._deck.core_properties
        properties.title = "".join(filter(str.isprintable, self.wording(title)))[:255]
        properties.comments = ""
        properties.author = properties.last_modified_by = AUTHOR
        properties.created = properties.modified = datetime.now(UTC).replace(tzinfo=None)
        self._deck.save(file)

    def _fit(
        self, box: Box, paragraphs: Sequence[Words], padding: float
    ) -> tuple[list[Words], float]:
        worded = [each._replace(text=self.wording(each.text)) for each in paragraphs]
        return _fitted(worded, box.width - 3 * padding, box.height - padding)

    def _fill(self, frame: Any, box: Box, paragraphs: Sequence[Words], padding: float) -> None:
        frame.word_wrap, frame.auto_size = True, MSO_AUTO_SIZE.NONE
        frame.vertical_anchor = MSO_ANCHOR.TOP
        frame.margin_left = frame.margin_right = Inches(1.5 * padding)
        frame.margin_top = frame.margin_bottom = Inches(padding / 2)
        fitted, scale = self._fit(box, paragraphs, padding)
        for number, words in enumerate(fitted):
            paragraph = frame.add_paragraph() if number else frame.paragraphs[0]
            paragraph.alignment = PP_ALIGN.LEFT
            _add_run(paragraph, words.text, words.size * scale, words.colour, words.is_bold)


def _fitted(paragraphs: list[Words], width: float, height: float) -> tuple[list[Words], float]:
    """Return the paragraphs and a scale at which they fit. Past a point, the longest is cut."""
    scale = 1.0
    while sum(each.height(width, scale) for each in paragraphs) > height:
        place, longest = max(enumerate(paragraphs), key=lambda each: len(each[1].text))
        if scale > _SMALLEST or len(longest.text) < 20:
            scale *= 0.96
        else:
            paragraphs[place] = longest._replace(
                text=longest.text[: len(longest.text) * 9 // 10] + "…"
            )
    return paragraphs, scale


def paint(fill: Any, colour: str) -> None:
    fill.solid()
    fill.fore_color.rgb = rgb(colour)


def set_font(font: Any, size: float, colour: str, is_bold: bool = False) -> None:
    font.name, font.size, font.bold = FONT, Pt(int(2 * size) / 2), is_bold
    font.color.rgb = rgb(colour)


def rgb(colour: str) -> Any:
    return RGBColor.from_string(colour.removeprefix("#"))


def _add_run(paragraph: Any, text: str, size: float, colour: str, is_bold: bool) -> None:
    run = paragraph.add_run()
    run.text = text
    set_font(run.font, size, colour, is_bold)
