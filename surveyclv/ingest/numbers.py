"""Columns of numbers and money, with one decimal mark for each column."""

import math
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from surveyclv.arrays import Floats, Texts
from surveyclv.errors import InputError
from surveyclv.ingest.options import DECIMAL_MARKS
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import MISSING, as_text, quote

_CURRENCY = (
    r"(?:[A-Z]{0,3}[$¢-¥\u20a0-\u20c0฿円元]|[A-Z]{3}|(?i:kr|zł|kč|ft|fr|rs|rp|r|lei|eur|usd))"
)
_MONEY = re.compile(
    rf"(?P<sign>[-+(]?) ?(?P<before>{_CURRENCY}\.?)? ?(?P<inner>[-(]?) ?"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?(?:[eE][-+]?\d{1,3})?)(?:[.,]-|\.)? ?"
    rf"(?P<after>{_CURRENCY}\.?|(?i:euros?|dollars?|pounds?))? ?(?P<end>[-)]?)"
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


def parse_numbers(
    table: Table, column: Column, *, money: bool = False, strict: bool = True
) -> Floats:
    """Each row's number, or NaN for an empty cell. Other text is refused, or NaN if not `strict`.

    With `money`, cells may carry one currency, and brackets mean a negative amount.
    """
    if column.cells.dtype.kind in "iuf":
        numbers = column.cells.to_numpy(float, na_value=np.nan)
        is_unread = np.isinf(numbers) & table.kept
    else:
        codes, values = column.distinct.among(table.kept)
        found = numbers_of(table, column, values, money=money)
        unread = ~np.isfinite(found)
        unread[unread] = [as_text(value).strip().lower() not in MISSING for value in values[unread]]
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


def numbers_of(table: Table, column: Column, values: Texts, *, money: bool = False) -> Floats:
    """The number in each of a column's distinct values, or NaN where there is none."""
    if table.options.decimal != "comma":
        with suppress(ValueError, TypeError, OverflowError):
            plain = np.where(values == "", np.nan, values).astype(float)
            pointed = (value for value in values if isinstance(value, str) and "." in value)
            if not THOUSANDS_OR_DECIMALS.fullmatch(next(pointed, "")):
                return np.where(np.isinf(plain), np.nan, plain)

    numbers = np.full(len(values), np.nan)
    written = {}
    for i, value in enumerate(values):
        if not isinstance(value, str):
            with suppress(ValueError, TypeError, OverflowError):
                numbers[i] = float(value)
        elif match := _split(value, money):
            written[i] = match
    _refuse_mixed_currencies(table, column, list(written.values()))
    mark = _decimal_mark(table, column, [match["digits"] for match in written.values()], money)
    for i, match in written.items():
        if _WITH_MARK[mark].fullmatch(match["digits"]):
            numbers[i] = _value(match, mark)
    return numbers


def typed_number(text: str, *, may_be_fine: bool = False) -> float:
    """A number typed as an option, such as 52,000 or €6,50.

    In 1.250, the mark sets off thousands, unless the number `may_be_fine` enough for decimals.
    """
    match = _split(text, money=True)
    digits = match["digits"] if match else "none"
    marks = [mark for mark, form in _WITH_MARK.items() if form.fullmatch(digits)]
    if THOUSANDS_OR_DECIMALS.fullmatch(digits):
        if may_be_fine:
            whole = re.sub("[.,]", "", digits)
            decimals = digits.replace(",", ".")
            raise InputError(f"{text} is ambiguous. Write {whole} or {decimals}0.")
        marks = [mark for mark in marks if mark not in digits]
    if not (match and marks):
        raise InputError(f"Cannot read {quote(text)} as a number, such as 52000 or 6.50.")
    return _value(match, marks[0])


def _value(match: re.Match[str], mark: str) -> float:
    number = float(match["digits"].translate(_TO_PLAIN[mark]))
    is_negative = any(match[part] in ("-", "(") for part in ("sign", "inner", "end"))
    return math.nan if math.isinf(number) else -number if is_negative else number


def _split(text: str, money: bool) -> re.Match[str] | None:
    if len(text := text.strip()) > _LONGEST_NUMBER:
        return None
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("’", "'")
    match = _MONEY.fullmatch(text.removeprefix("'"))
    if match and (money or not (match["before"] or match["after"] or match["end"])):
        return match
    return None


def _refuse_mixed_currencies(table: Table, column: Column, cells: list[re.Match[str]]) -> None:
    units = {match["before"] or match["after"] for match in cells} - {None}
    # A symbol and a code, such as € and EUR, may be one currency. Two of either are not.
    symbols = {unit for unit in units if not unit.isalpha()}
    codes = {unit[:3].upper() for unit in units - symbols}
    if len(symbols) > 1 or len(codes) > 1:
        raise table.error(
            f"the amounts are in more than one currency ({', '.join(sorted(units)[:5])}). "
            "Convert them to one.",
            column,
        )


def _decimal_mark(table: Table, column: Column, digits: Sequence[str], money: bool) -> str:
    if table.options.decimal:
        return DECIMAL_MARKS[table.options.decimal]
    fits = {mark: sum(map(bool, map(form.fullmatch, digits))) for mark, form in _WITH_MARK.items()}
    if fits["."] != fits[","]:
        return max(fits, key=fits.__getitem__)
    doubtful = next(filter(THOUSANDS_OR_DECIMALS.fullmatch, digits), None)
    if doubtful is None:
        return "."
    # Money seldom has three decimals, and other figures seldom have thousands points.
    is_usual = ("," in doubtful) == money
    if is_usual and table.separator != ";" and ("." in doubtful or table.separator == ","):
        return "."
    raise table.error(
        f"numbers such as {doubtful} are ambiguous: the mark could set off decimals or thousands. "
        "Give the decimal mark with --decimal point or --decimal comma.",
        column,
    )
