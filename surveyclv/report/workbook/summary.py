"""The first sheet: the decision and its largest doubt, then the figures and what they mean."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import zip_longest

from surveyclv.report import findings, groups, palette
from surveyclv.report.content import Chart, Passage
from surveyclv.report.decision import Answer, answers
from surveyclv.report.forecast import new_customer_chart
from surveyclv.report.formats import CHANCE, Format
from surveyclv.report.formulas import Formula, Text, phrase
from surveyclv.report.headline import ENDS, GROUPS, Line, key, minor
from surveyclv.report.live import NEW_PURCHASES, NEW_VALUE, LiveValuation
from surveyclv.report.subject import Subject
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
_AMBER: Style = {"bg_color": palette.AMBER}
_Row = tuple[Text, Sequence[tuple[Formula, Format]]]


def write_summary(book: Book, subject: Subject, charts: Charts) -> None:
    live = subject.whole
    title = findings.title(subject.analysis)
    sheet = Sheet.titled(book, "Summary", title, _WIDTHS, is_wide=True)
    sheet.end_row(8)
    _answers(sheet, answers(live))
    sheet.end_row(8)
    sheet.put(1, "The largest doubt", **HEADING, **LEFT, **_AMBER)
    sheet.put(
        2,
        findings.largest_doubt(subject.analysis, [live]),
        len(_WIDTHS) - 1,
        text_wrap=True,
        **_AMBER,
    )
    sheet.end_row(50)
    sheet.end_row(8)

    _tables(sheet, subject)
    basis = findings.basis(subject.inputs, live.spend_by_all.is_number)
    note = phrase(f"{{}} {findings.RANGES} {key(live.lines.values())}".strip(), basis)
    sheet.put(1, note, len(_WIDTHS), **NOTE, text_wrap=True)
    sheet.end_row(height_of(str(note), sum(_WIDTHS), _SMALL) + 4)
    chart = (
        new_customer_chart(live)
        if live.valuation.new
        else next(groups.by_retention(subject).charts())
    )
    _words(
        sheet, [findings.meaning(subject), findings.trust(subject, is_plain=True)], chart, charts
    )
    sheet.print_on_one_page()


def _answers(sheet: Sheet, cards: Sequence[Answer]) -> None:
    placed = list(zip(_STARTS, cards, strict=True))
    for start, card in placed:
        sheet.put(
            start,
            card.question,
            _SPAN,
            **HEADER | {"text_wrap": False},
            **LEFT,
            shrink=True,
            font_size=11,
        )
    sheet.end_row(26)
    for start, card in placed:
        large: Style = {**HEADING, "font_size": 26, **LEFT, **_PALE}
        sheet.put_number(start, card.figure, card.format, **large)
        sheet.put(start + 1, card.range, _SPAN - 1, **_PALE, text_wrap=True)
    sheet.end_row(46)
    for start, card in placed:
        sheet.put(start, card.caption, _SPAN, **LEFT, **_PALE, valign="top", text_wrap=True)
    sheet.end_row(42)


def _tables(sheet: Sheet, subject: Subject) -> None:
    live, whom = subject.whole, subject.population
    capital = Formula(
        f"UPPER(LEFT({whom.text}))&MID({whom.text},2,999)", str(whom)[0].upper() + str(whom)[1:]
    )
    titles: list[Text] = [*list(GROUPS.values())[:2], capital]
    headings = [(None, *ENDS)] * 3
    tables = [[_row(live, line) for line in _shown(live, group)] for group in GROUPS]
    if not live.valuation.new:
        titles[0] = "A new customer over 5 years, by retention"
        headings[0], tables[0] = _by_retention(subject)

    for start, title in zip(_STARTS, titles, strict=True):
        sheet.put(start, title, _SPAN, **HEADING | {"font_size": 11}, shrink=True)
    sheet.end_row(22)
    for start, words in zip(_STARTS, headings, strict=True):
        for column, heading in enumerate(words, start):
            ruled: Style = {"bottom": 1, "bottom_color": palette.GREY, "shrink": True}
            sheet.put(column, heading and f"{heading} ", **NOTE, align="right", **ruled)
    sheet.end_row(17)
    style: Style = {"font_size": _SMALL, **RULED}
    for rows in zip_longest(*tables):
        for start, row in ((start, row) for start, row in zip(_STARTS, rows, strict=True) if row):
            sheet.put(start, row[0], **style, shrink=True)
            for column, (figure, kind) in enumerate(row[1], start + 1):
                look: Style = (
                    {"bold": True} if column == start + 1 else {"font_color": palette.GREY}
                )
                sheet.put_number(column, figure, kind, padding=1, align="right", **style, **look)
        sheet.end_row(20)


def _shown(live: LiveValuation, group: str) -> list[Line]:
    """Return a group's lines: the known ones, and then the main ones that an input would fill."""
    lines = [line for line in live.lines.values() if line.group == group]
    known = [line for line in lines if line.figure]
    has_money = any(line.is_money for line in known)
    wanted = (
        ("value_5y", "clv")
        if has_money or live.valuation.new
        else ("purchases_5y", "value", "value_5y")
    )
    known = [line for line in known if line.name not in minor(live.valuation)]
    return known + [line for line in lines if not line.figure and line.name in wanted]


def _row(live: LiveValuation, line: Line) -> _Row:
    return live.label(line), [(cell, line.format) for cell in live.cells(line.key)]


def _by_retention(subject: Subject) -> tuple[tuple[None, str, str, str], list[_Row]]:
    rows: list[_Row] = []
    has_money = subject.whole.spend.is_number
    for row in subject.by_retention:
        live = row.live
        lead = NEW_VALUE if has_money.value else NEW_PURCHASES
        figures = [
            live.cells(lead)[0],
            live.decided("most_to_pay")[0],
            *live.decided("chance_of_paying"),
        ]
        kinds = [live.lines[lead].format, live.money, CHANCE]
        rows.append((f"If you keep {row.name} each year", list(zip(figures, kinds, strict=True))))
    return (
        None,
        "Value" if has_money.value else "Purchases",
        "Most to pay",
        "Chance it pays",
    ), rows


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
