"""Columns of numbers and money, with one decimal mark for each column."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from surveyclv.arrays import Floats, Texts
from surveyclv.errors import InputError
from surveyclv.ingest.mapping.questions import Choice, Question
from surveyclv.ingest.options import DECIMAL_MARKS, DecimalMark
from surveyclv.ingest.signs import may_be_one_currency
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import is_missing, quote
from surveyclv.options import option

_CURRENCY = (
    r"(?:[A-Z]{0,3}[$¢-¥\u20a0-\u20c0฿円元]|[A-Z]{3}|(?i:kr|zł|kč|ft|fr|rs|rp|r|lei|eur|usd))"
)
_MONEY = re.compile(
    rf"(?P<sign>[-+(]?) ?(?P<before>{_CURRENCY}\.?)? ?(?P<inner>[-(]?) ?"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?(?:[eE][-+]?\d{1,3})?)(?:[.,]-|\.)? ?"
    rf"(?P<after>{_CURRENCY}\.?|(?i:euros?|dollars?|pounds?))? ?(?P<end>[-)]|(?i:[cd]r))?"
)
_WITH_MARK = {
    mark: re.compile(
        rf"(?:\d*|[1-9]\d{{0,2}}(?:[{group}' ]\d{{2,3}})*[{group}' ]\d{{3}})"
        rf"(?:[{mark}]\d+)?(?:[eE][-+]?\d+)?"
    )
    for mark, group in (".,", ",.")
}
_TO_PLAIN = {mark: str.maketrans(dict.fromkeys(".,' ") | {mark: "."}) for mark in ".,"}
THOUSANDS_OR_DECIMALS = re.compile(r"\s*-?[1-9]\d{0,2}[.,]\d{3}\s*")
_LONGEST_NUMBER = 60
_CELLS_JUDGED = 1_000


class WrittenNumber(NamedTuple):
    """A number as text, whose value may depend on which mark sets off its decimals."""

    digits: str
    is_negative: bool
    currency: str

    def fits(self, mark: str) -> bool:
        return bool(_WITH_MARK[mark].fullmatch(self.digits))

    def value(self, mark: str) -> float:
        """Return the number with this decimal mark, or NaN if it cannot be read so."""
        number = float(self.digits.translate(_TO_PLAIN[mark])) if self.fits(mark) else math.nan
        return math.nan if math.isinf(number) else -number if self.is_negative else number


def parse_numbers(
    table: Table, column: Column, *, money: bool = False, strict: bool = True
) -> Floats:
    """Return each row's number, or NaN if empty. Other text is refused, or NaN if not `strict`.

    With `money`, cells may carry one currency, and brackets mean a negative amount.
    """
    if column.cells.dtype.kind in "iuf":
        numbers = column.cells.to_numpy(float, na_value=np.nan)
        is_unread = np.isinf(numbers) & table.kept
    else:
        codes, values = column.distinct.among(table.kept)
        found = numbers_of(table, column, values, money=money)
        unread = ~np.isfinite(found)
        unread[unread] = [not is_missing(value) for value in values[unread]]
        numbers, is_unread = found[codes], unread[codes]
    if not is_unread.any():
        return numbers
    if strict:
        raise table.error(
            f"cannot read {quote(column.cells.iloc[int(is_unread.argmax())])} as a number",
            column,
            is_unread,
            "Correct it, or clear the cell.",
        )
    return np.where(is_unread, np.nan, numbers)


def numbers_in(table: Table, column: Column) -> Floats:
    """Return a column's numbers, with NaN for every cell that is not plainly one."""
    try:
        return parse_numbers(table, column, money=True, strict=False)
    except InputError:  # The role's own reader says why, should the column be chosen.
        return np.full(len(table), np.nan)


def numbers_of(table: Table, column: Column, values: Texts, *, money: bool = False) -> Floats:
    """Return the number in each of a column's distinct values, or NaN where there is none."""
    if table.options.decimal != "comma":
        with suppress(ValueError, TypeError, OverflowError):
            plain = np.where(values == "", np.nan, values).astype(float)
            pointed = (value for value in values if isinstance(value, str) and "." in value)
            if not THOUSANDS_OR_DECIMALS.fullmatch(first := next(pointed, "")):
                table.marks.update(["."] * bool(first))
                return np.where(np.isinf(plain), np.nan, plain)

    numbers = np.full(len(values), np.nan)
    written = {}
    for i, value in enumerate(values):
        if not isinstance(value, str):
            with suppress(ValueError, TypeError, OverflowError):
                numbers[i] = float(value)
        elif number := split_number(value, money):
            written[i] = number
    if mixed := mixed_currencies(number.currency for number in written.values()):
        raise table.error(
            f"the amounts are in more than one currency ({mixed}). Convert them to one.", column
        )
    mark = _decimal_mark(table, column, list(written.values()), money)
    numbers[list(written)] = [number.value(mark) for number in written.values()]
    return numbers


def typed_number(text: str, *, may_be_fine: bool = False) -> float:
    """Return a number typed as an option, such as 52,000 or €6,50.

    In 1.250, the mark sets off thousands, unless the number `may_be_fine` enough for decimals.
    """
    number = split_number(text, money=True) or WrittenNumber("none", False, "")
    digits, marks = number.digits, list(filter(number.fits, ".,"))
    if THOUSANDS_OR_DECIMALS.fullmatch(digits):
        if may_be_fine:
            whole = re.sub("[.,]", "", digits)
            decimals = digits.replace(",", ".")
            raise InputError(f"{text} is ambiguous. Write {whole} or {decimals}0.")
        marks = [mark for mark in marks if mark not in digits]
    if not marks:
        raise InputError(f"Cannot read {quote(text)} as a number, such as 52000 or 6.50.")
    return number.value(marks[0])


def split_number(text: str, money: bool) -> WrittenNumber | None:
    """Return the parts of a number, or None. Only `money` may have a currency or brackets."""
    if len(text := text.strip()) > _LONGEST_NUMBER:
        return None
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("’", "'")
    if not (match := _MONEY.fullmatch(text.removeprefix("'"))):
        return None
    currency = match["before"] or match["after"] or ""
    if not money and (currency or match["end"]):
        return None
    # In a customer's account, a sale is a debit.
    marks = (match[part] or "" for part in ("sign", "inner", "end"))
    is_negative = any(mark.lower() in ("-", "(", "cr") for mark in marks)
    return WrittenNumber(match["digits"], is_negative, currency)


def mixed_currencies(currencies: Iterable[str]) -> str:
    """Return a list of the currencies for a message, or "" if they may all be one."""
    units = set(currencies) - {""}
    # Within one file, $ and A$ are written differently because they differ.
    symbols = {unit for unit in units if not unit.isalpha()}
    is_mixed = len(symbols) > 1 or not may_be_one_currency(units)
    return ", ".join(sorted(units)[:5]) if is_mixed else ""


def evident_mark(numbers: Sequence[WrittenNumber]) -> str | None:
    """Return the decimal mark that more of the numbers fit, or None if it could be either."""
    fits = {mark: sum(number.fits(mark) for number in numbers) for mark in ".,"}
    return None if fits["."] == fits[","] else max(fits, key=fits.__getitem__)


def evident_decimal(column: Column) -> DecimalMark | None:
    """Return the name of the decimal mark that a column's money shows, if it shows one."""
    texts = (value for value in column.distinct.values[:_CELLS_JUDGED] if isinstance(value, str))
    mark = evident_mark([number for text in texts if (number := split_number(text, money=True))])
    return next((name for name, each in DECIMAL_MARKS.items() if each == mark), None)


def _decimal_mark(
    table: Table, column: Column, numbers: Sequence[WrittenNumber], money: bool
) -> str:
    if table.options.decimal:
        return DECIMAL_MARKS[table.options.decimal]
    if mark := evident_mark(numbers):
        table.marks.add(mark)
        return mark
    doubtful = next(filter(THOUSANDS_OR_DECIMALS.fullmatch, (n.digits for n in numbers)), None)
    if doubtful is None:
        return "."
    # Money seldom has three decimals, and other figures seldom have thousands points.
    is_usual = ("," in doubtful) == money
    if is_usual and table.separator != ";" and ("." in doubtful or table.separator == ","):
        table.marks.add(".")
        return "."
    choices = tuple(
        Choice(name, "decimal", name, f"{WrittenNumber(doubtful, False, '').value(mark):g}")
        for name, mark in DECIMAL_MARKS.items()
    )
    text = f"numbers such as {doubtful} are ambiguous. Give the {option('decimal')} mark."
    raise table.ask(Question(("decimal",), text, choices), column)
