"""Finding which way a sheet's periods run, and which columns hold them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from itertools import pairwise, takewhile
from typing import NamedTuple

from surveyclv.ingest.apply.books.calendar import Labels
from surveyclv.ingest.apply.books.layout import columns_called, labels_in, translated, usual_months
from surveyclv.ingest.mapping.books import BLANK, BooksMapping, Length
from surveyclv.ingest.opening.grid import HEAD_ROWS
from surveyclv.ingest.opening.sheets import Sheet, is_amount
from surveyclv.ingest.periods import read_label, without_years, year_in
from surveyclv.ingest.suggest.books.draft import BooksDraft
from surveyclv.ingest.suggest.books.words import MEASURE_CUES, PERIOD_CUES, is_plain, said_in, says
from surveyclv.ingest.text import as_text

_COUNTED: tuple[Length, ...] = ("quarter", "week", "half", "month")
_STEPS = ((1, 1), (7, 7), (28, 31), (89, 92), (365, 366))


class Axis(NamedTuple):
    """A column of periods. With no `labels`, they are in words that we do not know."""

    sheet: Sheet
    column: int
    heading: str
    labels: Labels
    unit: Length = "month"
    """What a bare number counts."""

    @property
    def months(self) -> int:
        return usual_months(self.labels) if self.labels else 1

    @property
    def has_dates(self) -> bool:
        return 2 * sum(bool(label.dates) for label in self.labels.values()) > len(self.labels)

    @property
    def strength(self) -> tuple[bool, int, bool]:
        """A key by which a sheet's own periods come above its years, and other likenesses."""
        is_fine = len(self.labels) > 2 and self.months < 12
        return is_fine, len(set(self.labels.values())), says(self.heading, *PERIOD_CUES)


def drafts_by_layout(
    sheets: Sequence[Sheet], wanted: Sequence[Sheet], given: BooksMapping
) -> Iterator[BooksDraft]:
    """Yield a draft that names the periods, for each set of sheets that are laid out alike."""
    alike = defaultdict(list)
    for sheet in wanted:
        ways = {"down": sheet, "across": sheet.turned()}
        if given.origin_of("direction") == "given":
            ways = {given.direction: ways[given.direction]}
        found = [axis for each in ways.values() for axis in _axes(each, given)]
        if main := max(found, key=lambda axis: axis.strength, default=None):
            others = [a for a in found if a.sheet is main.sheet and a.labels and a is not main]
            alike[main.sheet.is_turned, main.months, main.has_dates].append((main, others))
    for (is_turned, *_), group in alike.items():
        read, draft = {main.sheet.name for main, _ in group}, BooksDraft(sheets, given)
        draft.guess(
            other_sheets=tuple(sheet.name for sheet in sheets if sheet.name not in read),
            direction="across" if is_turned else "down",
            period_length=group[0][0].unit,
        )
        roles = [_roles(main, others) for main, others in group]
        for role in ("period", "period_end", "year"):
            draft.name(role, [_name(axis, each[role]) for each in roles for axis in each[role]])
        yield draft


def _axes(sheet: Sheet, given: BooksMapping) -> list[Axis]:
    named = {each for name in given.names("period") for each in columns_called(sheet, name)}
    # Periods across the top begin within the first rows, or head a further table.
    columns = range(min(len(sheet.rows[0]), 20 * HEAD_ROWS))
    found = [axis for each in columns if (axis := _axis(sheet, each, given, each in named))]
    if given.names("period"):
        return [axis for axis in found if axis.column in named or (named and axis.months == 12)]
    # Orders of 2010 and 2011 are years only if nothing else is.
    sure = [a for a in found if a.months < 12 or not said_in(a.heading).has(*MEASURE_CUES)]
    return sure if any(axis.months == 12 for axis in sure) else found


def _axis(sheet: Sheet, column: int, given: BooksMapping, is_named: bool) -> Axis | None:
    cells = [row[column] for row in sheet.top if row[column] != ""]
    amounts = [as_text(cell) for cell in cells if is_amount(cell)]
    texts = [translated(cell, given) for cell in cells if not is_amount(cell)]
    above = takewhile(lambda c: not (is_amount(c) or read_label(translated(c, given))), cells)
    heading = "".join(map(as_text, [*above][-1:]))
    said, unit = said_in(heading), given.period_length
    is_headed = is_named or (says(heading, *PERIOD_CUES) and not said.has(*MEASURE_CUES))
    if sum(read_label(text) is not None for text in texts) <= len(amounts):
        if not amounts:
            has_years = 2 * sum(year_in(text) is not None for text in texts) > len(texts)
            return Axis(sheet, column, "", {}) if is_named or has_years else None
        if all(text.isdecimal() and len(text) <= 2 for text in amounts):
            units = [each for each in _COUNTED if said.has(each) and is_headed]
            is_twelve = set(map(int, amounts)) == set(range(1, 13)) and (is_headed or not heading)
            if not (is_named or units or is_twelve):
                return None
            unit = [*units, unit][0]
        elif not (all(map(read_label, amounts)) and (is_headed or _is_regular(amounts))):
            return None
    labels = labels_in(sheet, column, replace(given, period_length=unit))
    return Axis(sheet, column, heading, labels, unit) if labels else None


def _is_regular(numbers: Sequence[str]) -> bool:
    """Return whether numbers, as periods, mostly step by a day, week, month, quarter or year."""
    labels = list(filter(None, map(read_label, numbers)))
    written = {date(each.year, each.month, 1) if each.year else each.dates[0] for each in labels}
    days = sorted(day for day in written if isinstance(day, date))
    steps = [(later - earlier).days for earlier, later in pairwise(days)]
    return len(steps) >= (1 if labels[0].is_year else 3) and any(
        sum(low <= step <= high for step in steps) >= 0.8 * len(steps) for low, high in _STEPS
    )


def _roles(main: Axis, others: Sequence[Axis]) -> dict[str, list[Axis]]:
    like = [axis for axis in others if axis.months == main.months and len(axis.labels) > 1]
    ends = [
        axis
        for axis in like
        if axis.column == main.column + 1 and axis.has_dates and is_plain(axis.heading)
        if said_in(axis.heading).has("ending", "filler")
    ]
    # Further tables lie beyond some amounts. A column such as "Closed on" starts none.
    further = [
        axis
        for axis in like
        if abs(axis.column - main.column) > 1 and axis.has_dates == main.has_dates
        if axis.heading == main.heading or (not axis.has_dates and is_plain(axis.heading))
    ]
    years = [axis for axis in others if axis.months == 12 > main.months]
    is_yearless = any(not (label.year or label.dates) for label in main.labels.values())
    return {"period": [main, *further], "period_end": ends, "year": years * is_yearless}


def _name(axis: Axis, chosen: Sequence[Axis]) -> str:
    """Return a name that picks out no other periods, and that holds when rows are added."""
    sheet, name = axis.sheet, without_years(axis.heading) or BLANK
    if not axis.labels:
        name = "".join(as_text(row[axis.column]) for row in sheet.top[:1])
    columns = set(columns_called(sheet, name)) if name else set()
    is_clear = axis.column in columns and columns <= {each.column for each in chosen}
    return name if is_clear and not name.isdecimal() else str(sheet.number_of(axis.column))
