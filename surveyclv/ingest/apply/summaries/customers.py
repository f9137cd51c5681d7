"""Reading the customer table back."""

from dataclasses import replace
from typing import Any

import numpy as np

from surveyclv.arrays import Floats, Ints, Texts
from surveyclv.data.customers import UNKNOWN, Customers
from surveyclv.files import unguard
from surveyclv.ingest.apply.summaries.figures import Figures
from surveyclv.ingest.checks import keep_possible
from surveyclv.ingest.customer_table import BOUNDS, NUMBERS, RECORDS, RECRUITED
from surveyclv.ingest.mapping.summary import CustomersMapping
from surveyclv.ingest.table import Table
from surveyclv.ingest.text import name_key
from surveyclv.ingest.traits.columns import Traits, read_traits
from surveyclv.units import LONGEST_SPAN, describe_span

_TRUTHS = {"": np.nan} | {
    word: float(truth)
    for truth, words in enumerate(
        (
            "false no 0 falsch faux falso onwaar",
            "true yes 1 wahr vrai verdadero verdadeiro vero waar",
        )
    )
    for word in words.split()  # Excel saves true and false in its own language.
}


def apply_customer_table(table: Table, mapping: CustomersMapping) -> Customers:
    if missing := [heading for heading in BOUNDS.values() if not table.named(heading)]:
        raise table.error(f"a customer table needs {', '.join(missing)}. {table.list_columns()}")
    figures, options = Figures(table, mapping), table.options
    facts: dict[str, Any] = {
        name: _numbers(figures, heading, np.inf if name == "last_max" else None)
        for name, heading in BOUNDS.items()
    }
    facts |= {name: _numbers(figures, name, unknown) for name, unknown in NUMBERS.items()}
    if table.named("spend_days"):
        facts["spend_days"] = _numbers(figures, "spend_days", np.inf)
    has_spend = ~np.isnan(facts["spend_min"])
    facts["spend_max"] = np.where(
        has_spend & np.isnan(facts["spend_max"]), np.inf, facts["spend_max"]
    )
    if options.screened:
        facts["screened_days"] = np.minimum(facts["screened_days"], options.screened)
    inferred = _truths(figures, "first_max_inferred") == 1
    customers = Customers.of(
        id=_unguarded(figures.ids),
        repeat=_truths(figures, "repeat"),
        recruited=_recruited(figures),
        volunteered=_truths(figures, "volunteered"),
        first_unrecorded=_truths(figures, "first_unrecorded") == 1,
        first_max_inferred=inferred if table.named("first_max_inferred") else None,
        weight=figures.weight,
        **facts,
    )
    _check(customers, figures)
    never_bought = _numbers(figures, "never_bought_per_weight", np.nan) * figures.weight
    figures.raise_any()
    traits = (replace(each, values=_unguarded(each.values)) for each in read_traits(table).each)
    customers = keep_possible(table, customers, "customers", Traits(tuple(traits)))
    total = float(never_bought[table.kept].sum())
    assert customers.audit is not None
    ways = {name_key(x) for column in table.named("recruited") for x in table.labels(column)[1]}
    audit = replace(
        customers.audit, never_bought=None if np.isnan(total) else total, is_list=ways == {RECORDS}
    )
    return replace(customers, audit=audit)


def _check(c: Customers, figures: Figures) -> None:
    for name in ("first", "last", "count", "spend", "pace"):
        figures.refuse(
            getattr(c, f"{name}_min") > getattr(c, f"{name}_max"),
            f"{name}_min is greater than {name}_max",
            "Days count back from the as-of date, so the minimum is the more recent."
            if name in ("first", "last")
            else "Swap them.",
        )
    figures.refuse(
        c.first_max > LONGEST_SPAN,
        f"the first purchase is more than {describe_span(LONGEST_SPAN)} ago",
        "Correct it.",
    )
    figures.refuse(
        (np.floor(c.count_min) < c.count_min) | (np.floor(c.count_max) < c.count_max),
        "a count is not a whole number",
        "Correct it.",
    )


def _numbers(figures: Figures, heading: str, empty: float | None) -> Floats:
    """Return a column's numbers, with `empty` for an empty cell or a missing column."""
    table = figures.table
    column = table.find(heading, heading)
    if column is None:
        return np.broadcast_to(np.array(empty, float), len(table))
    numbers = figures.numbers(column, may_be_empty=empty is not None)
    return numbers if empty is None else np.where(np.isnan(numbers), empty, numbers)


def _truths(figures: Figures, heading: str) -> Floats:
    return _words(figures, heading, _TRUTHS, "true, false")


def _recruited(figures: Figures) -> Floats:
    meanings = RECRUITED | dict.fromkeys((RECORDS, ""), UNKNOWN["recruited"])
    return _words(figures, "recruited", meanings, ", ".join([*RECRUITED, RECORDS]))


def _words(figures: Figures, heading: str, meanings: dict[str, float], allowed: str) -> Floats:
    """Return the meaning of each row's word. A missing column is an empty one."""
    table = figures.table
    column = table.find(heading, heading)
    if column is None:
        return np.broadcast_to(meanings[""], len(table))
    codes, labels = table.labels(column)
    values = np.array([meanings.get(name_key(label), -1) for label in labels])[codes]
    figures.refuse(values < 0, f"a value is not {allowed} or empty", "Correct it.", column)
    return values


def _unguarded(texts: Texts | Ints) -> Any:
    if texts.dtype != object:
        return texts
    return np.array([unguard(each) if isinstance(each, str) else each for each in texts], object)
