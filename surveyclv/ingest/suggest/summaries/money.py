"""What a summary's money is: a mean or a total, and in which unit and currency."""

from typing import Any

import numpy as np

from surveyclv.ingest.currency import per_unit
from surveyclv.ingest.mapping.questions import Choice, Question
from surveyclv.ingest.options import SpendIs
from surveyclv.ingest.suggest.log.money import find_currency
from surveyclv.ingest.suggest.sample import sample_of
from surveyclv.ingest.suggest.stakes import Size
from surveyclv.ingest.suggest.summaries.search import Search
from surveyclv.ingest.suggest.terms import terms_of
from surveyclv.ingest.table import Column
from surveyclv.ingest.text import quote
from surveyclv.ingest.totals import are_totals
from surveyclv.options import option

_MONEY = (
    "amount|value|revenue|sales|spend|currency_code !balance !profit !tax !discount !refund !first"
)
_MEANINGS = {"mean": "mean purchase", "total": "total", "repeats": "total of repeat purchases"}


def money_entries(search: Search, is_rfm: bool) -> dict[str, Any]:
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


def _meaning(search: Search, column: Column, is_rfm: bool) -> SpendIs:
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
