"""What a billing system adds to a subscription's dates: trials, changes of plan and seats."""

import numpy as np
import pandas as pd

from surveyclv.arrays import ONE_DAY, Bools, Floats
from surveyclv.ingest.apply.summaries.figures import Figures
from surveyclv.ingest.apply.survey.answers import check_answers, read_answers
from surveyclv.ingest.currency import refuse_several_currencies
from surveyclv.ingest.dates import Days, parse_dates
from surveyclv.ingest.mapping.periodic import SubscriptionsMapping
from surveyclv.questionnaire.definition import Question


def first_payments(figures: Figures, starts: Days, ends: Days) -> Days:
    """Return the day on which each began to pay. Rows that are no such subscriber are left out."""
    table = figures.table
    if trial := figures.column("trial_end"):
        trial_ends = parse_dates(table, trial)
        table.leave_out((starts < trial_ends) & (ends <= trial_ends), "cancelled during the trial")
        starts = np.fmax(starts, trial_ends)
    if not (customer := figures.column("customer")) or pd.Index(customer.cells).is_unique:
        return starts
    keys, ids = table.ids(customer)
    rows = np.flatnonzero(table.kept & (ids != "")[keys])
    rows = rows[np.lexsort([ends[rows], starts[rows], keys[rows]])]
    older, newer = rows[:-1], rows[1:]
    goes_on = (keys[older] == keys[newer]) & (abs(starts[newer] - ends[older]) <= ONE_DAY)
    # The latest row has today's price and any end, and takes the start of the earliest.
    earliest = np.maximum.accumulate(np.arange(1, len(rows)) * ~goes_on)
    joined, is_replaced = starts.copy(), np.zeros(len(table), bool)
    joined[newer], is_replaced[older] = starts[rows[earliest]], goes_on
    table.leave_out(is_replaced, "joined to the same subscriber's next plan")
    return joined


def spend_of(figures: Figures, mapping: SubscriptionsMapping, is_gone: Bools) -> dict[str, Floats]:
    """Return the facts of each one's payment."""
    table, column = figures.table, figures.column("spend")
    if column is None:
        return {}
    if currency := figures.column("currency"):
        refuse_several_currencies(table, currency)
    answers = read_answers(table, column, "spend", Question())
    check_answers(answers, None)
    bounds, factor = answers.bounds(), np.array((mapping.scale or 1) / table.options.with_tax)
    if quantity := figures.column("quantity"):
        factor = factor * np.nan_to_num(figures.numbers(quantity, may_be_empty=True), nan=1)
    # Recurring revenue is set to 0 when someone cancels.
    is_known = bounds.is_known & ~(is_gone & (bounds.high == 0))
    low, high = (np.where(is_known, each, np.nan) * factor for each in bounds)
    return {"spend_min": low, "spend_max": high}
