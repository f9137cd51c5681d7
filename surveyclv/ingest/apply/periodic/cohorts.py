"""A table of how many of each cohort were left after each period."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from surveyclv.arrays import Floats, Ints
from surveyclv.data.customers import Customers
from surveyclv.data.cycle import PERIOD_MONTHS
from surveyclv.ingest.apply.periodic.times import cycle_of, ending, with_payments
from surveyclv.ingest.checks import keep_possible
from surveyclv.ingest.limits import MOST_PEOPLE
from surveyclv.ingest.mapping.periodic import CohortsMapping
from surveyclv.ingest.numbers import parse_numbers
from surveyclv.ingest.period_headings import label_in, last_month, runs_in
from surveyclv.ingest.periods import month_index
from surveyclv.ingest.table import Column, Table


class _Cohort(NamedTuple):
    rows: Ints
    ages: Floats
    left: Floats
    """The survivors at each age, with the row that gives them."""
    size: float


def apply_cohorts(table: Table, mapping: CohortsMapping) -> Customers:
    cycle, (as_of, later) = cycle_of(table), ending(table, mapping.last_day)
    groups = np.hstack([_groups(table, mapping, cohort) for cohort in _cohorts(table, mapping)])
    groups = groups[:, groups[0].argsort(kind="stable")]
    row, people = groups[:2].astype(int)
    if people.sum() > MOST_PEOPLE:
        raise table.error(
            f"these are {people.sum():,} subscribers, and the most is {MOST_PEOPLE:,}."
        )
    stand = f"{table.kept.sum():,} rows stand for {people.sum():,} subscribers, each now a row."
    table.notes.append(stand)
    table.repeat_rows(np.bincount(row, people, len(table)) * 1.0)

    age, entered, stayed_min, stayed_max = groups[2:].repeat(people, axis=1)
    age = age - later
    table.leave_out(age < entered, f"began after {as_of}")
    stayed_min, stayed_max = np.minimum(stayed_min, age), np.minimum(stayed_max, age)
    first, is_exact = (age + 0.5) * cycle.days, stayed_min == stayed_max
    customers = Customers.of(
        first_min=first.round(),
        first_max=first.round(),
        last_min=((age - stayed_max + 0.5 * is_exact) * cycle.days).round(),
        last_max=((age - stayed_min + 1 - 0.5 * is_exact) * cycle.days).round(),
        count_min=np.where(is_exact, stayed_min + 1, 0),
        count_max=np.where(is_exact, stayed_min + 1, np.inf),
        screened_days=np.where(entered > 0, (age - entered + 1) * cycle.days, np.inf),
    )
    customers = keep_possible(table, customers, "cohorts", as_of=as_of, is_list=True)
    return with_payments(customers, cycle.days) if len(customers) else customers


def shares_or_counts(table: Table, column: Column) -> Floats:
    """Return a column's numbers, with "63.1%" as 63.1, and NaN where a cell has none."""
    if column.cells.dtype.kind == "O":
        cells = column.cells.map(
            lambda x: x.replace("%", "").strip(" -–") if isinstance(x, str) else x
        )
        column = Column(column.heading, column.code, cells)
    return parse_numbers(table, column)


def period_ends(table: Table, column: Column, months: int) -> Floats:
    """Return the `month_index` of the end of each row's period, or NaN."""
    codes, texts = table.labels(column)
    labels = [label_in(text)[0] for text in texts]
    ends = np.array([each and last_month(each) for each in labels], float)
    # A date stands for the period that holds it.
    is_day = np.array([bool(each and each.dates) for each in labels])
    return np.where(is_day, ends // months * months + months - 1, ends)[codes]


def survivors_in(table: Table, mapping: CohortsMapping) -> tuple[Floats, Floats, Floats]:
    """Return each cell's age and survivors, as (rows, periods), and its cohort's `period_ends`."""
    columns = {role: found[0] for role, found in mapping.columns_in(table).items()}
    months, cohort = PERIOD_MONTHS.get(mapping.period or "", 1), columns.get("cohort")
    if mapping.periods:
        found = [mapping.column_in(table, "periods", name) for name in mapping.periods]
        runs = runs_in([column.heading for column in found])
        steps = np.array([runs[0].numbers if runs else range(len(found))], float)
    elif (age := columns.get("age")) and "survivors" in columns:
        found = [columns["survivors"]]
        steps = (
            period_ends(table, age, months) if mapping.by_calendar else parse_numbers(table, age)
        )
        steps = steps[:, None]
    else:
        raise table.error("the mapping needs periods, or columns for age and survivors.")
    alone = np.nanmin(steps) if mapping.by_calendar else np.nan
    began = (period_ends(table, cohort, months) if cohort else np.full(len(table), alone))[:, None]
    ages = (steps - began) // months if mapping.by_calendar else steps + np.zeros(began.shape)
    return ages, np.array([shares_or_counts(table, column) for column in found]).T, began


def _cohorts(table: Table, mapping: CohortsMapping) -> Iterator[_Cohort]:
    columns = {role: table.choose(role, found) for role, found in mapping.columns_in(table).items()}
    cohort, size = columns.get("cohort"), columns.get("size")
    sizes = parse_numbers(table, size) if size else np.full(len(table), np.nan)
    ages, left, began = survivors_in(table, mapping)
    is_given = np.isfinite(ages + left) & (ages >= 0)
    if mapping.last_day:  # Spreadsheets fill the periods that a cohort has yet to reach with zeros.
        is_ahead = began + ages * cycle_of(table).months > month_index(mapping.last_day)
        is_given &= ~(is_ahead & (left == 0))
    if mapping.periods and (is_new := (sizes > 0) & ~is_given.any(axis=1)).any():
        ages[is_new, 0], is_given[is_new, 0] = 0, True
        left[is_new, 0] = mapping.whole or sizes[is_new]
    table.leave_out(is_given.sum(axis=1) == 0, "no survivors given")
    codes = table.labels(cohort).codes if cohort else np.zeros(len(table), int)
    if mapping.periods:
        table.matched["periods"] = f"{mapping.periods[0]} to {mapping.periods[-1]}"
        codes = np.arange(len(table))
    for code in np.unique(codes[table.kept]):
        rows, places = np.nonzero(is_given & ((codes == code) & table.kept)[:, None])
        order = ages[rows, places].argsort()
        rows, places = rows[order], places[order]
        yield _Cohort(rows, ages[rows, places], left[rows, places], sizes[rows[0]])


def _groups(table: Table, mapping: CohortsMapping, cohort: _Cohort) -> Floats:
    """Return a column for each group of a cohort that stayed for the same time.

    The rows are the table's row, their number, the cohort's age, its age when first seen, and the
    least and the most periods for which they stayed.
    """
    rows, ages, left, size = cohort
    if mapping.whole:
        size = size if size > 0 else mapping.presumed_size or np.nan
        left = left / mapping.whole * size
    if np.isnan(left).any():
        raise table.error("shares need a column with each cohort's size, or a presumed_size.")
    if left[0] < size and ages[0] > 0:
        rows, ages, left = np.r_[rows[0], rows], np.r_[0, ages], np.r_[size, left]
    elif ages[0] == 1 and not mapping.by_calendar:  # The first period is numbered 1.
        ages = ages - 1
    elif left[0] < size:
        left = np.r_[size, left]
        rows, ages = np.r_[rows[0], rows], np.r_[0, ages + 1]
    people = -np.diff(left.round(), append=0)
    if (people < 0).any() or (np.diff(ages) == 0).any():
        raise table.error(
            "a cohort grows, or is given twice for one period",
            None,
            np.isin(np.arange(len(table)), rows[(people < 0) | (np.diff(ages, append=0) == 0)]),
            "Count only those who have never cancelled. If some come back, give a row for each.",
        )
    stayed_max = np.r_[ages[1:] - 1, ages[-1]]
    return np.array(np.broadcast_arrays(rows, people, ages[-1], ages[0], ages, stayed_max))
