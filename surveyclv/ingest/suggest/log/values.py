"""What a log's columns must hold, for each kind of role. They are judged on a sample of rows."""

import re
from functools import cache

import numpy as np

from surveyclv.ingest.answers.vocabulary import fold
from surveyclv.ingest.dates import CLOCK, read_date
from surveyclv.ingest.mapping.log import Fate
from surveyclv.ingest.numbers import numbers_in, split_number
from surveyclv.ingest.suggest.log.fates import (
    are_modes,
    fate_of,
    is_flag,
    is_tick,
    ledger_fates,
    names_a_test_account,
    says_completed,
    yes_or_no,
)
from surveyclv.ingest.suggest.roles.role import Reading
from surveyclv.ingest.suggest.sample import key_codes
from surveyclv.ingest.suggest.terms import listed, terms_of
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import as_text, is_missing

MOST_STATUSES = 60
MOST_KINDS = 12
MOST_TESTS = 0.25
"""The share above which "Test user" is likelier to be an arm of an experiment."""
_CELLS_TRIED = 40
_LONGEST_TERM, _LONGEST_LABEL = 20, 60
_NEARLY_ALL = 0.8
_PLAINLY_A_STATUS = ("paid", "delivered", "done", "cancelled", "transaction", "payment", "no_sale")
_DECIMALS = re.compile(r"\d[.,]\d{1,2}(?!\d)")


def some_texts(column: Column) -> list[str]:
    """Return a few of a column's distinct texts, from all through it."""
    distinct = column.distinct.values
    spread = distinct[:: max(len(distinct) // _CELLS_TRIED, 1)]
    return [as_text(value).strip() for value in spread if not is_missing(value)]


def _verdict(is_akin: object, objection: str = "") -> Reading[None]:
    return Reading(None, objection, bool(is_akin))


def _share(verdicts: list[bool]) -> float:
    return sum(verdicts) / max(len(verdicts), 1)


def filled(table: Table, column: Column) -> Reading[None]:
    return _verdict(some_texts(column))


def customers(table: Table, column: Column) -> Reading[None]:
    """Accept keys, but not a few categories, dates or sums of money."""
    texts = some_texts(column)
    if terms_of(column.heading).has("id"):
        return _verdict(texts)
    is_category = len(texts) <= 3 and table.kept.sum() >= 50
    is_figure = _share([_is_money(text) for text in texts]) > 0.3
    return _verdict(texts and not (is_category or is_figure or is_flag(texts) or _are_days(texts)))


def contacts(table: Table, column: Column) -> Reading[None]:
    """Accept e-mail addresses, phone numbers or names, whichever the heading says."""
    texts, heading = some_texts(column), terms_of(column.heading)
    if heading.has("email"):
        return _verdict(any("@" in text for text in texts))
    has_digits = _share([any(map(str.isdigit, text)) for text in texts]) > 0.5
    return _verdict(customers(table, column).is_akin and has_digits == heading.has("phone"))


def order_numbers(table: Table, column: Column) -> Reading[None]:
    texts = some_texts(column)
    has_digits = _share([any(map(str.isdigit, text)) for text in texts]) > 0.5
    is_figure = any(map(_is_money, texts))
    return _verdict(texts and not is_figure and (has_digits or terms_of(column.heading).has("id")))


def dates(table: Table, column: Column) -> Reading[None]:
    """Accept dates. A spreadsheet's serial days count only under a heading for dates."""
    texts = some_texts(column)
    if terms_of(column.heading).fits("date|time|created|signup|first !id"):
        return _verdict(_share([read_date(text) is not None for text in texts]) >= 0.5)
    return _verdict(_are_days(texts))


def _are_days(texts: list[str]) -> bool:
    days = [None if re.fullmatch(r"\d{5}([.,]\d+)?", text) else read_date(text) for text in texts]
    # Serial numbers that pass for Unix time all fall on one day, and phone numbers on any.
    if all(text.isdecimal() for text in texts):
        years = {getattr(day, "year", 0) for day in days}
        return len(set(days)) > 1 and max(years) - min(years) < 20
    return _share([day is not None for day in days]) >= _NEARLY_ALL


def stamps(table: Table, column: Column) -> Reading[None]:
    """Accept the dates of something rare, of which a sample may hold none."""
    return _verdict(not some_texts(column) or dates(table, column).is_akin)


def exceptions(table: Table, column: Column) -> Reading[None]:
    """Accept words on a minority of the rows."""
    texts = some_texts(column)
    are_words = all(any(map(str.isalpha, t)) and yes_or_no(t) is None for t in texts)
    return _verdict(texts and are_words and np.mean(key_codes(column) >= 0) < 0.5)


def clocks(table: Table, column: Column) -> Reading[None]:
    return _verdict(_share([bool(CLOCK.match(text)) for text in some_texts(column)]) > _NEARLY_ALL)


def _is_money(text: str) -> bool:
    """Return whether a text is a number with cents or a currency's sign."""
    number = split_number(text, money=True)
    if number is None or "e" in number.digits.lower():
        return False
    has_sign = bool(number.currency) and not number.currency.isalpha()
    return has_sign or bool(_DECIMALS.search(number.digits) and not text.endswith(".0"))


def figures(table: Table, column: Column) -> Reading[None]:
    texts = some_texts(column)
    are_numbers = [split_number(text.removesuffix("%"), money=True) is not None for text in texts]
    return _verdict(_share(are_numbers) >= 0.5)


def money(table: Table, column: Column) -> Reading[None]:
    """Accept figures that are not all zero."""
    is_any_above_zero = re.search("[1-9]", "".join(some_texts(column)))
    return _verdict(is_any_above_zero and figures(table, column).is_akin)


def rates(table: Table, column: Column) -> Reading[None]:
    """Accept figures that are mostly too large for shares or marks out of ten."""
    numbers = numbers_in(table, column)
    return _verdict(2 * np.count_nonzero(numbers > 10) > np.count_nonzero(numbers > 0))


def looks_like_money(column: Column) -> bool:
    """Return whether a column's values alone say that they are money."""
    return _share([_is_money(text) for text in some_texts(column)]) > 0.1


def holds_counts(sample: Table, column: Column, mostly_up_to: int = 12) -> bool:
    """Return whether figures are 1, 2, 3 and so on, under a heading that could mean a number."""
    if terms_of(column.heading).has("currency_code", "price", "revenue", "spend", "paid"):
        return False
    numbers = np.abs(numbers_in(sample, column))
    numbers = numbers[numbers > 0]
    if not len(numbers) or (numbers % 1).any() or looks_like_money(column):
        return False
    return bool(numbers.min() <= 2 and np.quantile(numbers, 0.8) <= mostly_up_to)


def refunds(table: Table, column: Column) -> Reading[None]:
    """Accept sums of money, or none at all. Ones and noughts are a status."""
    texts = some_texts(column)
    is_nil = set(texts) <= {"0", "0.0"}
    return _verdict(is_nil or (not is_flag(texts) and figures(table, column).is_akin))


def currencies(table: Table, column: Column) -> Reading[None]:
    """Accept codes and signs of currencies, or any words under a heading for them."""
    texts = some_texts(column)
    if terms_of(column.heading).has("currency"):
        return _verdict(texts and not figures(table, column).is_akin)
    return _verdict(texts and all(map(_is_currency, texts)))


def _is_currency(text: str) -> bool:
    is_sign = len(text) <= 3 and terms_of(text[-1]).has("currency_code")
    return is_sign or text.lower() in listed("currency_code") | listed("doubtful_code")


def labels(table: Table, column: Column) -> Reading[None]:
    """Accept a few short texts that come again, as free text does not."""
    texts, distinct = some_texts(column), len(column.distinct.values)
    are_few = distinct <= min(MOST_STATUSES, max(MOST_KINDS, column.is_filled.sum() / 3))
    return _verdict(texts and are_few and max(map(len, texts)) <= _LONGEST_LABEL)


def foreign_statuses(table: Table, column: Column) -> Reading[None]:
    """Accept a handful of words, of which most rows have one."""
    texts, rows = some_texts(column), np.bincount(column.distinct.codes)
    are_words = all(len(text) > 3 and not any(map(str.isdigit, text)) for text in texts)
    is_usual = rows.max() > 0.6 * rows.sum() and 1 < len(rows) <= MOST_KINDS / 2
    return _verdict(are_words and is_usual and labels(table, column).is_akin)


def modes(table: Table, column: Column) -> Reading[None]:
    texts = some_texts(column)
    if len(texts) <= MOST_KINDS and any(map(names_a_test_account, texts)):
        codes, distinct = column.distinct
        is_test = np.array([names_a_test_account(as_text(value)) for value in distinct])
        return _verdict(is_test[codes].mean() < MOST_TESTS and are_modes(texts, column.heading))
    return _verdict(len(texts) == 2 and are_modes(texts, column.heading))


def outcomes(table: Table, column: Column) -> Reading[None]:
    """Accept a few labels, of which most rows have one such as "Paid" or "Attended"."""
    if not labels(table, column).is_akin:
        return _verdict(False)
    codes, distinct = column.distinct
    rows = np.bincount(codes)
    is_usual = len(codes) > rows.max() > len(codes) / 2
    return _verdict(is_usual and says_completed(as_text(distinct[rows.argmax()])))


def sides(table: Table, column: Column) -> Reading[None]:
    return _verdict(len(some_texts(column)) == 2)


def says_refund(text: str) -> bool:
    """Return whether a remark is such as "Refund" or "Refund for order 1042", and no more."""
    if not fold(text[:_LONGEST_TERM]).startswith(_refund_terms()):
        return False
    return terms_of(text).fits("bare !also_a_ticket") and fate_of(text, "") is Fate.REFUND


@cache
def _refund_terms() -> tuple[str, ...]:
    return tuple(listed("refund"))


def remarks(table: Table, column: Column) -> Reading[None]:
    """Accept text in which some rows are called refunds."""
    texts = column.distinct.values if column.cells.dtype.kind == "O" else ()
    return _verdict(any(says_refund(as_text(text)) for text in texts))


def ledger_entries(table: Table, column: Column) -> Reading[None]:
    """Accept text in which some rows are called invoices, and others their payments."""
    # Rows are tried, since each invoice may have its own text and all payments the same.
    rows = np.linspace(0, len(table) - 1, _CELLS_TRIED, dtype=int)
    texts = some_texts(column.at(rows)) if column.cells.dtype.kind == "O" else []
    return _verdict(Fate.NO_SALE in ledger_fates(column.heading, texts).values())


def statuses(table: Table, column: Column) -> Reading[None]:
    """Accept a few labels that nearly all say what became of an order, under any heading."""
    texts, heading = some_texts(column), terms_of(column.heading)
    if not texts or len(column.distinct.values) > MOST_STATUSES:
        return _verdict(False)
    is_headed = heading.fits("status bare|order|payment|shipping !place")
    if is_headed and labels(table, column).is_akin:
        return _verdict(True)
    if is_flag(texts) or is_tick(texts):
        return _verdict(fate_of("yes", column.heading) is not fate_of("no", column.heading))
    codes, distinct = column.distinct
    rows = np.bincount(codes) * [not is_missing(value) for value in distinct]
    fates = [fate_of(as_text(value), "") for value in distinct]
    is_known = [fate is not Fate.UNKNOWN for fate in fates]
    # "New" and "Return" could as well be kinds of customer.
    is_plain = any(terms_of(text).has(*_PLAINLY_A_STATUS) for text in texts)
    return _verdict(is_plain and rows[is_known].sum() >= _NEARLY_ALL * rows.sum())
