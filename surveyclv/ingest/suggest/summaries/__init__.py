"""Suggesting how a summary, an RFM table or the customer table is read."""

from dataclasses import replace
from typing import Any, get_args

import numpy as np

from surveyclv.ingest.customer_table import BOUNDS, CYCLE, NUMBERS
from surveyclv.ingest.mapping.questions import Choice, Question
from surveyclv.ingest.mapping.summary import CustomersMapping, RfmMapping, SummaryMapping
from surveyclv.ingest.numbers import parse_numbers
from surveyclv.ingest.options import DECIMAL_MARKS, Unit
from surveyclv.ingest.suggest.cuts import cut_at, cut_note
from surveyclv.ingest.suggest.cycles import are_renewals, period_question, periods_named
from surveyclv.ingest.suggest.summaries.figures import find_people, money_entries
from surveyclv.ingest.suggest.summaries.recognition import (
    RFM,
    SUMMARY,
    is_by_period,
    kind_question,
    score_columns,
)
from surveyclv.ingest.suggest.summaries.search import ColumnSearch
from surveyclv.ingest.table import Table
from surveyclv.ingest.text import are_personal, name_key
from surveyclv.ingest.traits.columns import COVARIATE_PREFIX
from surveyclv.units import DAYS_IN, YEAR

_IDS_JUDGED = 1000
_REPEATS = "again !amount !value !revenue !sales !spend !currency_code !ratio !price"


def suggest_summary(table: Table) -> SummaryMapping:
    if question := kind_question(table):
        likelier = suggest_rfm(table)
        return replace(likelier, questions=(question, *likelier.questions))
    search = ColumnSearch(table, SUMMARY)
    search.require(SummaryMapping.ROLES, "t_x", "T")
    search.by_words("x", _REPEATS, "the number of repeat purchases")
    x, t_x, T = (search.numbers(role) for role in ("x", "t_x", "T"))
    if is_by_period(table, search.found.get("T")):
        if not table.options.period:
            search.questions.append(period_question("What period is each opportunity to buy?"))
        find_people(search, [c for role, c in search.found.items() if role in ("x", "t_x", "T")])
        money = money_entries(search, False)
        gaps = np.repeat([1, 2], np.nan_to_num([x, t_x - x]).clip(0, 1e3).sum(axis=1).astype(int))
        renews = are_renewals(gaps) or None
        return SummaryMapping(
            kind="summary", renews=renews, **money, **shared_entries(search, "codes")
        )
    # With no x of 0, a t_x of 0 is likelier to show that x includes the first purchase.
    is_rounded = (x == 0).any() and not any((np.floor(times) < times).any() for times in (t_x, T))
    return SummaryMapping(kind="summary", rounded=bool(is_rounded), **_entries(search, False))


def suggest_rfm(table: Table) -> RfmMapping:
    if score_columns(table):
        raise table.error(
            "recency and frequency look like scores, such as quintiles, which rank customers but "
            "do not say when or how often they bought. Export the figures behind them: the dates "
            "of each customer's first and last order, and their number of orders."
        )
    search = ColumnSearch(table, RFM)
    search.require(RfmMapping.ROLES, "t_x", "x")
    longest = float(np.nan_to_num(search.numbers("t_x")).clip(0, 1e9).max(initial=0))
    span = None if "T" in search.found else longest + 1
    return RfmMapping(kind="rfm", span=span, **_entries(search, True))


def suggest_customer_table(table: Table) -> CustomersMapping:
    search = ColumnSearch(table, {})
    for heading in (*BOUNDS.values(), *NUMBERS):
        search.take(heading, *table.named(heading)[:1])
        search.numbers(heading)
        search.found.pop(heading, None)
    own = tuple(c.heading for c in table.columns if c.heading.startswith(COVARIATE_PREFIX))
    period, grace = (next(iter(table.named(name)), None) for name in CYCLE)
    grace_days = np.nan_to_num(parse_numbers(table, grace)[0]) if grace else 0
    if not 0 <= grace_days <= YEAR:
        raise table.error("this must be from 0 to 365 days.", grace)
    return CustomersMapping(
        period=next(iter(periods_named([str(period and period.cells.iloc[0])])), None),
        renews=bool(grace) or None,
        grace_days=int(grace_days) or None,
        kind="customers",
        by=("segment:each",) if table.named("segment") else (),
        covariates=own,
        # Whatever was personal was hidden before the table was written, unless it was asked for.
        **shared_entries(search, plain_ids="shown"),
    )


def _entries(search: ColumnSearch, is_rfm: bool) -> dict[str, Any]:
    """Return the entries that summaries and RFM tables share."""
    unit = _unit(search)
    find_people(search)
    money = money_entries(search, is_rfm)
    search.note_what_is_lacking("x", "spend")
    screened = None
    if unit and "T" in search.found and not search.table.options.screened:
        t_x, T = (search.numbers(role) * DAYS_IN[unit] for role in ("t_x", "T"))
        if screened := cut_at(T, t_x if is_rfm else T - t_x):
            search.table.notes.append(cut_note(screened))
    return {
        "unit": unit,
        "screened": screened,
        **money,
        **shared_entries(search, plain_ids="codes"),
    }


def shared_entries(search: ColumnSearch, plain_ids: str) -> dict[str, Any]:
    """Return the entries of any table with a row for each customer."""
    table, ids = search.table, search.found.get("customer")
    search.numbers("weight")
    first_ids = ids and table.ids(ids.at(np.arange(min(len(table), _IDS_JUDGED))))
    marks = [name for name, mark in DECIMAL_MARKS.items() if table.marks == {mark}]
    return {
        "columns": {role: table.name_of(column) for role, column in search.found.items()},
        "ids": "personal" if first_ids and are_personal(first_ids.values) else plain_ids,
        "decimal": marks[0] if marks else None,
        "questions": tuple(search.questions),
        "notes": tuple(table.notes),
    }


def _unit(search: ColumnSearch) -> Unit | None:
    """Return the unit that the user or every heading of a time gives, or else ask for it."""
    times = [name_key(search.found[role].heading) for role in ("t_x", "T") if role in search.found]
    units: tuple[Unit, ...] = get_args(Unit)
    headed = (unit for unit in units if times and all(f"{unit}s" in t for t in times))
    if (unit := search.table.options.unit or next(headed, None)) is None:
        longest = np.nan_to_num([search.numbers("t_x"), search.numbers("T")]).max(initial=0)
        choices = tuple(Choice(u, "unit", u, f"the longest is {longest:,.0f} {u}s") for u in units)
        search.questions.append(Question(("unit",), "What are its times counted in?", choices))
    return unit
