"""What the texts beside the periods say: which rows are totals, forecasts or parts of a period."""

import math
from collections import defaultdict
from itertools import accumulate

from surveyclv.ingest.apply.books.amounts import Books
from surveyclv.ingest.apply.books.layout import SheetLayout, columns_called, translated
from surveyclv.ingest.periods import unknown_words, without_years
from surveyclv.ingest.suggest.books.draft import BooksDraft
from surveyclv.ingest.suggest.books.words import MEASURE_CUES, said_in, says
from surveyclv.ingest.text import as_text, quote

_NO_PERIOD = ("total", "subtotal", "ratio", "not_sales", "cumulative", "budget", "unfinished")
_MOST_WORDS_ASKED = 24
_EXACT = 1e-5
_SPARSE = 0.25
"""Tables that on average have under this share of all the days are one list. It is assumed."""


def guess_rows(draft: BooksDraft) -> None:
    for layout in draft.books.layouts.values():
        rows, axes = layout.sheet.rows, layout.axes
        bare = [r for r in layout.left_out if any(layout.texts_in(r)) and r not in layout.unread]
        if axes and 2 * sum(rows[r][min(axes)] == "" for r in bare) > len(axes[min(axes)]):
            draft.guess(merged=True)
        if _is_one_list(layout):
            draft.guess(one_list=True)
    books, skipped, roles = draft.books, [], defaultdict(list)
    for layout in books.layouts.values():
        unread = map(as_text, layout.unread.values())
        skipped += [text for text in unread if said_in(text).has(*_NO_PERIOD)]
        for column in layout.texts if layout.series else ():
            role, texts = _role_of(books, layout, column)
            roles[role].append(heading_of(layout, column))
            skipped += texts
    draft.guess(skipped=tuple(dict.fromkeys(map(without_years, skipped))))
    for role in ("label", "currency"):
        draft.name(role, roles[role])


def _is_one_list(layout: SheetLayout) -> bool:
    """Return whether lines group sales, as by customer, and part no tables of the same periods."""
    tables = {id(each.labels): each.labels for each in layout.series}.values()
    periods = {label for labels in tables for label in labels.values()}
    are_days = all(label.dates for label in periods)
    are_alike = len({(each.column, each.headings) for each in layout.series}) < len(layout.series)
    return are_days and are_alike and sum(map(len, tables)) < _SPARSE * len(tables) * len(periods)


def ask_for_words(draft: BooksDraft) -> None:
    """Ask what the unknown words in the periods mean."""
    cells = [cell for layout in draft.books.layouts.values() for cell in layout.unread.values()]
    for sheet, layout in draft.books.layouts.items():
        if not layout.axes:
            cells += [row[column] for column in layout.columns("period") for row in sheet.rows]
    texts = [translated(cell, draft.mapping) for cell in cells]
    dated = [text for text in texts if any(map(str.isdigit, text)) and len(unknown_words(text)) < 3]
    examples = {word: text for text in dated for word in unknown_words(text)}
    for word, text in list(examples.items())[:_MOST_WORDS_ASKED]:
        question = f"In {quote(text)}, what is {quote(word)} in English, such as May or Total?"
        draft.ask(("words", word), question, {}, "WORD")


def guess_repeats(draft: BooksDraft) -> None:
    """Add up a period's rows if that is usual, or if they differ in more than their amounts."""
    books = draft.books
    for series in {id(each.labels): each for each in books.series}.values():
        periods, texts_in = books.rows_of(series), books.layouts[series.sheet].texts_in
        several = {period: rows for period, rows in periods.items() if rows[1:]}
        are_told_apart = all(
            period.days == 1 or len(set(map(texts_in, rows))) == len(rows)
            for period, rows in several.items()
        )
        if several and (are_told_apart or 2 * len(several) > len(periods)):
            draft.guess(add_rows=True)


def heading_of(layout: SheetLayout, column: int) -> str:
    """Return the name for a column of texts."""
    sheet, first = layout.sheet, min(layout.series[0].labels)
    heading = as_text(sheet.rows[first - 1][column]) if first else ""
    is_clear = heading and not heading.isdecimal() and columns_called(sheet, heading) == [column]
    return heading if is_clear else str(sheet.number_of(column))


def _role_of(books: Books, layout: SheetLayout, column: int) -> tuple[str, list[str]]:
    """Return the role of a column of texts, if any, and the texts whose rows are not read."""
    rows, first = layout.sheet.rows, layout.series[0]
    labels = {row: label for each in layout.series for row, label in each.labels.items()}
    amounts: dict[str, list[float]] = defaultdict(list)
    for row in labels:
        value = books.value(rows[row][first.column])
        amounts[as_text(rows[row][column])].append(0 if math.isnan(value) else value)
    if all(says(text, "currency_code") for text in amounts if text):
        return "currency", []
    skipped = [text for text in amounts if says(text, "budget", "unfinished")]
    totals = _totals({text: sum(each) for text, each in amounts.items() if text not in skipped})
    usual = [text for text in amounts if len(amounts[text]) >= 0.8 * len(set(labels.values()))]
    is_named = any(said_in(*each.headings).has(*MEASURE_CUES) for each in layout.series)
    if not is_named and any(said_in(text).has(*MEASURE_CUES) for text in usual):
        return "label", skipped
    # A total for every period is read in place of its parts, which may not all be there.
    whole = [text for text in usual if totals.get(text)]
    return "label" if whole else "", skipped + [t for t in totals if t and t not in whole]


def _totals(sizes: dict[str, float]) -> dict[str, bool]:
    """Return the texts that mark totals, and whether each is of everything.

    The sums must bear out a text such as "Total Drinks", since "Total Body Wash" is a product.
    """
    totals, half = {}, sum(sizes.values()) / 2
    for place, (text, size) in enumerate(sizes.items()):
        is_half = len(sizes) > 2 and half > 0 and math.isclose(size, half, rel_tol=_EXACT)
        if is_half or says(text, "total", "subtotal"):
            totals[text] = True
        elif said_in(*text.split()[:1], *text.split()[-1:]).has("total", "subtotal"):
            runs = accumulate(list(sizes.values())[:place][::-1])
            if size > half or any(math.isclose(size, run, rel_tol=_EXACT) for run in runs):
                totals[text] = size > half
    return totals
