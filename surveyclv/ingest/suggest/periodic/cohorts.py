"""A table of cohorts' survivors: whether this is one, and how it is meant."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.data.cycle import PERIOD_MONTHS
from surveyclv.errors import InputError
from surveyclv.ingest.apply.periodic.cohorts import period_ends, shares_or_counts, survivors_in
from surveyclv.ingest.mapping.periodic import CohortsMapping
from surveyclv.ingest.mapping.questions import Question
from surveyclv.ingest.period_headings import FEWEST_PERIODS, Run, runs_in
from surveyclv.ingest.suggest.choices import column_choice
from surveyclv.ingest.suggest.cycles import period_of, period_question, periods_named
from surveyclv.ingest.suggest.periodic.times import last_day_of
from surveyclv.ingest.suggest.terms import mentions, terms_of
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import as_text
from surveyclv.model.priors import PRESUMED_COHORT

_AGES = {"period", "t", "age", "tenure", "renewal"}
_MOST_ROWS = 30_000
_MOST_COHORTS = 600
# Of the steps from one period to the next. A few that rise are faults to report.
_FALLING = 0.9


class _Survivors(NamedTuple):
    run: Run
    """The periods: across the top, or down the column of `age`."""
    survivors: list[Column]
    """One for each period or, beside an `age`, each that could hold them."""
    age: Column | None = None


def looks_like_cohorts(table: Table) -> bool:
    if len(table) <= _MOST_ROWS:
        with suppress(InputError):
            return bool(_across(table) or _down(table))
    return False


def suggest_cohorts(table: Table) -> CohortsMapping:
    if not (layout := _across(table) or _down(table)):
        raise table.error(
            "found no survivors. Give a row for each cohort and a column for each period, or a "
            f"column of periods beside one of survivors. {table.list_columns()}"
        )
    (run, survivors, age), cohort, questions = layout, _cohort_column(table), []
    if age and survivors[1:]:
        choices = tuple(column_choice("survivors", table.name_of(column)) for column in survivors)
        questions.append(Question(("columns", "survivors"), "Which are the survivors?", choices))
    sizes = (c for c in table.columns if c not in (cohort, age, *survivors) and _is_size(c))
    size = table.find("size") if table.options.column_for("size") else next(sizes, None)
    dated = (each for each in (run, cohort and _run_down(cohort)) if each and each.is_dated)
    periods = [
        *periods_named([age.heading if age else run.words]),
        *(period_of(x.step) for x in dated),
    ]
    if not (period := table.options.period or next(iter(periods), None)):
        questions.append(period_question("What period is each step?"))
    roles = {"cohort": cohort, "size": size, "age": age, "survivors": age and survivors[0]}
    mapping = CohortsMapping(
        kind="cohorts",
        period=period,
        renews=True,
        periods=() if age else tuple(map(table.name_of, survivors)),
        by_calendar=run.is_dated or None,
        columns={role: table.name_of(column) for role, column in roles.items() if column},
        questions=tuple(questions),
    )
    return mapping if questions else _with_what_cells_show(table, mapping, survivors)


def _with_what_cells_show(
    table: Table, mapping: CohortsMapping, columns: list[Column]
) -> CohortsMapping:
    """Return the mapping with whether the survivors are shares, and when the table ends."""
    ages, left, began = survivors_in(table, mapping)
    whole, has_size = _whole(left, columns), mapping.has("size")
    if whole and not has_size:
        note = (
            f"Only shares are given, so each cohort is taken to be {PRESUMED_COHORT:,} people. "
            "For true totals and ranges, add a column with its size."
        )
        mapping = replace(mapping, presumed_size=PRESUMED_COHORT, notes=(note,))
    shows_loss = has_size or (whole and np.nanmax(left) < whole) or mapping.by_calendar
    ages = ages - (np.nanmin(ages) == 1 and not shows_loss)
    ends = (began + ages * PERIOD_MONTHS.get(mapping.period or "", 1))[left > 0]
    last_day = last_day_of(int(np.nanmax(ends))) if np.isfinite(ends).any() else None
    return replace(mapping, whole=whole, last_day=last_day)


def _cohort_column(table: Table) -> Column | None:
    if table.options.column_for("cohort"):
        return table.find("cohort")
    named = (c for c in table.columns if mentions(c.heading, "began") and not _is_size(c))
    first, is_wide = table.columns[0], len(table.columns) > FEWEST_PERIODS
    run = _run_down(first) if is_wide else None
    return next(named, first if run and run.is_dated and len(run.places) == len(table) else None)


def _run_down(column: Column) -> Run | None:
    return next(iter(runs_in(list(map(as_text, column.distinct.values[:_MOST_COHORTS])))), None)


def _across(table: Table) -> _Survivors | None:
    """Return the layout of a table with a row for each cohort."""
    runs = runs_in([column.heading for column in table.columns])
    if len(table) > _MOST_COHORTS or not (runs and runs[0].is_unbroken):
        return None
    is_one = len(table) <= 2 and not runs[0].is_dated
    if not (is_one or table.options.kind or _cohort_column(table)):
        return None
    columns = [table.columns[place] for place in runs[0].places]
    left = np.array([shares_or_counts(table, column) for column in columns])
    steps = np.diff(np.where(left > 0, left, np.nan), axis=0)
    return (
        _Survivors(runs[0], columns)
        if len(np.unique(left[left > 0])) > 2 and _fall(steps)
        else None
    )


def _down(table: Table) -> _Survivors | None:
    """Return the layout of a table with a row for each period of each cohort."""
    options = table.options
    named = [c for c in table.columns if periods_named([c.heading]) or c.keys & _AGES]
    named = [table.require("age")] if options.column_for("age") else named
    cohort = _cohort_column(table) if named else None
    runs = ((column, _run_down(column)) for column in named if column is not cohort)
    if not (found := next(((column, run) for column, run in runs if run), None)):
        return None
    age, run = found
    if options.column_for("survivors"):
        return _Survivors(run, [table.require("survivors")], age)
    codes = cohort.distinct.codes if cohort else np.zeros(len(table), int)
    steps = period_ends(table, age, run.step) if run.is_dated else shares_or_counts(table, age)
    order, falling = np.lexsort([steps, codes]), []
    is_same = np.diff(codes[order]) == 0
    if not np.diff(steps[order])[is_same].all():
        return None
    for column in (c for c in table.columns if c not in (age, cohort)):
        with suppress(InputError):
            falling += [column] * _fall(np.diff(shares_or_counts(table, column)[order])[is_same])
    surviving = [column for column in falling if mentions(column.heading, "surviving")]
    survivors = surviving or falling * bool(options.kind or options.period)
    return _Survivors(run, survivors, age) if survivors else None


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


def _whole(left: Floats, columns: list[Column]) -> float | None:
    """Return what stands for all of a cohort, where survivors are shares."""
    largest = np.nanmax(left)
    if largest <= 1:
        return 1.0
    cells = (str(cell) for column in columns for cell in (column.heading, *column.cells))
    has_fractions = bool((np.nan_to_num(left) % 1).any())
    is_marked = any("%" in cell or "percent" in cell.lower() for cell in cells)
    all_begin_alike = min(left.shape) > 1 and (left[:, 0] == 100).all()
    return 100.0 if largest <= 100 and (has_fractions or is_marked or all_begin_alike) else None
