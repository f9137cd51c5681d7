"""The column that says how many customers each row of a grouped summary stands for."""

import math
import re
from collections.abc import Sequence

import numpy as np

from surveyclv.ingest.mapping.questions import Question
from surveyclv.ingest.numbers import numbers_in
from surveyclv.ingest.options import NO_COLUMN
from surveyclv.ingest.suggest.choices import column_choice
from surveyclv.ingest.suggest.stakes import Size
from surveyclv.ingest.suggest.summaries.search import Search
from surveyclv.ingest.table import Column
from surveyclv.ingest.text import name_key, quote

# lifetimes has n_custs, and BTYD custs.
_NAME = re.compile(r"(?:n|num|number|count)?(?:of)?(?:custs|customers|people)|customercount")
_ROWS_JUDGED = 5_000
_EXPECTED_TWINS = 5
"""Where this many pairs of customers would be alike by chance, under 1% of tables have none."""


def find_people(search: Search, by_period: Sequence[Column] = ()) -> None:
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


def _is_grouped(search: Search) -> bool:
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


def _effect(search: Search, column: Column) -> str:
    """Return what a column would change as a count of customers, or "" if it cannot be one."""
    people = numbers_in(search.table, column)[search.table.kept]
    if not ((people >= 0) & (people % 1 == 0)).all():
        return ""
    return Size(len(people), 0, 0).effect_of(Size(people.sum(), 0, 0))
