"""The books, read by a mapping.

Each sheet is split into series (`layout`), whose rows are dated (`calendar`). Those that are named
are added up (`amounts`, `months`), and cut to the periods that are over (`finished`).
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any

import numpy as np

from surveyclv.data.sales import Sales
from surveyclv.errors import InputError, name_some
from surveyclv.ingest.apply.books.amounts import Amounts, Books, list_series
from surveyclv.ingest.apply.books.calendar import find_subtotals
from surveyclv.ingest.apply.books.checks import check_currency, check_series, rows_left_out
from surveyclv.ingest.apply.books.finished import count, finished_periods
from surveyclv.ingest.apply.books.layout import Series
from surveyclv.ingest.apply.books.months import in_periods, into_months, lines_in
from surveyclv.ingest.mapping.books import MEASURES, THE_REST, BooksMapping, Measure
from surveyclv.ingest.opening.sheets import Sheet
from surveyclv.ingest.text import quote
from surveyclv.options import option


def apply_books(sheets: Sequence[Sheet], mapping: BooksMapping, as_of: date | None) -> Sales:
    """Return the sales in the periods that were over by `as_of`."""
    books = Books(sheets, mapping)
    used = _checked_series(books)
    found = {measure: books.measure(measure) for measure in MEASURES if measure in used}
    subtotals = find_subtotals(p for each in found.values() for p in each if each[p].is_given)
    left_out = {
        row: "a total" for a in found.values() for p in subtotals & {*a} for row in a[p].rows
    }
    found = {m: {p: each[p] for p in each if p not in subtotals} for m, each in found.items()}
    monthly = {m: into_months(each, mapping.closed_days or 0) for m, each in found.items()}
    periods, unfinished = finished_periods(monthly, as_of, mapping)
    if not periods:
        raise InputError(
            f"{books.source}: no finished period has any sales. {' '.join(unfinished)} Check that "
            "the books are of the data's time. If they hold formulas, open the file and save it."
        )
    values: dict[str, Any] = {
        measure: in_periods(monthly.get(measure, {}), periods) for measure in MEASURES
    }
    notes = (
        *_describe_series(books, used, sheets),
        *mapping.notes,
        *_describe_amounts(books, found),
        *_describe_left_out(books, used, found, left_out),
        *filter(None, [sheets[0].encoding_note, *unfinished]),
    )
    start, end = np.array(periods, "datetime64[D]").T
    details: dict[str, Any] = {
        "source": books.source,
        "currency": mapping.currency,
        "mapping": mapping.as_data(),
    }
    details |= {"lines": lines_in(books, periods), "segments": mapping.segments}
    return Sales(start, end, **values, notes=notes, **details)


def _checked_series(books: Books) -> dict[str, list[Series]]:
    """Return the series for each role that has any, once they are known to be readable."""
    mapping, layouts = books.mapping, books.layouts.values()
    naming = f"Correct the mapping, or give {option('books_columns', 'ROLE=NAME')}."
    for role in ("period", "period_end", "year", "label", "currency", "segment"):
        is_there = any(each.axes if role == "period" else each.columns(role) for each in layouts)
        if not is_there and (role == "period" or mapping.names(role)):
            names = ", ".join(map(quote, mapping.names(role))) or "any name"
            raise InputError(f"{books.source}: found no {role} under {names}. {naming}")
    if not (mapping.names("orders") or mapping.names("revenue")):
        raise InputError(f"{books.source}: the books need orders or revenue. {naming}")
    if not books.named("parts"):
        books.parts_of("parts")  # It refuses names of which none is there.
    parts = {role: books.parts_of(role) for role in (*MEASURES, "less")}
    used = {role: [s for part in each for s in part] for role, each in parts.items() if each}
    for layout in {books.layouts[s.sheet] for each in used.values() for s in each}:
        if layout.unread:
            problem = f"cannot read {quote(next(iter(layout.unread.values())))} as a period"
            remedy = "Write it as 2024-03, or give the mapping its words, or list it as skipped."
            raise layout.sheet.error(problem, remedy, list(layout.unread))
    for role, named in used.items():
        for series in named:
            check_series(books, series, role)
    check_currency(books, [*used.get("revenue", ()), *used.get("less", ())])
    return used


def _describe_series(
    books: Books, used: dict[str, list[Series]], sheets: Sequence[Sheet]
) -> Iterator[str]:
    mapping, word = books.mapping, books.word
    # The rest may be customers, whose names are kept out of results.
    names = {
        role: count(len(each), word) if THE_REST in mapping.names(role) else list_series(each)
        for role, each in used.items()
    }
    if "less" in names and "revenue" in names:
        names["revenue"] += f", less {names['less']}"
    sources = (f"{role.replace('_', ' ')} from {names[role]}" for role in MEASURES if role in names)
    yield f"Read {'; '.join(sources)}."
    if parts := books.named("parts"):
        yield f"Parts of the sales, for any segments of these names: {list_series(parts)}."
    chosen = {series for each in (*used.values(), parts) for series in each}
    known = chosen | {series for name in mapping.ignored for series in books.matching(name)}
    idle = [series for series in books.series if series not in chosen]
    if idle and THE_REST in mapping.ignored:
        yield f"Not used: {count(len(idle), f'other {word}')}."
    elif idle:
        yield f"Other {word}s are not used: {list_series(idle)}."
        if new := list_series(series for series in idle if series not in known):
            yield f"The mapping does not know {new}."
    read = {series.sheet.name for series in chosen}
    if others := [sheet.name for sheet in sheets if sheet.name not in read]:
        yield f"Other sheets are not used: {name_some(others, 8, quote)}."


def _describe_amounts(books: Books, found: dict[Measure, Amounts]) -> Iterator[str]:
    mapping = books.mapping
    for measure in found:
        if (scale := mapping.scale(measure)) != 1:
            yield f"The figures for {measure.replace('_', ' ')} are multiplied by {scale:,.12g}."
        if measure in mapping.running:
            yield f"The figures for {measure.replace('_', ' ')} are the rises in a running total."
    if mapping.add_rows:
        yield f"Several {next(iter(books.layouts)).row_word}s for one period are added up."
    short = sorted(
        {period for amounts in found.values() for period in amounts if not period.months}
    )
    if len(short) > 2 and all(period.days == 1 for period in short):
        yield "Days are added up into months."
    elif len(short) > 2:
        yield f"Weeks, such as {short[1]}, are shared between months by their days."


def _describe_left_out(
    books: Books,
    used: dict[str, list[Series]],
    found: dict[Measure, Amounts],
    reasons: dict[tuple[Sheet, int], str],
) -> Iterator[str]:
    in_use: set[tuple[Sheet, int]] = set()
    for period, amount in (pair for amounts in found.values() for pair in amounts.items()):
        if period.months or amount.is_given:
            in_use |= amount.rows
        else:
            reasons |= dict.fromkeys(amount.rows, "with no amount")
    for series in (series for each in used.values() for series in each):
        own = books.layouts[series.sheet].left_out | rows_left_out(books, series)
        reasons |= {(series.sheet, row): reason for row, reason in own.items()}
    rows = defaultdict(list)
    for (sheet, row), reason in reasons.items():
        if (sheet, row) not in in_use:
            rows[sheet, reason].append(row)
    for (sheet, reason), each in rows.items():
        place = f"sheet {quote(sheet.name)}, " * bool(sheet.workbook) + sheet.name_rows(each)
        yield f"Left out {count(len(each), sheet.row_word)}: {reason} ({place})."
