"""What the money in a table is counted in: one currency, and its units, cents or thousands."""

import re
from collections import Counter
from collections.abc import Mapping

import numpy as np

from surveyclv.errors import InputError
from surveyclv.ingest.numbers import mixed_currencies, split_number
from surveyclv.ingest.suggest.scales import scale_in
from surveyclv.ingest.suggest.terms import terms_of
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import as_text, is_missing, quote
from surveyclv.options import option

_MOST_WORDS = 6
_FEW_CELLS = 20
_MOST_COLUMNS = 100
# "x 1000" and "'000" are multiples, but "per thousand" and "up to 1000" are not.
_DIVISOR = re.compile(r"(?:(?<![a-z])(?:per|pro|par|por)[ _]|/ ?)[^\W_]+", re.IGNORECASE)
_TIMES = re.compile(r"(?<![a-z])[x×]\W*1", re.IGNORECASE)
_NUMBER = re.compile(r"[1-9][\d.,]*")


def per_unit(table: Table, column: Column) -> float:
    """Return how many of a column's figures make one unit of the currency."""
    # A question may well ask for "dollars and cents".
    is_question = "?" in column.heading or len(column.heading.split()) > _MOST_WORDS
    if terms_of(column.heading).has("cents") and not is_question:
        return 100
    if unit := next(filter(_says_cents, table.columns[:_MOST_COLUMNS]), None):
        table.notes.append(f"By {quote(unit.heading)}, {quote(column.heading)} is in cents.")
        return 100
    heading = _DIVISOR.sub(" ", column.heading)
    heading = heading if _TIMES.search(heading) else _NUMBER.sub(" ", heading)
    if (scale := scale_in(heading, has_bare_k=False)) == 1 or _has_own_multiples(column):
        return 1
    table.notes.append(f"By its heading, {quote(column.heading)} is multiplied by {scale:,.0f}.")
    return 1 / scale


def _says_cents(column: Column) -> bool:
    """Return whether a column gives every row's unit of money as cents."""
    heading = terms_of(column.heading)
    if not heading.fits("unit|currency alone|amount|value") or column.cells.dtype.kind != "O":
        return False
    texts = [as_text(value) for value in column.distinct.values[:_FEW_CELLS]]
    said = [terms_of(text) for text in texts if not is_missing(text)]
    return bool(said) and all(each.fits("cents alone") for each in said)


def _has_own_multiples(column: Column) -> bool:
    """Return whether cells are written out, as "5k-10k" and "10,000-20,000" are."""
    texts = [as_text(value) for value in column.distinct.values[:_FEW_CELLS]]
    bands = [text for text in texts if split_number(text, money=True) is None]
    return any(scale_in(text, has_bare_k=True) > 1 or "000" in text for text in bands)


def tally_currencies(table: Table, column: Column | None) -> Counter[str]:
    """Return the rows in each currency."""
    if column is None:
        return Counter()
    found = table.labels(column)
    codes, labels = found.renamed("" if is_missing(x) else x.upper() for x in found.values)
    tally = zip(labels, np.bincount(codes).tolist(), strict=False)
    return Counter({label: rows for label, rows in tally if label})


def refuse_several_currencies(table: Table, column: Column) -> None:
    """Refuse a table whose column of currencies names more than one."""
    refuse_mixed_currencies(table.source, column.heading, tally_currencies(table, column))


def refuse_mixed_currencies(source: str, heading: str, currencies: Mapping[str, int]) -> None:
    if mixed_currencies(currencies):
        commonest = sorted(currencies, key=lambda code: (-currencies[code], code))
        named = ", ".join(f"{quote(code)} ({currencies[code]:,})" for code in commonest[:5])
        one = option("where", f'"{heading}={commonest[0]}"')
        raise InputError(
            f"{source}, column {quote(heading)}: the amounts are in more than one "
            f"currency: {named}. Convert them to one, or take one at a time, as with {one}."
        )
