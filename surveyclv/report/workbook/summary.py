"""A first page as a sheet, in three columns."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import zip_longest

from surveyclv.report import palette
from surveyclv.report.content import Card, Chart, Glance, Passage, Table
from surveyclv.report.formulas import phrase
from surveyclv.report.workbook.charts import Charts
from surveyclv.report.workbook.sheet import (
    HEADER,
    HEADING,
    LEFT,
    NOTE,
    RULED,
    TALLEST_ROW,
    Book,
    Sheet,
    Style,
    height_of,
)

_CARD = (196, 68, 68, 68)
_GAP = 16
_STARTS = (1, 6, 11)
_SPAN = len(_CARD)
_WIDTHS = [*_CARD, _GAP, *_CARD, _GAP, *_CARD]
_SMALL = 9
_CHART_HEIGHT = 220
_PALE: Style = {"bg_color": palette.PALE}


def write_summary(book: Book, title: str, page: Glance, charts: Charts) -> None:
    sheet = Sheet.titled(book, "Summary", title, _WIDTHS, is_wide=True)
    sheet.end_row(8)
    _cards(sheet, page.cards)
    _banner(sheet, page.doubt, palette.AMBER)
    if business := page.business:
        _cards(sheet, business.cards)
        if business.verdict:
            _banner(sheet, business.verdict, palette.TINT)
    _tables(sheet, page.tables)
    note = phrase("{} {}", page.basis, page.legend)
    sheet.put(1, note, len(_WIDTHS), **NOTE, text_wrap=True)
    sheet.end_row(height_of(str(note), sum(_WIDTHS), _SMALL) + 4)
    _words(sheet, page.passages, page.chart, charts)
    sheet.print_on_one_page()


def _cards(sheet: Sheet, cards: Sequence[Card]) -> None:
    placed = list(zip(_STARTS, cards, strict=False))
    for start, card in placed:
        style = HEADER | {"text_wrap": False}
        sheet.put(start, card.question, _SPAN, **style, **LEFT, shrink=True, font_size=11)
    sheet.end_row(26)
    for start, card in placed:
        large: Style = {**HEADING, "font_size": 26, **LEFT, **_PALE}
        sheet.put_number(start, card.figure, card.format, **large)
        sheet.put(start + 1, card.range, _SPAN - 1, **_PALE, text_wrap=True)
    sheet.end_row(46)
    for start, card in placed:
        sheet.put(start, card.caption, _SPAN, **LEFT, **_PALE, valign="top", text_wrap=True)
    sheet.end_row(42)
    sheet.end_row(8)


def _banner(sheet: Sheet, passage: Passage, colour: str) -> None:
    (words,) = passage.sentences
    sheet.put(1, passage.title, **HEADING, **LEFT, bg_color=colour)
    sheet.put(2, words, len(_WIDTHS) - 1, text_wrap=True, bg_color=colour)
    sheet.end_row(50)
    sheet.end_row(8)


def _tables(sheet: Sheet, tables: Sequence[Table]) -> None:
    for start, table in zip(_STARTS, tables, strict=True):
        sheet.put(start, table.title, _SPAN, **HEADING | {"font_size": 11}, shrink=True)
    sheet.end_row(22)
    for start, table in zip(_STARTS, tables, strict=True):
        for column, heading in enumerate(table.headings, start):
            ruled: Style = {"bottom": 1, "bottom_color": palette.GREY, "shrink": True}
            sheet.put(column, heading and f"{heading} ", **NOTE, align="right", **ruled)
    sheet.end_row(17)
    style: Style = {"font_size": _SMALL, **RULED}
    for rows in zip_longest(*(table.cells() for table in tables)):
        for start, row in ((start, row) for start, row in zip(_STARTS, rows, strict=True) if row):
            sheet.put(start, row[0][0], **style, shrink=True)
            for column, (figure, kind) in enumerate(row[1:], start + 1):
                assert kind
                look: Style = (
                    {"bold": True} if column == start + 1 else {"font_color": palette.GREY}
                )
                sheet.put_number(column, figure, kind, padding=1, align="right", **style, **look)
        sheet.end_row(20)


def _words(sheet: Sheet, passages: Sequence[Passage], chart: Chart, charts: Charts) -> None:
    width = sum(_CARD)
    texts = [
        phrase("\n\n".join(["{}"] * len(each.sentences)), *each.sentences) for each in passages
    ]
    height = max(_CHART_HEIGHT, *(height_of(str(text), width + 20) for text in texts))
    charts.place(chart, sheet, _STARTS[2], (width - 2, min(height, 260) + 22))
    for start, passage in zip(_STARTS, passages, strict=False):
        sheet.put(start, passage.title, _SPAN, **HEADING | {"font_size": 11})
    sheet.end_row(28)
    for start, text in zip(_STARTS, texts, strict=False):
        sheet.put(start, text, _SPAN, text_wrap=True, valign="top")
    sheet.end_row(min(height, TALLEST_ROW))
