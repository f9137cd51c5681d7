"""What the readers by the period share: the as-of date, times given in words, and histories."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date

import numpy as np

from surveyclv.arrays import ONE_DAY, Bools, Floats, Ints
from surveyclv.data.customers import Customers
from surveyclv.data.cycle import Cycle
from surveyclv.data.history import MOST_FOLLOWED, PurchaseLog
from surveyclv.ingest.answers.account import why_unreadable
from surveyclv.ingest.answers.column import Answers
from surveyclv.ingest.answers.ladder import Bounds
from surveyclv.ingest.apply.survey.answers import check_answers, read_answers
from surveyclv.ingest.mapping.periodic import StartsMapping
from surveyclv.ingest.table import Column, Table
from surveyclv.options import option
from surveyclv.questionnaire.definition import Option, Question
from surveyclv.units import YEAR


def cycle_of(table: Table) -> Cycle:
    if table.cycle is None:
        raise table.error(
            f"this needs a period. Give {option('period', 'year')}, quarter or month."
        )
    if table.options.closed:
        raise table.error(f"periods cannot allow for {option('closed')}, so leave it out.")
    return table.cycle


def ending(table: Table, last_day: date | None) -> tuple[date | None, int]:
    """Return the last day of the latest period that is over, and how many periods follow it."""
    cycle, given = cycle_of(table), table.options.as_of
    if last_day is None:
        return given, 0
    later, today = 0, given or date.today()
    while cycle.moved(last_day, -later) > today:
        later += 1
    as_of = cycle.moved(last_day, -later)
    if later or (given and given != as_of):
        why = f"are not over on {today}" if later else "are not in the table"
        table.notes.append(f"Later {cycle.name}s {why}, so the figures are as of {as_of}.")
    return as_of, later


def times_in(table: Table, mapping: StartsMapping, role: str, column: Column) -> Answers:
    """Return a column of dates, periods or spans of time."""
    listed = tuple(map(Option, mapping.labels.get(role, ())))
    question = Question(options=listed, unit=mapping.units.get(role))
    answers = read_answers(table, column, "first_purchase", question)
    if not answers.is_readable:
        remedy = "Each must be a date, a period such as 2019, or a span such as 3 to 6 months."
        raise answers.error(why_unreadable(answers), answers.said(None), remedy)
    check_answers(answers, None if not answers.is_calendar else np.datetime64(date.max))
    return answers


def days_ago(answers: Answers, day: date | None) -> Bounds:
    """Return each row's bounds, in days before a day that dates and periods cannot do without."""
    if day is None and (answers.is_calendar or answers.dates):
        raise answers.error(f"these are calendar periods. Give {option('as_of')}.")
    return answers.bounds(np.full(len(answers.codes), day, "M8[D]") if day else None)


def closed_at_opening(
    table: Table, mapping: StartsMapping, first: Bounds, as_of: date | None, earlier_days: float = 0
) -> tuple[Floats, Bools | None]:
    """Return the most days since each customer began, and the rows where that is presumed.

    The mapping's presumed age is that of `earlier_days` after the as-of date.
    """
    is_open = np.isinf(first.high) & table.kept
    if mapping.opened:
        age = (np.datetime64(as_of or date.today()) - np.datetime64(mapping.opened)) / ONE_DAY + 1
        if (is_older := (first.low >= age) & table.kept).any():
            opened = option("opened", mapping.opened)
            raise table.error(f"some began before {opened}", None, is_older, "Correct it.")
        return np.minimum(first.high, age), None
    if not is_open.any():
        return np.nan_to_num(first.high, posinf=0), None
    if mapping.presumed_age is None:
        raise table.error(f"it is not said when some began. Give {option('opened')}.")
    table.notes.append(
        f"The business is taken to have opened {mapping.presumed_age:.1f} years ago. Give the real "
        f"day with {option('opened')}."
    )
    age = np.maximum(mapping.presumed_age * YEAR - earlier_days, first.low + cycle_of(table).days)
    return np.where(np.isinf(first.high), age, first.high), is_open


def with_history(
    customers: Customers,
    recorded_days: int,
    purchases: Callable[[Ints], tuple[Ints, Ints, Floats | None]],
    is_first_guessed: Bools | bool = False,
) -> Customers:
    """Return the customers with a history, from the `purchases` of those at some places.

    Those are each one's buyer, as an index into the places, its days ago and any amount.
    """
    size = len(customers)
    is_followed = np.random.default_rng(0).random(size) < MOST_FOLLOWED / size
    places = np.flatnonzero(is_followed)
    buyer, days_ago, amount = purchases(places)
    is_guessed = np.broadcast_to(is_first_guessed, size)
    history = PurchaseLog(places[buyer], days_ago, amount, recorded_days, is_followed, is_guessed)
    return replace(customers, history=history)


def with_payments(customers: Customers, period_days: float) -> Customers:
    """Return subscribers with a history, if all their dates are known."""
    # Where the records are screened, the payments of those who left are missing.
    if not customers.design.is_complete or np.isfinite(customers.screened_days).any():
        return customers

    def payments(places: Ints) -> tuple[Ints, Ints, None]:
        own = customers.take(places)
        count = own.count_min.astype(int)
        buyer = np.repeat(np.arange(len(places)), count)
        later = np.arange(len(buyer)) - (count.cumsum() - count)[buyer]
        gap = np.where(
            count > 1, (own.first_min - own.last_min) / np.maximum(count - 1, 1), period_days
        )
        return buyer, (own.first_min[buyer] - later * gap[buyer]).round().astype(int), None

    return with_history(customers, int(customers.first_max.max()) + 1, payments)
