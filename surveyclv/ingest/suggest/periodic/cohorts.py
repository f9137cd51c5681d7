"""A table of cohorts' survivors: whether this is one, and how it is meant."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.data.cycle import PERIOD_MONTHS
from surveyclv.errors import InputError
from surveyclv.ingest.apply.periodic.cohorts import cohort_months, shares_or_counts
from surveyclv.ingest.mapping.periodic import CohortsMapping
from surveyclv.ingest.mapping.questions import Question
from surveyclv.ingest.options import ReadOptions
from surveyclv.ingest.period_headings import FEWEST_PERIODS, Run, runs_in
from surveyclv.ingest.suggest.choices import column_choice
from surveyclv.ingest.suggest.cycles import period_of, period_question, periods_named
from surveyclv.ingest.suggest.periodic.times import last_day_of
from surveyclv.ingest.suggest.terms import mentions, terms_of
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import name_key
from surveyclv.model.priors import PRESUMED_COHORT

_MOST_ROWS = 30_000
_MOST_COHORTS = 600
# Of the steps from one period to the next. A few that rise are faults to report.
_FALLING = 0.9


def looks_like_cohorts(table: Table, options: ReadOptions) -> bool:
    if len(table) <= _MOST_ROWS:
        with suppress(InputError):
            return bool(_across(table) or _down(table)[1])
    return False


def suggest_cohorts(table: Table) -> CohortsMapping:
    cohort, run, questions = _cohort_column(table), _across(table), []
    age, survivors = (None, []) if run else _down(table)
    columns = [table.columns[place] for place in run.places] if run else survivors[:1]
    if not columns:
        raise table.error(
            "found no survivors. Give a row for each cohort and a column for each period, or a "
            f"column of periods beside one of survivors. {table.list_columns()}"
        )
    if survivors[1:]:
        choices = tuple(column_choice("survivors", table.name_of(column)) for column in survivors)
        questions.append(Question(("columns", "survivors"), "Which are the survivors?", choices))
    others = [c for c in table.columns if c not in (cohort, age, *columns, *survivors)]
    size = (
        table.find("size")
        if table.options.column_for("size")
        else next(filter(_is_size, others), None)
    )

    dated = runs_in(list(table.labels(cohort).values)) if cohort else []
    named = periods_named([run.words if run else age.heading if age else ""])
    steps = [each.step for each in (run, *dated) if each and each.is_dated]
    period = table.options.period or next(iter([*named, *map(period_of, steps)]), None)
    if period is None:
        questions.append(period_question("What period is each step?"))
    left = np.array([shares_or_counts(table, column) for column in columns])
    whole = _whole(left, columns, size)
    roles = {"cohort": cohort, "size": size, "age": age, "survivors": None if run else columns[0]}
    mapping = CohortsMapping(
        kind="cohorts",
        period=period,
        renews=True,
        periods=tuple(map(table.name_of, columns)) if run else (),
        by_calendar=bool(run and run.is_dated) or None,
        whole=whole,
        columns={role: table.name_of(column) for role, column in roles.items() if column},
        questions=tuple(questions),
    )
    if whole and not size:
        note = (
            f"Only shares are given, so each cohort is taken to be {PRESUMED_COHORT:,} people. "
            "For true totals and ranges, add a column with its size."
        )
        mapping = replace(mapping, presumed_size=PRESUMED_COHORT, notes=(note,))
    if run and run.is_dated:
        return replace(mapping, last_day=last_day_of(run.numbers[-1]))
    if not (cohort and (months := PERIOD_MONTHS.get(period or ""))):
        return mapping
    ages = np.array(run.numbers)[:, None] if run else shares_or_counts(table, age)  # type: ignore[arg-type]
    is_from_one = ages.min() == 1 and not size and not (whole and np.nanmax(left) < whole)
    ends = (cohort_months(table, cohort, months) + (ages - is_from_one) * months)[
        ... if run else None
    ]
    ends = ends[(left > 0) & np.isfinite(ends)]
    return replace(mapping, last_day=last_day_of(int(ends.max())) if len(ends) else None)


def _cohort_column(table: Table) -> Column | None:
    if table.options.column_for("cohort"):
        return table.find("cohort")
    named = (c for c in table.columns if mentions(c.heading, "began") and not _is_size(c))
    first = table.columns[0]
    has_dates = any(
        run.is_dated for run in runs_in(list(map(str, first.distinct.values))[:_MOST_COHORTS])
    )
    is_each_once = len(first.distinct.values) == len(table)
    return next(named, first if has_dates and is_each_once and len(table.columns) > 3 else None)


def _across(table: Table) -> Run | None:
    """Return the periods of a table with a row for each cohort."""
    if len(table) > _MOST_COHORTS:
        return None
    for run in runs_in([column.heading for column in table.columns])[:1]:
        left = np.array([shares_or_counts(table, table.columns[place]) for place in run.places])
        is_one = len(table) <= 2 and (not run.is_dated or table.options.kind)
        has_cohorts = is_one or table.options.kind or _cohort_column(table)
        if (
            run.is_unbroken
            and has_cohorts
            and len(np.unique(left[left > 0])) > 2
            and _fall(np.diff(np.where(left > 0, left, np.nan), axis=0))
        ):
            return run
    return None


def _down(table: Table) -> tuple[Column | None, list[Column]]:
    """Return the ages and any survivors of a table with a row for each period."""
    cohort, is_told = _cohort_column(table), bool(table.options.kind or table.options.period)

    def is_age(column: Column) -> bool:
        if not (
            periods_named([column.heading])
            or name_key(column.heading) in ("period", "t", "age", "tenure", "renewal")
        ):
            return False
        runs = runs_in(list(map(str, column.distinct.values))[:_MOST_COHORTS])
        return column is not cohort and any(not (run.is_dated or run.words) for run in runs)

    age = (
        table.find("age")
        if table.options.column_for("age")
        else next(filter(is_age, table.columns), None)
    )
    if age is None or len(table) < FEWEST_PERIODS:
        return None, []
    if table.options.column_for("survivors"):
        return age, [table.require("survivors")]
    codes, ages = (
        cohort.distinct.codes if cohort else np.zeros(len(table), int),
        shares_or_counts(table, age),
    )
    order, found = np.lexsort([ages, codes]), []
    if not (np.diff(ages[order]) != 0)[np.diff(codes[order]) == 0].all():
        return None, []
    for column in (c for c in table.columns if c not in (age, cohort)):
        with suppress(InputError):
            steps = np.diff(shares_or_counts(table, column)[order])[np.diff(codes[order]) == 0]
            found += [column] * _fall(steps)
    named = [column for column in found if mentions(column.heading, "surviving")]
    return age, named or found * is_told


def _fall(steps: Floats) -> bool:
    steps = steps[np.isfinite(steps)]
    return bool((steps < 0).any() and np.mean(steps <= 0) >= _FALLING)


def _is_size(column: Column) -> bool:
    words = column.heading.lower().replace("_", " ").split()
    is_named = {"size", "n", "new", "initial", "signups", "users", "total"} & set(words)
    return bool(
        is_named
        or (mentions(column.heading, "surviving") and terms_of(column.heading).has("alone"))
    )


def _whole(left: Floats, columns: list[Column], size: Column | None) -> float | None:
    """Return what stands for all of a cohort, where survivors are shares."""
    largest = np.nanmax(left)
    if largest <= 1:
        return 1.0
    cells = (str(cell) for column in columns for cell in (column.heading, *column.cells))
    has_fractions = bool((np.nan_to_num(left) % 1).any())
    is_marked = any("%" in cell or "percent" in cell.lower() for cell in cells)
    all_begin_alike = left.shape[0] > 1 < left.shape[1] and (left[0] == 100).all()
    return 100.0 if largest <= 100 and (has_fractions or is_marked or all_begin_alike) else None
