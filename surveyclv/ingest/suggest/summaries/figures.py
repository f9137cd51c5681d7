"""A summary's money, as a mean or a total, and how many customers each of its rows stands for."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from surveyclv.ingest.currency import per_unit
from surveyclv.ingest.mapping.questions import Choice, Question
from surveyclv.ingest.numbers import numbers_in
from surveyclv.ingest.options import NO_COLUMN, SpendIs
from surveyclv.ingest.suggest.choices import column_choice
from surveyclv.ingest.suggest.log.money import find_currency
from surveyclv.ingest.suggest.sample import sample_of
from surveyclv.ingest.suggest.stakes import Size
from surveyclv.ingest.suggest.summaries.search import ColumnSearch
from surveyclv.ingest.suggest.terms import terms_of
from surveyclv.ingest.table import Column
from surveyclv.ingest.text import name_key, quote
from surveyclv.ingest.totals import are_totals
from surveyclv.options import option

_MONEY = (
    "amount|value|revenue|sales|spend|currency_code !balance !profit !tax !discount !refund !first"
)
_MEANINGS = {"mean": "mean purchase", "total": "total", "repeats": "total of repeat purchases"}
# lifetimes has n_custs, and BTYD custs.
_NAME = re.compile(r"(?:n|num|number|count)?(?:of)?(?:custs|customers|people)|customercount")
_ROWS_JUDGED = 5_000
_EXPECTED_TWINS = 5
"""Where this many pairs of customers would be alike by chance, under 1% of tables have none."""


def money_entries(search: ColumnSearch, is_rfm: bool) -> dict[str, Any]:
    """Return the mapping's entries for the column of spend, and find its column of currencies."""
    table, column = search.table, search.by_words("spend", _MONEY, "what each customer spent")
    if column is None:
        return {}
    if table.options.column_for("currency"):
        search.take("currency", table.find("currency"))
    elif currency := find_currency(sample := sample_of(table), column):
        search.take("currency", table.columns[sample.columns.index(currency)])
    spend_is = table.options.spend_is or _meaning(search, column, is_rfm)
    if not table.options.spend_is and (is_rfm or spend_is != "mean"):
        table.notes.append(
            f"{quote(column.heading)} is read as each customer's {_MEANINGS[spend_is]}. If it is "
            f"not, give {option('spend_is')}."
        )
    divisor = per_unit(table, column)
    return {"spend_is": spend_is, "scale": None if divisor == 1 else 1 / divisor}


def _meaning(search: ColumnSearch, column: Column, is_rfm: bool) -> SpendIs:
    """Return what the values show, or else the heading. A summary's is a mean by default."""
    x, spend = search.numbers("x"), search.numbers("spend")
    if "salesx" in column.keys:  # BTYDplus
        return "repeats"
    if "x" not in search.found or (search.table.options.accepts("amounts") and not is_rfm):
        return "mean"
    has_first = is_rfm or bool((spend[x == 0] > 0).any())
    purchases = x + (has_first and not is_rfm)
    is_total = are_totals(purchases, spend)
    if is_total is None and terms_of(column.heading).has("ratio"):
        is_total = False
    if is_total is None and terms_of(column.heading).has("total", "revenue"):
        is_total = True
    if is_total is None and is_rfm:
        as_total, as_mean = float(np.nansum(spend)), float(np.nansum(spend * purchases))
        if effect := Size(0, 0, as_total).effect_of(Size(0, 0, as_mean)):
            choices = (
                Choice("total", "spend_is", "total", f"{as_total:,.0f} in all"),
                Choice("mean", "spend_is", "mean", effect),
            )
            text = f"Is {quote(column.heading)} each customer's total, or their mean order?"
            search.questions.append(Question(("spend_is",), text, choices))
        is_total = True
    return "mean" if not is_total else "total" if has_first else "repeats"


def find_people(search: ColumnSearch, by_period: Sequence[Column] = ()) -> None:
    """Take the column that is named as a count of customers. Ask about any other that may be.

    Where the columns of a history are `by_period`, rows that all differ in them are groups.
    """
    table, found = search.table, search.found
    if table.options.column_for("people"):
        search.take("people", table.find("people"))
        if "people" in found and found.get("weight") is found["people"]:
            del found["weight"]
        return
    spare = search.spare(by_period)
    counts = [column for column in spare if _NAME.fullmatch(name_key(column.heading))]
    if len(counts) == 1 and "customer" not in found:
        search.take("people", counts[0])
        return
    if (
        "weight" in found
        and not table.options.weight_column
        and "weight" not in found["weight"].keys
    ):
        spare.append(found["weight"])  # lifetimes also calls its counts weights.
    if not counts and spare and "customer" not in found:
        counts = spare * (_all_differ(by_period) if by_period else _is_grouped(search))
    effects = {column: effect for column in counts if (effect := _effect(search, column))}
    if by_period and len(effects) == 1:
        found.pop("weight", None)
        search.take("people", *effects)
    elif effects:
        choices = [column_choice("people", table.name_of(c), each) for c, each in effects.items()]
        choices.append(column_choice("people", NO_COLUMN, "each row is one customer"))
        named = " or ".join(quote(column.heading) for column in effects)
        text = f"Does {named} say how many customers a row stands for?"
        search.questions.append(Question(("columns", "people"), text, tuple(choices)))


def _all_differ(columns: Sequence[Column]) -> bool:
    codes = np.array([column.distinct.codes[:_ROWS_JUDGED] for column in columns])
    return np.unique(codes, axis=1).shape == codes.shape


def _is_grouped(search: ColumnSearch) -> bool:
    """Return whether no two rows have the same history, though customers' would by chance."""
    facts = np.array(
        [search.numbers(r)[:_ROWS_JUDGED] for r in ("x", "t_x", "T") if r in search.found]
    )
    if len(facts) < 2 or (rows := facts.shape[1]) < 2:
        return False
    tallies = (np.unique(fact, return_counts=True)[1] for fact in facts)
    chance = math.prod(float(each @ (each - 1)) / (rows * (rows - 1)) for each in tallies)
    if chance * math.comb(rows, 2) < _EXPECTED_TWINS:
        return False
    return len(set(zip(*facts.tolist(), strict=True))) == rows


def _effect(search: ColumnSearch, column: Column) -> str:
    """Return what a column would change as a count of customers, or "" if it cannot be one."""
    people = numbers_in(search.table, column)[search.table.kept]
    if not ((people >= 0) & (people % 1 == 0)).all():
        return ""
    return Size(len(people), 0, 0).effect_of(Size(people.sum(), 0, 0))
