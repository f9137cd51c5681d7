"""One column of answers: each distinct label is read once, and rows only look theirs up."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

import numpy as np
import pandas as pd

from surveyclv.arrays import ONE_DAY, Bools, Floats, Ints
from surveyclv.data.answer import Band, Habit, Period
from surveyclv.errors import InputError
from surveyclv.ingest.answers.grammar import Vague
from surveyclv.ingest.answers.labels import Label, look_like_codes, unread
from surveyclv.ingest.answers.ladder import Bounds, Ladder, with_rolling_periods
from surveyclv.ingest.answers.paces import Pace, pace_ladder
from surveyclv.ingest.answers.periods import Named
from surveyclv.ingest.answers.ranges import Range
from surveyclv.ingest.answers.typed import Dates
from surveyclv.ingest.dates import Days
from surveyclv.ingest.table import Column, Table
from surveyclv.questionnaire.definition import TIME_ROLES

MOST_LABEL_DAYS = 2_000_000
"""Labels times days of fieldwork, where the labels are calendar bands."""
MOST_STRAY_SHARE = 0.05
"""Of the answers about a date. Other questions draw more free text, and may have twice this."""


@dataclass(frozen=True, eq=False)
class Answers:
    """A column read as the answers to the question that has a `role`."""

    table: Table
    role: str
    column: Column
    labels: Sequence[Label]
    codes: Ints
    """Each row's place in `labels`. A typed date or amount counts as a blank there."""
    dates: Dates | None = None
    amounts: Floats | None = None
    unit: float | None = None
    """The days that a bare number counts, or for a habit is per."""
    is_vague: bool = False
    """Whether the answers are a ladder of habits that are all vague, and so unread."""
    is_mapped: bool = False
    """Whether the options come from a mapping, so that these rows may be only an extract."""
    why_unread: str = ""
    """Why the unread labels are so, where their words are clear enough."""

    def said(self, *claims: object) -> Bools:
        """Return the rows whose answer makes one of these claims. None is for the unreadable."""
        if not any(label.claim in claims for label in self.labels):
            return np.zeros(len(self.codes), bool)
        is_said = np.array([label.claim in claims for label in self.labels])[self.codes]
        return is_said & ~self.is_typed if "blank" in claims else is_said

    def offers(self, *claims: object) -> bool:
        """Return whether an option, chosen or not, makes one of these claims."""
        return any(label.claim in claims and not label.is_unlisted for label in self.labels)

    @cached_property
    def is_typed(self) -> Bools:
        if self.dates is not None:
            return ~np.isnat(self.dates.start)
        return np.zeros(len(self.codes), bool) if self.amounts is None else ~np.isnan(self.amounts)

    @cached_property
    def rungs(self) -> dict[int, Label]:
        """The labels that are bands of time, purchases or money, by their place."""
        rungs = {
            i: label
            for i, label in enumerate(self.labels)
            if label.claim == "longer_ago"
            or (isinstance(label.claim, Range | Period | Named | Band) and self.role != "how_often")
        }
        return dict(zip(rungs, with_rolling_periods(list(rungs.values())), strict=True))

    @cached_property
    def paces(self) -> dict[int, Pace]:
        """The labels that are habits, by their place. Those who do not buy are the slowest."""
        claims = {i: label.claim for i, label in enumerate(self.labels)}
        rungs = {i: c for i, c in claims.items() if isinstance(c, Range | Vague | Habit)}
        if self.role != "how_often" or not rungs:
            return {}
        rare = {i for i in rungs if self.labels[i].is_rare}
        paces = pace_ladder(rungs, rare, {i for i in rare if self.labels[i].is_unlisted})
        slowest = Pace(math.nan, 0.0, min(pace.high for pace in paces.values()))
        return paces | {i: slowest for i, claim in claims.items() if claim in ("never", "lapsed")}

    def stated_pace(self) -> Floats:
        """Return each row's purchases a year, or NaN where its answer states none."""
        stated = np.full(len(self.labels), math.nan)
        stated[list(self.paces)] = [pace.stated for pace in self.paces.values()]
        return stated[self.codes]

    @property
    def is_calendar(self) -> bool:
        """Whether the labels' bounds depend on the day of the response."""
        return any(isinstance(rung.claim, Period | Named) for rung in self.rungs.values())

    @cached_property
    def unreadable(self) -> list[Label]:
        """The labels that were given and cannot be read, commonest first."""
        found = [label for label in self.labels if label.claim is None and label.rows]
        return sorted(found, key=lambda label: -label.rows)

    @cached_property
    def answered(self) -> int:
        return sum(label.rows for label in self.labels if label.text) + int(self.is_typed.sum())

    @property
    def is_readable(self) -> bool:
        """Whether all but a few stray answers are understood."""
        return self.are_strays([label.rows for label in self.unreadable])

    def are_strays(self, rows: Sequence[int]) -> bool:
        """Return whether labels with these numbers of rows are few. A whole option is no stray."""
        in_all = MOST_STRAY_SHARE * (1 if self.role in TIME_ROLES else 2) * self.answered
        of_one = max(3, self.answered / 50)
        if self.is_mapped:  # An extract may by chance have more than its share.
            in_all, of_one = (max(most + 3 * math.sqrt(most), 2) for most in (in_all, of_one))
        return sum(rows) <= in_all and max(rows, default=0) <= of_one

    def with_unread(self, places: Sequence[int], reason: str) -> "Answers":
        """Return the same answers with some labels not understood, and the reason why."""
        return replace(self, labels=unread(self.labels, places), why_unread=reason)

    @property
    def is_coded(self) -> bool:
        """Whether the cells are options' numbers, which mean only what a questionnaire says."""
        numbered = [label for label in self.labels if label.rows and label.text]
        return look_like_codes(label.text for label in numbered) and all(
            label.is_fixed or label.claim is None for label in numbered
        )

    def label_bounds(self, day: np.datetime64 | None = None) -> Bounds:
        """Return each label's bounds, as seen on `day`. A label that is no band allows anything."""
        bounds = Bounds(np.zeros(len(self.labels)), np.full(len(self.labels), math.inf))
        bounds.high[[label.claim == "today_only" for label in self.labels]] = 1
        for place, pace in self.paces.items():
            bounds.low[place], bounds.high[place] = pace.low, pace.high
        if places := list(self.rungs):
            ladder = Ladder(list(self.rungs.values()), None if day is None else day.astype(date))
            read = ladder.amounts if self.role == "spend" else ladder.counts
            found = ladder.times() if self.role in TIME_ROLES else read()
            bounds.low[places], bounds.high[places] = found
        return bounds

    def in_order(self, day: np.datetime64 | None) -> list[int]:
        """Return the labels' places, with the bands first and from the lowest."""
        low, high = self.label_bounds(day)
        bands = self.rungs.keys() | self.paces.keys()
        return sorted(range(len(low)), key=lambda i: (i not in bands, low[i], high[i]))

    def bounds(self, days: Days | None = None) -> Bounds:
        """Return each row's bounds. Dates and calendar bands need the `days` of the responses."""
        if days is not None and self.is_calendar:
            low, high = self._bounds_by_day(days)
        else:
            low, high = (values[self.codes] for values in self.label_bounds())
        if days is not None and self.dates is not None:
            typed = self.dates.before(days)
        elif self.amounts is not None:
            typed = Bounds(self.amounts, self.amounts)
        else:
            return Bounds(low, high)
        return typed.where(self.is_typed, Bounds(low, high))

    def _bounds_by_day(self, days: Days) -> Bounds:
        since_first = (days - days.min()).astype(int)
        is_used = np.bincount(since_first) > 0
        if is_used.sum() * len(self.labels) > MOST_LABEL_DAYS:
            raise self.error(f"too many different answers for {is_used.sum():,} days of responses")
        used = days.min() + np.flatnonzero(is_used) * ONE_DAY
        by_day = np.array([self.label_bounds(day) for day in used])
        day = (np.cumsum(is_used) - 1)[since_first]
        return Bounds(by_day[day, 0, self.codes], by_day[day, 1, self.codes])

    def error(self, problem: str, rows: Bools | None = None, remedy: str = "") -> InputError:
        return self.table.error(problem, self.column, rows, remedy)


def joined(branches: Sequence[Column]) -> Column:
    """Return as one the columns of a question that each branch of a survey asks anew."""
    if len(branches) == 1:
        return branches[0]
    cells = np.full(len(branches[0].cells), "", object)
    for column in reversed(branches):
        cells[column.is_filled] = column.cells.to_numpy(object)[column.is_filled]
    options = dict.fromkeys(option for column in branches for option in column.options)
    return replace(branches[0], cells=pd.Series(cells, dtype=object), options=tuple(options))
