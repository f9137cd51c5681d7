"""A report's first page as one PowerPoint slide, whose text, table and charts can all be edited."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from io import BytesIO

from surveyclv.report import palette
from surveyclv.report.content import Card, Chart, Glance, Passage, Section, Table
from surveyclv.report.formulas import BLANK
from surveyclv.report.slide.canvas import HEIGHT, WIDTH, Box, Canvas, Words
from surveyclv.report.slide.charts import draw_chart
from surveyclv.report.wording import Wording

# In inches.
_MARGIN, _GAP = 0.45, 0.15
_TITLE, _LEAD, _CARDS, _FOOT = 0.5, 0.62, 1.2, 0.55
_MOST_CARDS, _MOST_ROWS, _MOST_COLUMNS = 4, 12, 7


@dataclass(frozen=True)
class _Content:
    """What the slide has room for. The speaker's notes have every passage."""

    title: str
    lead: str
    cards: Sequence[Card]
    charts: Sequence[Chart]
    table: Table | None
    small_print: Sequence[str]
    passages: Sequence[Passage]


def slide(section: Section, subtitle: str, wording: Wording) -> bytes:
    """Return the file for a report's first section."""
    content = _of_glance(section.title, section.glance) if section.glance else _of_blocks(section)
    canvas, width = Canvas(wording), WIDTH - 2 * _MARGIN
    box = Box(_MARGIN, 0.3, width, _TITLE)
    canvas.title(box, content.title)
    box = box.below(_LEAD, 0)
    canvas.text(box, [Words(content.lead, 13)])
    if content.cards:
        box = box.below(_CARDS, 0.05)
        canvas.cards(box, list(map(_card, content.cards)), _GAP)
    foot = Box(_MARGIN, HEIGHT - 0.2 - _FOOT, width, _FOOT)
    body = box.below(foot.top - box.bottom - 0.16, 0.1)
    shares = [4.3 if chart.is_over_time else 3.3 for chart in content.charts]
    shares += [0.8 + 0.66 * len(content.table.headings)] if content.table else []
    places = body.across(shares, _GAP)
    for place, chart in zip(places, content.charts, strict=False):
        draw_chart(canvas, place, chart)
    if content.table:
        canvas.table(places[-1], content.table)
    lines = [*content.small_print, subtitle]
    canvas.text(foot, [Words(line, 8.5, palette.GREY) for line in lines if line])
    canvas.notes([" ".join(map(str, [p.title + ".", *p.sentences])) for p in content.passages])
    file = BytesIO()
    canvas.save(file, content.title)
    return file.getvalue()


def _of_glance(title: str, page: Glance) -> _Content:
    (meaning, trust), business = page.passages, page.business
    known = [card for card in page.cards if card.figure.value != BLANK]
    cautions = [words for each in trust.sentences if (words := str(each)).startswith("Caution")]
    small_print = [" ".join(cautions), str(page.basis)]
    passages = [page.doubt, meaning, trust]
    if not business:
        lead = f"{page.doubt.title}: {page.doubt.sentences[0]}"
        tables = [each.plain for each in page.tables]
        return _Content(title, lead, known, [page.chart], _stacked(tables), small_print, passages)
    small_print[-1] += " The charts and the table are not discounted. Their ranges are 95% ones."
    sales, *others = business.cards
    lead = str(sales)
    cards = [*known[:1], *known[1:][-1:], *others]
    if business.title and business.verdict:
        named = title.rpartition(": ")[0]
        title = f"{named}: {business.title}" if named else business.title.capitalize()
        lead, passages = str(business.verdict.sentences[0]), [business.verdict, *passages]
    cards = [*cards, sales][:_MOST_CARDS]
    return _Content(title, lead, cards, business.charts, business.by_year, small_print, passages)


def _of_blocks(section: Section) -> _Content:
    """Return the first of each kind of block, for a page of brands or a backtest's."""
    passages = [each for each in section.blocks if isinstance(each, Passage) and each.sentences]
    chart = next((each for each in section.blocks if isinstance(each, Chart)), None)
    table = next((each.filled for each in section.blocks if isinstance(each, Table)), None)
    lead, *rest = (" ".join(map(str, each.sentences)) for each in passages)
    small_print = [f"{passages[1].title}: {rest[0]}".removeprefix(": ")] if rest else []
    if table:
        small_print += ["The workbook has more rows."] * (len(table.frame) > _MOST_ROWS)
        table = replace(table, frame=table.frame.iloc[:_MOST_ROWS, :_MOST_COLUMNS])
    return _Content(section.title, lead, (), [chart] if chart else [], table, small_print, passages)


def _stacked(tables: Sequence[Table]) -> Table:
    """Return the table for a new customer, with the totals under it if they have its columns."""
    first, last = tables[0], tables[-1]
    return first.joined(last) if first.headings == last.headings else first


def _card(card: Card) -> list[Words]:
    return [
        Words(str(card.question), 9.5, palette.NAVY, is_bold=True),
        Words(card.format.shown(card.figure.value), 20, palette.NAVY, is_bold=True),
        Words(str(card.range), 9.5),
        Words(str(card.caption), 8.5, palette.GREY),
    ]
