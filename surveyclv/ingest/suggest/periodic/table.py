"""A table with a column for each period: whether this is one, and how it is meant."""

import re
from dataclasses import replace
from datetime import date

import numpy as np

from surveyclv.arrays import Bools
from surveyclv.data.cycle import PERIOD_MONTHS
from surveyclv.ingest.answers.ladder import Bounds
from surveyclv.ingest.apply.periodic.table import cells_in
from surveyclv.ingest.apply.periodic.times import days_ago
from surveyclv.ingest.mapping.periodic import PeriodsMapping
from surveyclv.ingest.mapping.questions import Choice, Question
from surveyclv.ingest.numbers import split_number
from surveyclv.ingest.period_headings import Run, label_in, runs_in
from surveyclv.ingest.suggest.cycles import (
    A_CROWD,
    are_renewals,
    opens_with_a_crowd,
    period_of,
    period_question,
    periods_named,
)
from surveyclv.ingest.suggest.ladders import guess_answers
from surveyclv.ingest.suggest.periodic.times import first_cells, ladders, last_day_of, presumed_age
from surveyclv.ingest.suggest.summaries import shared_entries
from surveyclv.ingest.suggest.summaries.figures import find_people
from surveyclv.ingest.suggest.summaries.search import ColumnSearch
from surveyclv.ingest.suggest.survey.draft import thinned
from surveyclv.ingest.suggest.terms import mentions, terms_of
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import as_text, level_key, quote
from surveyclv.model.priors import LATE_YEARS
from surveyclv.options import option
from surveyclv.units import MONTH, YEAR

_TICKS = dict.fromkeys(("x", "✓", "✔", "☑"), True) | dict.fromkeys(("✗", "☐"), False)
_NIL = re.compile(r"[£$€¥]? *[-–—] *€?")  # As a spreadsheet's accounting format shows 0.
_LARGEST_USUAL_COUNT = 3
_MOST_WORDS = _ROWS_JUDGED = 2000
# Assumed. Of the lowest recent rate of buying again, a whole period seldom has less than this.
_LEAST_OF_USUAL, _ERRORS = 0.8, 3


def looks_like_periods(table: Table) -> bool:
    run = _run_in(table)
    if run is None or table.options.kind:
        return run is not None
    # A survey numbers its questions too, and a crosstab has a figure for each year.
    is_named = run.is_dated or table.options.period or mentions(run.words, "season")
    is_named = is_named or bool(periods_named([run.words]))
    cells = {cell for place in run.places for cell in first_cells(table.columns[place])}
    is_ticked = all(_mark(cell) is not None for cell in cells)
    has_gaps = any(table.columns[p].cells.iloc[:_ROWS_JUDGED].isna().any() for p in run.places)
    has_gaps = has_gaps or any(_mark(cell) is False for cell in cells)
    return bool(is_named and has_gaps and (is_ticked or len(table) >= A_CROWD))


def suggest_periods(table: Table) -> PeriodsMapping:
    if (run := _run_in(table)) is None:
        raise table.error(
            "found no columns for one period after another, such as 2021, 2022 and 2023, with yes "
            f"and no or amounts under them. {table.list_columns()}"
        )
    cohorts = (c for c in table.questions if "cohort" in c.keys and c.cells.is_unique)
    if not table.options.kind and (cohort := next(cohorts, None)):
        raise table.error(
            "each row is a cohort, but its figures are no survivors. Give how many are left in "
            "each period, or their share, and not their money.",
            cohort,
        )
    if not run.is_unbroken:
        raise table.error("a period is missing between the first column and the last. Add it.")
    columns = [table.columns[place] for place in run.places]
    while columns[2:] and _is_unfinished(table, columns[-1]):
        table.notes.append(f"{quote(columns.pop().heading)} is empty or not over, and is not used.")
    search = ColumnSearch(table, {})
    search.found = {role: each for role, each in search.found.items() if each not in columns}
    search.take("first_purchase", _first_column(table, run))
    find_people(search, by_period=[*columns, *search.found.values()])

    given, named = table.options.period, periods_named([run.words])
    period = period_of(run.step) if run.is_dated else given or next(iter(named), None)
    if given not in (None, period) or given == "none":
        raise table.error(f"the columns give the period, so leave out {option('period')}.")
    if period is None:
        search.questions.append(period_question("What period does each column stand for?"))
    cells = {
        x for c in columns if c.cells.dtype.kind in "Ob" for x in c.distinct.values[:_MOST_WORDS]
    }
    words = sorted({text for cell in cells if (text := as_text(cell).strip())})
    marks = {word: _mark(word) for word in words if not _is_number(word)}
    mapping = PeriodsMapping(
        kind="periods",
        period=period,
        periods=tuple(map(table.name_of, columns)),
        last_day=_last_day(table, run, columns),
        marks={word: mark for word, mark in marks.items() if mark is not None},
        **shared_entries(search, plain_ids="codes"),
    )
    return mapping if mapping.questions else _with_what_rows_show(thinned(table), mapping)


def _run_in(table: Table) -> Run | None:
    """Return the periods that hold yes and no or, better still, amounts."""

    def is_readable(run: Run) -> bool:
        cells = {cell for place in run.places for cell in first_cells(table.columns[place], 200)}
        unread = [cell for cell in cells if _mark(cell) is None and not _is_number(cell)]
        return len(unread) <= min(2, len(cells) // 2)

    def variety(run: Run) -> tuple[bool, int, int]:
        return run.is_dated, len(run.places), len({*first_cells(table.columns[run.places[0]])})

    runs = runs_in([column.heading for column in table.columns])
    return max(filter(is_readable, runs), key=variety, default=None)


def _mark(cell: object) -> bool | None:
    """Return whether a cell says yes or no, or None if it says neither."""
    text = as_text(cell).strip()
    if _is_number(text):
        digits = re.sub(r"[^\d.,]|[.,]0*$", "", text)
        return {"0": False, "1": True}.get(digits)
    said = terms_of(text)
    if not text or _NIL.fullmatch(text) or said.has("no", "not"):
        return False
    is_yes = said.has("yes", "paid") or mentions(text, "giving")
    return True if is_yes else _TICKS.get(level_key(text))


def _is_number(cell: object) -> bool:
    return split_number(as_text(cell).strip(), True) is not None


def _is_unfinished(table: Table, column: Column) -> bool:
    label = label_in(column.heading)[0]
    if label and label.marks & {"unfinished", "cumulative", "budget"}:
        return True
    return all(
        all(_mark(cell) is False for cell in first_cells(column, n)) for n in (200, len(table))
    )


def _first_column(table: Table, run: Run) -> Column | None:
    if table.options.column_for("first_purchase"):
        return table.find("first_purchase")
    others = (c for place, c in enumerate(table.columns) if place not in run.places)
    return table.choose(
        "first_purchase",
        [
            column
            for column in others
            if terms_of(column.heading).has("first", "signup") and not column.is_personal
            if not terms_of(column.heading).has("amount", "value", "name", "trait", "product")
        ],
    )


def _last_day(table: Table, run: Run, columns: list[Column]) -> date | None:
    if not run.is_dated:
        return None
    month, as_of = run.numbers[len(columns) - 1], table.options.as_of
    label = label_in(columns[-1].heading)[0]
    if label and "fiscal" in label.marks and label.is_year and as_of:
        month += as_of.month - 12  # Only the as-of date says when such a year ends.
    return last_day_of(month)


def _with_what_rows_show(sample: Table, mapping: PeriodsMapping) -> PeriodsMapping:
    """Return the mapping with what the numbers mean, and with who can be in the table."""
    columns = [mapping.column_in(sample, "periods", name) for name in mapping.periods]
    cells = np.array([cells_in(sample, mapping, column) for column in columns])[:, sample.kept]
    bought = cells > 0
    are_counts = (
        not (cells % 1).any() and np.median(np.r_[cells[bought], 1]) <= _LARGEST_USUAL_COUNT
    )
    buyer, period = np.nonzero(bought.T)
    recorded = len(columns) * PERIOD_MONTHS[mapping.period or ""] * MONTH

    first, labels = Bounds.open(bought.shape[1]), {}
    for column in mapping.columns_in(sample).get("first_purchase", ()):
        answers = guess_answers(sample, column, "first_purchase")
        end = mapping.last_day or sample.options.as_of
        first = Bounds(*(each[sample.kept] for each in days_ago(answers, end)))
        labels = ladders(first_purchase=answers)
    is_old = first.low > recorded - MONTH / 2
    is_late = not first.is_known.all() and bool(
        first.is_known.any()
        or sample.options.opened
        or opens_with_a_crowd(bought.argmax(axis=0)[bought.any(axis=0)])
    )
    age = presumed_age(first) if first.is_known.any() else None
    return replace(
        mapping,
        questions=_ask_if_over(sample, mapping, bought),
        amounts=None if are_counts else True,
        renews=are_renewals(np.diff(period)[np.diff(buyer) == 0]) or None,
        **labels,
        starts_late=is_late or None,
        only_buyers=bool(is_old.sum() >= A_CROWD and bought[:, is_old].any(axis=0).all()) or None,
        presumed_age=age or (round(recorded / YEAR + LATE_YEARS, 3) if is_late else None),
    )


def _ask_if_over(table: Table, mapping: PeriodsMapping, bought: Bools) -> tuple[Question, ...]:
    """Ask about a last period in which far fewer bought again than in any just before it."""
    cycle, end, options = mapping.cycle, mapping.last_day, table.options
    if not cycle or options.accepts("gaps") or (end and (options.as_of or end > date.today())):
        return ()
    # First-time buyers come back less, so a crowd of them would look like a fall.
    is_due = bought[:-1].copy()
    is_due[1:] &= np.logical_or.accumulate(bought[:-2])
    due, again = (each.sum(axis=1) for each in (is_due, is_due & bought[1:]))
    rates = (again / np.maximum(due, 1))[due >= A_CROWD]
    if len(rates) < 2 or due[-1] < A_CROWD:
        return ()
    usual = rates[:-1][-max(12 // cycle.months, 3) :].min()
    noise = _ERRORS * np.sqrt(usual * (1 - usual) / due[-1])
    if rates[-1] >= min(_LEAST_OF_USUAL * usual, usual - noise):
        return ()
    text = (
        f"Is {quote(mapping.periods[-1])} a whole {cycle.name}? Only {rates[-1]:.0%} of the "
        f"regulars came back in it, against {usual:.0%} or more before. If not, leave it out."
    )
    choices = [Choice("gaps", "accept", "gaps", "it is whole")]
    if end:
        before = str(cycle.moved(end, -1))
        choices.insert(0, Choice(before, "as_of", before, "it is unfinished, and is not used"))
    return (Question((), text, tuple(choices)),)
