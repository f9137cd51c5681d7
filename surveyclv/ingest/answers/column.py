"""One column of answers: each distinct label is read once, and rows only look theirs up."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

import numpy as np

from surveyclv.arrays import ONE_DAY, Bools, Floats, Ints
from surveyclv.data.answer import Band, Habit, Period
from surveyclv.errors import InputError
from surveyclv.ingest.answers import ladder
from surveyclv.ingest.answers.grammar import Vague
from surveyclv.ingest.answers.labels import MOST_CODES, Label, gather, interpret, look_like_codes
from surveyclv.ingest.answers.ladder import Bounds, Rung
from surveyclv.ingest.answers.paces import Pace, pace_ladder
from surveyclv.ingest.answers.periods import Named
from surveyclv.ingest.answers.ranges import Range
from surveyclv.ingest.answers.typed import Dates, typed_amounts, typed_dates
from surveyclv.ingest.answers.wording import unit_of, wording_of
from surveyclv.ingest.dates import Days
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import tidy
from surveyclv.questionnaire.definition import TIME_ROLES, Question
from surveyclv.units import DAYS_IN

MOST_LABEL_DAYS = 2_000_000
"""Labels times days of fieldwork, where the labels are calendar bands."""
MOST_STRAY_SHARE = 0.05
"""Of the answers about a date. Other questions draw more free text, and may have twice this."""


@dataclass(frozen=True, eq=False)
class Answers:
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
    doubt: str = ""
    """Why the unread labels are so, where their words are clear enough."""

    def said(self, *claims: object) -> Bools:
        """The rows whose answer makes one of these claims. None is for the unreadable."""
        if not self.offers(*claims):
            return np.zeros(len(self.codes), bool)
        is_said = np.array([label.claim in claims for label in self.labels])[self.codes]
        return is_said & ~self.is_typed if "blank" in claims else is_said

    def offers(self, *claims: object) -> bool:
        """Return whether an answer that was listed or given makes one of these claims."""
        return any(label.claim in claims for label in self.labels)

    @cached_property
    def is_typed(self) -> Bools:
        if self.dates is not None:
            return ~np.isnat(self.dates.start)
        return np.zeros(len(self.codes), bool) if self.amounts is None else ~np.isnan(self.amounts)

    @cached_property
    def rungs(self) -> dict[int, Rung]:
        """The labels that are bands, by their place."""
        rungs = {}
        for i, label in enumerate(self.labels):
            claim = label.claim
            if claim == "longer_ago":
                rungs[i] = Rung(None, label.is_rare)
            elif isinstance(claim, Range | Period | Named | Band) and self.role != "how_often":
                rungs[i] = Rung(claim, label.is_rare, label.is_fixed)
        return dict(zip(rungs, ladder.settle(list(rungs.values())), strict=True))

    @cached_property
    def paces(self) -> dict[int, Pace]:
        """The labels that are habits, by their place. Those who do not buy are the slowest."""
        claims = {i: label.claim for i, label in enumerate(self.labels)}
        rungs = {i: c for i, c in claims.items() if isinstance(c, Range | Vague | Habit)}
        if self.role != "how_often" or not rungs:
            return {}
        paces = pace_ladder(rungs, {i for i in rungs if self.labels[i].is_rare})
        slowest = Pace(math.nan, 0.0, min(pace.high for pace in paces.values()))
        return paces | {i: slowest for i, claim in claims.items() if claim in ("never", "lapsed")}

    def stated_pace(self) -> Floats:
        """Each row's purchases a year, or NaN where its answer states none."""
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
        """Whether all but a few stray answers are understood. A whole option is no stray."""
        strays = [label.rows for label in self.unreadable]
        share = MOST_STRAY_SHARE * (1 if self.role in TIME_ROLES else 2)
        most = max(3, self.answered / 50)
        return sum(strays) <= share * self.answered and max(strays, default=0) <= most

    def with_unread(self, places: Sequence[int], doubt: str) -> "Answers":
        """Return the same answers with some labels not understood, and the reason why."""
        return replace(self, labels=_unread(list(self.labels), places), doubt=doubt)

    @property
    def is_coded(self) -> bool:
        """Whether the cells are options' numbers, which mean only what a questionnaire says."""
        numbered = [label for label in self.labels if label.rows and label.text]
        return look_like_codes(label.text for label in numbered) and all(
            label.is_fixed or label.claim is None for label in numbered
        )

    def label_bounds(self, day: np.datetime64 | None = None) -> Bounds:
        """Each label's bounds, as seen on `day`. A label that is no band allows anything."""
        bounds = Bounds(np.zeros(len(self.labels)), np.full(len(self.labels), math.inf))
        bounds.high[[label.claim == "today_only" for label in self.labels]] = 1
        for place, pace in self.paces.items():
            bounds.low[place], bounds.high[place] = pace.low, pace.high
        places, rungs = list(self.rungs), list(self.rungs.values())
        if rungs and self.role in TIME_ROLES:
            found = ladder.time_bounds(rungs, None if day is None else day.astype(date))
        elif rungs:
            found = (ladder.money_bounds if self.role == "spend" else ladder.count_bounds)(rungs)
        else:
            return bounds
        bounds.low[places], bounds.high[places] = found
        return bounds

    def in_order(self, day: np.datetime64 | None) -> list[int]:
        """The labels' places, with the bands first and from the lowest."""
        low, high = self.label_bounds(day)
        bands = self.rungs.keys() | self.paces.keys()
        return sorted(range(len(low)), key=lambda i: (i not in bands, low[i], high[i]))

    def bounds(self, days: Days | None = None) -> Bounds:
        """Each row's bounds. Dates and calendar bands need the `days` of the responses."""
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


def read_answers(
    table: Table, column: Column, role: str, question: Question | None, *, coded: bool = False
) -> Answers:
    """Read a column, leaving unread what is not certain. `coded` is for a file that holds codes."""
    is_typed_in = question is not None and not question.options
    question = question or Question()
    is_numbered = coded and not is_typed_in and _holds_codes(table, column)
    dates = amounts = unit = None
    rest = column
    if role in TIME_ROLES:
        unit = DAYS_IN[question.unit] if question.unit else unit_of(column.heading)
        dates, rest = typed_dates(table, column, unit)
    elif role == "how_often":
        unit = DAYS_IN[question.unit] if question.unit else wording_of(column.heading).rate
    elif role == "spend" and not (is_numbered or question.has_numbers):
        amounts, rest = typed_amounts(table, column)
    answered = int(np.count_nonzero(column.is_filled & table.kept))
    codes, labels = gather(table, rest, question, answered)
    labels = interpret(labels, role, column.heading, question, unit)
    if role in TIME_ROLES:
        labels = _without_doubtful_times(labels, has_unit=bool(question.unit))
    elif is_numbered:
        worded = (question.option_for(label.text) for label in labels)
        bare = [i for i, option in enumerate(worded) if not (option and option.code)]
        labels = _unread(labels, [i for i in bare if labels[i].text and labels[i].rows])
    answers = Answers(table, role, column, labels, codes, dates, amounts, unit)
    if role != "how_often" or not _states_no_rate(labels):
        return answers
    vague = [i for i, label in enumerate(labels) if isinstance(label.claim, Vague)]
    is_vague = sum(labels[i].rows for i in vague) > sum(each.rows for each in answers.unreadable)
    doubt = 'no answer gives a rate. Ask how often with answers such as "About once a month"'
    return replace(answers.with_unread(vague, doubt * is_vague), is_vague=is_vague)


def _states_no_rate(labels: Sequence[Label]) -> bool:
    return not any(isinstance(label.claim, Range | Habit) and not label.is_rare for label in labels)


def _holds_codes(table: Table, column: Column) -> bool:
    values = column.distinct.among(table.kept).values
    return look_like_codes(map(tidy, values[: MOST_CODES + 2]))


def _without_doubtful_times(labels: list[Label], has_unit: bool) -> list[Label]:
    claims = [label.claim for label in labels]
    rungs = {
        i: Rung(label.claim, label.is_rare)
        for i, label in enumerate(labels)
        if isinstance(label.claim, Range)
    }
    places = list(rungs)
    doubtful = [places[i] for i in ladder.loose_points(list(rungs.values()))]
    if not has_unit and look_like_codes(label.text for label in labels if label.rows):
        # Under "How many months ago?", 1 to 6 could be months, but with no 0 they are more likely
        # the options' numbers.
        numbers = {round(claim.low / claim.step) for claim in claims if isinstance(claim, Range)}
        if 0 not in numbers and max(numbers, default=0) <= min(len(numbers) + 2, 11):
            doubtful = places
    # As an option, "Never tried Acme's" is plain enough. Typed in, it may be "Never stopped".
    doubtful += [i for i, c in enumerate(claims) if c == "never" and labels[i].may_be_personal]
    if not any(isinstance(claim, Range | Period | Named | Band) for claim in claims):
        doubtful += [i for i, claim in enumerate(claims) if claim == "longer_ago"]
    return _unread(labels, doubtful)


def _unread(labels: list[Label], places: Sequence[int]) -> list[Label]:
    labels = list(labels)
    for i in places:
        if not labels[i].is_fixed:
            labels[i] = replace(labels[i], claim=None)
    return labels
