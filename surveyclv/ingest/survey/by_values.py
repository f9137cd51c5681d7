"""A customer list's columns that are known by how they agree with its dates, under any heading."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from itertools import permutations

import numpy as np

from surveyclv.arrays import ONE_DAY, Floats
from surveyclv.errors import InputError
from surveyclv.ingest.answers.column import Answers, read_answers
from surveyclv.ingest.answers.wording import wording_of
from surveyclv.ingest.orders.sample import sample_of
from surveyclv.ingest.orders.values import dates, numbers_in, some_texts
from surveyclv.ingest.roles.catalogue import COUNT, FIRST_PURCHASE, LAST_PURCHASE
from surveyclv.ingest.roles.finding import Match
from surveyclv.ingest.roles.role import Reading, Role, Strength
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.terms import terms_of
from surveyclv.ingest.text import quote

_FEWEST_ROWS = 10
_MOST_COLUMNS = 100
_MOST_DATES = 6
_NEARLY_ALL = 0.9
_HIGHEST_SCORE = 5


def find_by_values(table: Table, worded: Mapping[str, Match[Answers]]) -> dict[str, Match[Answers]]:
    """Return the dates and the count of a list, where no heading gave them."""
    if _is_asked(table):
        return {}
    # A column that only sounds like the count, as "Days between orders" does, gives way.
    worded = {n: m for n, m in worded.items() if n != "count" or _is_settled(m)}
    search = _Search(table, dict(worded))
    if "last_purchase" not in worded and (span := _span(search.sample)):
        search.take(FIRST_PURCHASE, lambda column: column is span[0])
        # Beside a known first purchase, one such as "Last modified" is what it says that it is.
        is_known = "first_purchase" in worded and terms_of(span[1].heading).has("bare")
        if search.column("first_purchase") is span[0] and not is_known:
            search.take(LAST_PURCHASE, lambda column: column is span[1])
    if (first := search.times("first_purchase")) is not None:
        search.take(LAST_PURCHASE, partial(_is_last_purchase, search.sample, first))
    if (last := search.times("last_purchase")) is None:
        return {}
    if not search.take(FIRST_PURCHASE, partial(_is_first_purchase, search.sample, last)):
        search.point_out(FIRST_PURCHASE, partial(_is_headed_as_a_start, search.sample))
    if (first := search.times("first_purchase")) is not None:
        search.take(COUNT, partial(_is_count, search.sample, last - first))
    return {name: match for name, match in search.matches.items() if name not in worded}


def has_list_values(table: Table) -> bool:
    """Return whether a table's values alone show a first purchase, a last and a count."""
    return not _is_asked(table) and _span(sample_of(table)) is not None


def _is_asked(table: Table) -> bool:
    has_questions = any("?" in column.heading for column in table.questions)
    return bool(table.layout or has_questions or table.options.questionnaire)


def _span(sample: Table) -> tuple[Column, Column] | None:
    """Return the only two columns of dates that are one day just where a count is 1."""
    columns = sample.questions[:_MOST_COLUMNS]
    dated = [column for column in columns if dates(sample, column).is_akin][:_MOST_DATES]
    if len(dated) < 2 or not (counts := [c for c in columns if _has_ones(sample, c)]):
        return None
    times = {column: days for column in dated if (days := _times(sample, column)) is not None}
    spans = [
        (first, last)
        for first, last in permutations(times, 2)
        if _are_spans_of_buying(gaps := times[last] - times[first])
        and any(_is_count(sample, gaps, column) for column in counts)
    ]
    return spans[0] if len(spans) == 1 else None


def _has_ones(sample: Table, column: Column) -> bool:
    """Return whether a column could be a count. It is cheap."""
    texts = some_texts(column)
    is_whole = all(text.isdecimal() and len(text) < 5 for text in texts)
    return is_whole and bool(np.sum(numbers_in(sample, column) == 1) >= _FEWEST_ROWS)


def _is_settled(match: Match[Answers]) -> bool:
    return match.strength is Strength.NAMED or not match.reading.objection


class _Search:
    """The roles found so far, and a sample on which the other columns are tried."""

    def __init__(self, table: Table, matches: dict[str, Match[Answers]]) -> None:
        self.table, self.matches, self.sample = table, matches, sample_of(table)
        self._sampled = dict(zip(table.columns, self.sample.columns, strict=True))

    def column(self, name: str) -> Column | None:
        """Return the sample's column for a role that is found."""
        match = self.matches.get(name)
        return self._sampled.get(match.column) if match else None

    def times(self, name: str) -> Floats | None:
        column = self.column(name)
        return None if column is None else _times(self.sample, column)

    def take(self, role: Role[Answers], suits: Callable[[Column], bool]) -> bool:
        """Give a role to the only column that suits it, and return whether there was one."""
        if len(columns := self._suiting(role, suits)) != 1:
            return False
        found = read_answers(self.table, columns[0], role.name, None)
        if found.is_readable:
            self.matches[role.name] = Match(columns[0], Reading(found), Strength.HINTED)
        return found.is_readable

    def point_out(self, role: Role[Answers], suits: Callable[[Column], bool]) -> None:
        for column in self._suiting(role, suits)[:1]:
            if not role.strength(column.heading):  # One that is hinted at has its own note.
                self.table.notes.append(
                    f"{quote(column.heading)} is not used. If it is the {role.title}, give "
                    f"{role.option(self.table.columns.index(column) + 1)}."
                )

    def _suiting(self, role: Role[Answers], suits: Callable[[Column], bool]) -> list[Column]:
        if role.name in self.matches or self.table.options.column_for(role.name):
            return []
        taken = [each.column for each in self.matches.values() if not each.reading.objection]
        free = [column for column in self.table.questions[:_MOST_COLUMNS] if column not in taken]
        return [c for c in free if not role.is_ruled_out(c.heading) and suits(self._sampled[c])]


def _times(sample: Table, column: Column) -> Floats | None:
    """Return dates, or numbers of days ago, as days that grow with time. None for anything else."""
    try:
        answers = read_answers(sample, column, "last_purchase", None)
    except InputError:
        return None
    if answers.dates is not None:
        return (answers.dates.start - np.datetime64(0, "D")) / ONE_DAY
    return -numbers_in(sample, column) if answers.unit == 1 else None


def _is_first_purchase(sample: Table, last: Floats, column: Column) -> bool:
    if not dates(sample, column).is_akin or (first := _times(sample, column)) is None:
        return False
    return _are_spans_of_buying(last - first)


def _is_last_purchase(sample: Table, first: Floats, column: Column) -> bool:
    """Return whether a column holds last purchases, by its heading and the first purchases.

    The heading must be about money too, since "Last modified" agrees with the first as well.
    """
    is_headed = terms_of(column.heading).fits("latest revenue|sales|spend|payment|paid|delivered")
    if not (is_headed and dates(sample, column).is_akin):
        return False
    return (last := _times(sample, column)) is not None and _are_spans_of_buying(last - first)


def _are_spans_of_buying(gaps: Floats) -> bool:
    """Return whether gaps could run from first to last purchases: many 0, and few negative."""
    gaps = gaps[~np.isnan(gaps)]
    fewest = max(_FEWEST_ROWS, len(gaps) / 20)
    return bool(min(np.sum(gaps == 0), np.sum(gaps > 0)) >= fewest and np.mean(gaps < 0) < 0.01)


def _is_headed_as_a_start(sample: Table, column: Column) -> bool:
    is_start = terms_of(column.heading).has("first", "signup", "created")
    return is_start and dates(sample, column).is_akin


def _is_count(sample: Table, gaps: Floats, column: Column) -> bool:
    """Return whether a column counts purchases: 1 where the first is the last, and else more."""
    if wording_of(column.heading).window != math.inf:  # "Active months" would do so too.
        return False
    counts = numbers_in(sample, column)
    once, again = counts[gaps == 0], counts[gaps > 0]
    if min(len(once), len(again)) < _FEWEST_ROWS or not (again > _HIGHEST_SCORE).any():
        return False
    return bool(min(np.mean(once == 1), np.mean((again > 1) & (again % 1 == 0))) > _NEARLY_ALL)
