"""A log's mapping while it is being guessed."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from surveyclv.arrays import ONE_DAY, Floats
from surveyclv.errors import InputError
from surveyclv.ingest.dates import parse_dates
from surveyclv.ingest.mapping.base import Origin
from surveyclv.ingest.mapping.log import FateName, LogMapping
from surveyclv.ingest.mapping.questions import Choice, Key, Question
from surveyclv.ingest.options import NO_COLUMN, naming
from surveyclv.ingest.suggest.choices import column_choice
from surveyclv.ingest.suggest.roles.finding import find_all
from surveyclv.ingest.suggest.roles.role import Role, Strength
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import quote

_MOST_CHOICES = 4


class LogDraft:
    """The guesses so far. Its columns are those of the `sample`, on which they are judged."""

    def __init__(self, table: Table, sample: Table) -> None:
        self.table, self.sample, self.options = table, sample, sample.options
        self.preset: dict[str, str] = {}
        """The heading, or "none", that a vendor's preset has for each role that it settles."""
        self.columns: dict[str, Column] = {}
        self.cancelled: list[Column] = []
        self.statuses: dict[Column, dict[str, FateName]] = {}
        self.entries: dict[str, Any] = {}
        self.origins: dict[Key, Origin] = {}
        self.notes: list[str] = []
        self.questions: list[Question] = []
        self.doubts: list[Question] = []
        """Questions to ask if their answers matter. The first choice is the guess."""

    def stated(self, role: str) -> str | None:
        """Return the heading, or "none", that the user or else a preset has for a role."""
        return self.options.column_for(role) or self.preset.get(role)

    def take(self, role: str, guess: Callable[[], Column | None]) -> Column | None:
        """Return the stated column for a role, or else the guessed one, and enter it."""
        wanted = self.stated(role)
        column = guess() if wanted is None else self.called(role, wanted)
        if column is not None:
            self.columns[role] = column
        return column

    def called(self, role: str, wanted: str) -> Column | None:
        if wanted == NO_COLUMN:
            return None
        if not (found := self.sample.called(wanted)):
            problem = f"{naming(role, wanted)} matches no column."
            raise self.sample.error(f"{problem} {self.sample.list_columns()}")
        return self.sample.choose(role, found) if found[1:] else found[0]

    def best(self, role: str, finder: Role[None], among: Sequence[Column]) -> Column | None:
        """Return the column whose heading is nearest to a role. Any as near is a doubt."""
        if not among:
            return None
        ranks = {c: (finder.strength(c.heading), finder.preference(c.heading)) for c in among}
        highest = max(ranks.values())
        words = {c: set(finder.wording(c.heading).words) for c in among if ranks[c] == highest}
        # order_date is the whole, of which order_date_online is a part.
        first, *tied = (c for c in words if not any(other < words[c] for other in words.values()))
        heading, title = quote(first.heading), finder.title
        rivals = [column for column in among if not column.cells.equals(first.cells)]
        if tied := [column for column in tied if column in rivals]:
            named = " and ".join(quote(c.heading) for c in [first, *tied][:_MOST_CHOICES])
            self.doubt_column(role, f"{named} could each be the {title} column.", first, *tied)
            if role in ("customer", "date"):  # Others are another reading, though they be as many.
                self.questions.append(self.doubts.pop())
        remedy = f"For another column, give {naming(role)}."
        if highest[0] is Strength.HINTED:
            self.notes.append(f"By its values, {heading} is taken for the {title}. {remedy}")
        elif rivals:
            rival = quote(rivals[0].heading)
            self.notes.append(f"{heading} is taken for the {title}, and not {rival}. {remedy}")
        return first

    def doubt_column(self, role: str, text: str, *columns: Column | None) -> None:
        choices = tuple(self.choice(role, column) for column in columns[:_MOST_CHOICES])
        self.doubts.append(Question(("columns", role), text, choices))

    def choice(self, role: str, column: Column | None) -> Choice:
        return column_choice(role, NO_COLUMN if column is None else self.sample.name_of(column))

    def first(self, finder: Role[None]) -> Column | None:
        """Return the best of the columns that suit a role and have none yet."""
        return next(iter(find_all(self.sample, finder, self.taken)), None)

    @property
    def taken(self) -> list[Column]:
        return [*self.columns.values(), *self.cancelled, *self.statuses]

    @property
    def money(self) -> Column | None:
        return self.columns.get("price") or self.columns.get("amount")

    def whole(self, column: Column) -> Column:
        """Return a column of the sample as the whole table has it."""
        return self.table.columns[self.sample.columns.index(column)]

    def days_ago(self, table: Table, date: Column) -> Floats:
        """Return the days from each row to the last. All are NaN if they cannot be read yet."""
        table = table.draft()
        if order := self.entries.get("date_order"):
            table.options = replace(table.options, date_order=order)
        try:
            days = parse_dates(table, date, strict=False)
        except InputError:
            return np.full(len(table), np.nan)
        return (np.fmax.reduce(days) - days) / ONE_DAY

    def trial(self) -> tuple[Table, LogMapping]:
        """Return the sample, ready to be read by the guesses so far, and their mapping."""
        table, mapping = self.sample.draft(), self.mapping().overridden_by(self.options)
        # Traits have no bearing on the totals.
        table.options = replace(mapping.completing(self.options), by=None, covariates=None)
        return table, mapping

    def mapping(self) -> LogMapping:
        name_of = self.sample.name_of
        columns: dict[str, Any] = {role: name_of(column) for role, column in self.columns.items()}
        if names := tuple(map(name_of, self.cancelled)):
            columns["cancelled"] = names if names[1:] else names[0]
        of_preset: dict[Key, Origin] = {("columns", role): "preset" for role in self.preset}
        return LogMapping(
            kind="log",
            columns={role: columns[role] for role in LogMapping.ROLES if role in columns},
            statuses={name_of(column): fates for column, fates in self.statuses.items()},
            origins=of_preset | self.origins,
            notes=tuple(self.notes),
            questions=tuple(self.questions),
            **self.entries,
        )
