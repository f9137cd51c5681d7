"""Choosing the column for a role."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence, Set
from dataclasses import dataclass, replace
from typing import Any, Generic

import numpy as np

from surveyclv.ingest.answers.column import joined
from surveyclv.ingest.options import NO_COLUMN
from surveyclv.ingest.suggest.roles.role import Reading, Role, Strength, T
from surveyclv.ingest.suggest.wording import wording_of
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import name_key, quote

MOST_HEADINGS = 2_000
"""The columns whose wording is read. Any column can have a role by its name or by option."""
MOST_CANDIDATES = 20
"""The columns of one strength whose values are read."""


@dataclass(frozen=True, eq=False)
class Match(Generic[T]):
    """The column that was chosen for a role, and the evidence for it."""

    column: Column
    reading: Reading[T]
    strength: Strength
    branches: tuple[Column, ...] = ()
    """The columns that were joined to make it, if any were."""
    ties: tuple[Column, ...] = ()
    """Other columns with as good a claim."""
    runners_up: tuple[Column, ...] = ()
    """Other usable columns that are as plainly worded, and hold something else."""

    def note_on_runner_up(self, role: Role[T]) -> list[str]:
        """Return a note that names the next best column, if there is one."""
        return [
            f"{quote(self.column.heading)} is taken for the {role.title}, and not "
            f"{quote(other.heading)}. For another column, give {role.option()}."
            for other in self.runners_up[:1]
        ]


def candidates(table: Table, role: Role[T], *strengths: Strength) -> list[Column]:
    """Return the columns whose headings point to a role with each of these strengths in turn."""
    found: list[Column] = []
    readable = [c for c in table.columns if role.in_metadata or not c.is_metadata][:MOST_HEADINGS]
    for strength in strengths:
        if strength is Strength.NAMED:
            found += table.named(*role.names)
        else:
            found += [c for c in readable if role.strength(c.heading) is strength]
    return [c for c in dict.fromkeys(found) if role.may_be_personal or not c.is_personal]


def find_all(table: Table, role: Role[T], taken: Collection[Column] = ()) -> list[Column]:
    """Return every column whose heading and values suit a role, best first."""
    found: list[Column] = []
    for strength in (Strength.NAMED, Strength.WORDED, Strength.HINTED):
        columns = [c for c in candidates(table, role, strength) if c not in (*taken, *found)]
        columns.sort(key=lambda column: role.preference(column.heading), reverse=True)
        found += [column for column in columns if role.read(table, column).is_usable]
    return found


def find(table: Table, role: Role[T], **context: Any) -> Match[T] | None:
    """Return the `best_match` and record it in the table's account. A tie is an error."""
    match = best_match(table, role, **context)
    if match and (match.reading.is_usable or match.strength is Strength.NAMED):
        table.choose(role.name, [match.column, *match.ties])
        table.notes += match.note_on_runner_up(role)
    return match


def best_match(
    table: Table,
    role: Role[T],
    *,
    named: Sequence[Column] = (),
    taken: Collection[Column] = (),
    is_backed: Callable[[Column], bool] = lambda column: False,
    subject: Set[str] = frozenset(),
) -> Match[T] | None:
    """Return the best column for a role, which may have an objection if there is no better.

    `named` are columns that are known to have it, such as by a questionnaire. A column that is only
    hinted at must be one that `is_backed` by the rest of the file. Among equals, one is
    preferred whose heading shares the `subject` of the columns found so far.
    """
    if (wanted := table.options.column_for(role.name)) is not None:
        if name_key(wanted) == NO_COLUMN and not table.named(wanted):
            return None
        chosen = table.require(role.name)
        return Match(chosen, role.read(table, chosen), Strength.NAMED)
    branches: tuple[Column, ...]
    for strength in (Strength.NAMED, Strength.WORDED, Strength.HINTED):
        columns = candidates(table, role, strength)
        if strength is Strength.NAMED:
            columns = list(named) or columns
        else:
            is_worded = strength is Strength.WORDED
            columns = [c for c in columns if c not in taken and (is_worded or is_backed(c))]
        columns, branches = columns[:MOST_CANDIDATES], ()
        if role.is_asked and _are_branches(columns := _without_side_boxes(columns)):
            columns, branches = [joined(columns)], tuple(columns)
        if match := _best(table, role, columns, strength, subject):
            return replace(match, branches=branches)
    return None


def _best(
    table: Table, role: Role[T], columns: list[Column], strength: Strength, subject: Set[str]
) -> Match[T] | None:
    readings = {column: role.read(table, column) for column in columns}
    usable = [c for c in columns if readings[c].is_usable]
    if strength is Strength.WORDED:
        # A column that is nearer to the role does not give way merely for being hard to read.
        columns = [column for column in columns if readings[column].is_akin]
    elif strength is Strength.HINTED:
        columns = usable or [column for column in columns if readings[column].is_akin]
    best = _preferred(table, role, columns, subject)
    best = [column for column in best if column in usable] or best
    if not best:
        return None
    column = best[0]
    if column not in usable and strength is not Strength.NAMED:
        return Match(column, readings[column], strength)
    ties, others = (
        tuple(c for c in each if not c.cells.equals(column.cells)) for each in (best, usable)
    )
    return Match(column, readings[column], strength, ties=ties, runners_up=others)


def _preferred(
    table: Table, role: Role[T], columns: list[Column], subject: Set[str]
) -> list[Column]:
    """Return the columns that are nearest to the role and to the survey's subject."""
    if len(columns) < 2:
        return columns
    topic = topic_of(table)

    def rank(column: Column) -> tuple[int, ...]:
        wording = role.wording(column.heading)
        first, *rest = role.preference(column.heading) or [True]
        is_ours = wording.has("us") or topic in wording.subject
        is_shared = not wording.sellers or bool(wording.sellers & subject) or not subject
        return first, len(wording.subject & subject), is_ours, is_shared, *rest

    highest = max(map(rank, columns))
    columns = [column for column in columns if rank(column) == highest]
    # last_order_date is the whole, of which last_order_date_online is a part.
    words = {column: set(role.wording(column.heading).words) for column in columns}
    return [c for c in columns if not any(other < words[c] for other in words.values())]


def topic_of(table: Table) -> str | None:
    """Return the subject that more of the headings share than any other, such as a brand."""
    headings = {column.heading for column in table.questions[:MOST_HEADINGS]}
    counts = Counter(stem for heading in headings for stem in wording_of(heading).subject)
    (topic, most), (_, next_most), *_ = [*counts.most_common(2), (None, 1), (None, 1)]
    return topic if most > next_most else None


def _without_side_boxes(columns: list[Column]) -> list[Column]:
    """Return the columns without the empty ones and "other" boxes that platforms add."""
    if len(columns) < 2:
        return columns
    filled = {column: int(column.is_filled.sum()) for column in columns}
    fullest = max(filled, key=filled.__getitem__)
    stem = fullest.heading.removesuffix(" - Selected Choice")

    def is_side_box(column: Column) -> bool:
        is_about_it = stem in column.heading and untwinned(column.heading) != untwinned(stem)
        return not filled[column] or (is_about_it and filled[column] <= filled[fullest] / 5)

    return [column for column in columns if column is fullest or not is_side_box(column)]


def untwinned(heading: str) -> str:
    """Return a heading without the number that a program adds to the second of two alike."""
    return heading.rstrip("0123456789 ._()")


def _are_branches(columns: list[Column]) -> bool:
    """Return whether columns hold one question that each branch of a survey asks anew."""
    if len(columns) < 2 or np.sum([c.is_filled for c in columns], axis=0).max() > 1:
        return False
    return len({wording_of(column.heading).subject for column in columns}) == 1
