"""From one sample's responses to customers, with an account of every row and label."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Any

import numpy as np

from surveyclv.arrays import ONE_DAY, Bools, Floats, Ints, Texts
from surveyclv.data.customers import Customers
from surveyclv.errors import name_rows
from surveyclv.ingest.answers.account import label_readings
from surveyclv.ingest.apply.survey import exclusions
from surveyclv.ingest.apply.survey.answers import check_answers
from surveyclv.ingest.apply.survey.asked import Asked, column_for
from surveyclv.ingest.apply.survey.counted import expand_counted_rows
from surveyclv.ingest.apply.survey.identities import response_ids
from surveyclv.ingest.apply.survey.purchases import (
    History,
    close_first,
    first_timers,
    settle_purchases,
)
from surveyclv.ingest.apply.survey.samples import Sample
from surveyclv.ingest.apply.survey.stated_dates import StatedDates, stated_dates
from surveyclv.ingest.checks import keep_possible
from surveyclv.ingest.currency import refuse_several_currencies
from surveyclv.ingest.mapping.survey import EVERYONE
from surveyclv.ingest.rows import weights_in
from surveyclv.ingest.slips import LARGEST_AMOUNT
from surveyclv.ingest.text import quote
from surveyclv.options import option
from surveyclv.questionnaire.definition import MAIN_ROLES
from surveyclv.units import describe_span, parse_span

MOST_CONTRADICTED = 1 / 3
"""Beyond this share of a question's answers, it is the reading that is wrong and not memory."""
FEWEST_CONTRADICTIONS = 10


@dataclass(frozen=True, eq=False)
class Responses:
    """What a sample's rows say of their purchases, before the opening date closes the first."""

    asked: Asked
    dates: StatedDates
    bought: History
    ids: Texts | Ints
    weight: Floats
    day: np.datetime64 | None
    """The day of the latest response."""
    never_bought: float | None
    """The weight of those who are no customers, or None if nobody could say so."""


def responses_in(sample: Sample) -> Responses:
    """Return a sample's histories, and leave out the rows that have none."""
    table, mapping = sample.table, sample.mapping
    expand_counted_rows(table, mapping)
    exclusions.leave_out_marked(table, mapping, "exclusion")
    ids = response_ids(table, mapping)
    asked = Asked.read(table, mapping)
    dates = stated_dates(asked)
    exclusions.leave_out_marked(table, mapping, *asked.answers, "source")
    weight = weights_in(table, column_for(table, mapping, "weight"))
    eligible, days = table.kept, dates.days
    day = None if days is None else days[eligible].max(initial=days.min())
    for answers in asked.answers.values():
        check_answers(answers, day)

    screening = exclusions.screening_of(asked, dates, sample.brand)
    never = exclusions.never_bought(asked, dates) | screening.failed
    outsiders = exclusions.leave_out_non_customers(asked, never)
    is_first_timer = first_timers(asked, never)
    exclusions.leave_out_unanswered(asked, is_first_timer)
    exclusions.leave_out_marked(table, mapping, "disposition")
    bought = settle_purchases(asked, dates, is_first_timer)
    _note_recruitment(asked)
    counted = screening.rebalanced(weight, ~asked.skipped(*MAIN_ROLES))
    total = None if outsiders is None else float(counted[outsiders & eligible].sum())
    return Responses(asked, dates, bought, ids, weight, day, total)


def read_sample(sample: Sample) -> Customers:
    """Return the customers of one brand in one wave, with their audit."""
    table, mapping, found = sample.table, sample.mapping, responses_in(sample)
    asked, bought, days, day = found.asked, found.bought, found.dates.days, found.day
    if not mapping.closed:
        table.options = replace(table.options, closed=None)
    age = mapping.presumed_age.get(sample.name) or mapping.presumed_age.get(EVERYONE)
    first_max, is_inferred = close_first(asked, bought, days, age)
    is_one_day = days is None or day is None or (days[table.kept] == day).all()
    customers = Customers.of(
        id=found.ids,
        first_min=bought.first.low,
        first_max=first_max,
        last_min=bought.last.low,
        last_max=bought.last.high,
        repeat=bought.repeat,
        recruited=asked.recruited,
        volunteered=asked.volunteered,
        answered=0.0 if is_one_day else (day - days) / ONE_DAY,  # type: ignore[operator]
        screened_days=_screened(asked),
        weight=found.weight,
        first_max_inferred=is_inferred,
        **_habit(asked),
        **_spend(asked),
    )
    if "count" in asked.answers:
        customers = _with_counts(customers, asked, found.dates)
    customers = keep_possible(
        table, customers, "survey", as_of=None if day is None else day.astype(date)
    )
    if not len(customers):
        raise table.nothing_left()
    assert customers.audit is not None
    audit = replace(
        customers.audit,
        labels=tuple(r for each in asked.answers.values() for r in label_readings(each, day)),
        never_bought=found.never_bought,
        is_list=mapping.is_from_records,
    )
    return replace(customers, audit=audit)


def are_too_many(wrong: Bools, given: Bools) -> bool:
    """Return whether so many answers contradict the dates that they must be misread."""
    count = np.count_nonzero(wrong)
    return bool(count >= FEWEST_CONTRADICTIONS and count > MOST_CONTRADICTED * given.sum())


def _note_recruitment(asked: Asked) -> None:
    notes, buying = asked.table.notes, np.count_nonzero(asked.is_buying & asked.table.kept)
    if buying and asked.usual_recruitment != "purchase":
        notes.append(
            f"Those who came to the survey from a purchase ({buying:,}) are read as having "
            "answered as they bought."
        )
    if joined := np.count_nonzero((asked.volunteered == 1) & asked.table.kept):
        notes.append(
            f"{joined:,} rows are read as from a mailing list, a loyalty scheme or a social feed, "
            "which people chose to join."
        )
    if buying and "last_purchase" in asked.answers and asked.includes_today("last_purchase"):
        notes.append(
            "For those who answered as they bought, the last purchase is taken to be that one, "
            'which says nothing of their pace. Better ask "Before today, when did you last buy?"'
        )


def _screened(asked: Asked) -> Floats | float:
    """Return the days within which each row must have bought. At the till, any screen is passed."""
    if (span := asked.mapping.screened) is None:
        return np.inf
    return np.where(asked.is_buying, np.inf, parse_span(span, option("screened")))


def _habit(asked: Asked) -> dict[str, Any]:
    if not (answers := asked.answers.get("how_often")):
        return {}
    low, high = answers.bounds()
    return {"pace": answers.stated_pace(), "pace_min": low, "pace_max": high}


def _spend(asked: Asked) -> dict[str, Any]:
    if not (answers := asked.answers.get("spend")):
        return {}
    table, mapping = asked.table, asked.mapping
    if asked.spend_days:
        table.notes.append(f"The spend is read as the total {_during(asked.spend_days, 'over')}.")
    if currency := column_for(table, mapping, "currency"):
        refuse_several_currencies(table, currency)
    low, high = (bound * (mapping.scale or 1) for bound in answers.bounds())
    if (is_huge := (low > LARGEST_AMOUNT) & table.kept).any():
        raise answers.error("an amount is too large to be money", is_huge, "Correct it.")
    is_slip = (low == high) & (low > (mapping.largest_spend or np.inf)) & table.kept
    if is_slip.any():
        table.notes.append(
            f"In {quote(answers.column.heading)}, amounts far beyond all the others "
            f"({is_slip.sum():,}) are taken for slips, and read as not known: "
            f"{name_rows(table.rows[is_slip])}."
        )
    is_known = ((low > 0) | ((high > 0) & np.isfinite(high))) & ~is_slip
    return {
        "spend_min": np.where(is_known, low, np.nan) / table.options.with_tax,
        "spend_max": np.where(is_known, high, np.nan) / table.options.with_tax,
        "spend_days": asked.spend_days,
    }


def _with_counts(customers: Customers, asked: Asked, dates: StatedDates) -> Customers:
    """Return the customers with the counts that fit their dates, which are recalled better."""
    table, count_days = asked.table, asked.count_days
    low, high = asked.answers["count"].bounds()
    if asked.includes_today("count") and asked.is_buying.any():
        low, high = (np.maximum(count - asked.is_buying, 0) for count in (low, high))
    counted = replace(
        customers, count_min=low, count_max=high, counted_days=np.full(len(low), count_days)
    )
    # A list's total for an old customer may or may not reach back past the records.
    is_doubtful = dates.predates_records & np.isinf(count_days)
    contradicts = ~counted.has_possible_count & counted.is_possible & ~is_doubtful
    during, rows = _during(count_days, "in the last"), contradicts & table.kept
    if are_too_many(rows & ~asked.is_buying, counted.has_count & table.kept):
        raise asked.answers["count"].error(
            f"{rows.sum():,} answers contradict the dates, so these cannot be purchases {during}",
            rows,
            f"Give {option('count_period')}, or do without: {option('count_column', 'none')}.",
        )
    table.notes.append(f"The count is read as purchases {during}.")
    if rows.any():
        table.notes.append(
            f"Counts that contradict the dates ({rows.sum():,}) are read as not known: "
            f"{name_rows(table.rows[rows])}."
        )
    return counted.without_counts(contradicts | is_doubtful | ~counted.has_count)


def _during(days: float, lead: str) -> str:
    return f"{lead} {describe_span(days)}" if np.isfinite(days) else "in all"
