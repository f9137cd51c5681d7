"""What a list of subscriptions says of who is billed, how often and how much."""

import re
from collections.abc import Callable

import numpy as np

from surveyclv.data.cycle import PERIOD_MONTHS
from surveyclv.ingest.currency import per_unit
from surveyclv.ingest.dates import read_date
from surveyclv.ingest.mapping.questions import Question
from surveyclv.ingest.options import NO_COLUMN, PeriodName
from surveyclv.ingest.privacy import personal_keys
from surveyclv.ingest.suggest.choices import column_choice
from surveyclv.ingest.suggest.cycles import period_of, period_question, periods_named
from surveyclv.ingest.suggest.periodic.times import few_cells, first_cells
from surveyclv.ingest.suggest.summaries.search import ColumnSearch
from surveyclv.ingest.suggest.terms import mentions, terms_of
from surveyclv.ingest.table import Column
from surveyclv.ingest.text import as_text, name_key, quote
from surveyclv.options import option

_NOT_A_PAYMENT = ("total", "lifetime", "date", "type", "trait", "id", "quantity")
# Stripe gives amounts in hundredths, except in these.
_ZERO_DECIMAL = "BIF CLP DJF GNF JPY KMF KRW MGA PYG RWF VND VUV XAF XOF XPF"


def _has_figures(column: Column) -> bool:
    return any(char.isdigit() for cell in first_cells(column, 50) for char in as_text(cell))


def _is_customer(column: Column) -> bool:
    heading = terms_of(column.heading)
    is_key = heading.fits("customer|holder id !type") or heading.fits("customer|holder alone")
    return is_key and 2 * len(list(first_cells(column, 200))) > min(len(column.cells), 200)


_SUITS: dict[str, Callable[[Column], object]] = {
    "interval": lambda c: (
        mentions(c.heading, "interval") and periods_named(map(as_text, few_cells(c)))
    ),
    "interval_count": lambda c: (
        re.search("(intervalcount|intervallength|billingperiod)$", name_key(c.heading))
        and c.cells.dtype.kind in "iuf"
    ),
    "trial_end": lambda c: (
        re.search("trial(end|until)", name_key(c.heading)) and any(map(read_date, first_cells(c)))
    ),
    "spend": lambda c: (
        terms_of(c.heading).has("amount", "price", "fee", "spend", "payment")
        and not terms_of(c.heading).has(*_NOT_A_PAYMENT)
        and _has_figures(c)
    ),
    "quantity": lambda c: (
        re.search("(quantity|qty|seats|licen[cs]es)$", name_key(c.heading))
        and c.cells.dtype.kind in "iuf"
    ),
    "currency": lambda c: terms_of(c.heading).has("currency"),
}


def find_billing(search: ColumnSearch) -> None:
    """Take the columns that say who is billed and how, and ask about a quantity in doubt."""
    table, found = search.table, search.found
    # A subscription's own ID changes with the plan.
    is_found = "customer" in found and _is_customer(found["customer"])
    if not (is_found or table.options.column_for("id")):
        free = (c for c in table.questions if c not in found.values())
        search.take("customer", next(filter(_is_customer, free), None))
    for role, suits in _SUITS.items():
        search.take_first(role, suits)
    if "spend" not in found:
        search.take_first("spend", lambda c: mentions(c.heading, "recurring") and _has_figures(c))
    search.note_what_is_lacking("spend")
    if "quantity" not in found or table.options.column_for("quantity"):
        return
    spend = found.get("spend")
    if (
        not spend
        or mentions(spend.heading, "recurring")
        or not (search.numbers("quantity") > 1).any()
    ):
        del found["quantity"]
    elif not (terms_of(spend.heading).has("unit") or _is_stripes(search)):
        choices = (
            column_choice("quantity", table.name_of(found["quantity"]), "multiply by it"),
            column_choice("quantity", NO_COLUMN, "it is the whole payment"),
        )
        text = f"Is {quote(spend.heading)} for each of {quote(found['quantity'].heading)}?"
        search.questions.append(Question(("columns", "quantity"), text, choices))


def ids_policy(search: ColumnSearch) -> str:
    column = search.found.get("customer")
    keys = np.array([as_text(cell) for cell in first_cells(column)] if column else [], object)
    return "personal" if column and personal_keys(column, keys, keys).all() else "codes"


def billing_period(search: ColumnSearch) -> PeriodName | None:
    """Return the period that the user or the list gives, or else ask for it."""
    found, given = search.found, search.table.options.period
    if "interval" in found:
        period = _stated_interval(search) or given
    else:
        spend = [found["spend"].heading] if "spend" in found else []
        priced = (heading for heading in spend if not mentions(heading, "recurring"))
        period = given or next(iter(periods_named(priced)), None)
    if not period:
        search.questions.append(period_question("How often do these subscribers pay?"))
    return period


def _stated_interval(search: ColumnSearch) -> PeriodName | None:
    """Return the one period in the column of intervals. Several, or another than given, stop."""
    table, found, given = search.table, search.found, search.table.options.period
    names = periods_named(map(as_text, few_cells(found["interval"])))
    counts = np.unique(np.nan_to_num(search.numbers("interval_count"), nan=1))
    months = sorted({round(PERIOD_MONTHS[name] * count) for name in names for count in counts})
    column = found["interval_count" if len(counts) > 1 else "interval"]
    is_known = len(months) == 1 and months[0] in PERIOD_MONTHS.values()
    if months and not (is_known and given in (None, period_of(months[0]))):
        paid = f"by the {' and the '.join(names)}"
        if (counts != 1).any():
            paid = f"every {' or '.join(map(str, months))} months"
        where = option("where", f'"{column.heading}=VALUE"')
        raise table.error(
            f"these are paid {paid}. Value each monthly, quarterly or yearly kind with its own "
            f"{option('period')}, and {where}.",
            column,
        )
    return period_of(months[0]) if months else None


def scale_of(search: ColumnSearch, period: PeriodName | None) -> float | None:
    """Return what turns the column of money into one payment, unless that is 1."""
    if not (spend := search.found.get("spend")):
        return None
    scale = 1.0
    if mentions(spend.heading, "recurring"):
        is_yearly = re.search(r"(?i)(?<![a-z])arr(?![a-z])|annual", spend.heading)
        scale = PERIOD_MONTHS.get(period or "", 1) / (12 if is_yearly else 1)
    if _is_in_cents(search):
        scale /= 100
    if scale != 1:
        search.table.notes.append(f"A payment is {quote(spend.heading)} times {scale:g}.")
    scale /= per_unit(search.table, spend)
    return scale if scale != 1 else None


def _is_stripes(search: ColumnSearch) -> bool:
    """Return whether the list is from Stripe's API, which names a field after its object."""
    return bool(re.search(r"\b(plan\.amount|price\.unit_amount)$", search.found["spend"].heading))


def _is_in_cents(search: ColumnSearch) -> bool:
    currency = search.found.get("currency")
    codes = {as_text(cell).upper() for cell in few_cells(currency)} if currency else set()
    return _is_stripes(search) and codes.isdisjoint(_ZERO_DECIMAL.split())
