"""How each kind of number is shown, in text and in Excel alike."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

import numpy as np

from surveyclv.arrays import ONE_DAY, Ints
from surveyclv.data.cycle import months_later

_SECTION = re.compile(r"(^|;)(\[[^]]*])?")


@dataclass(frozen=True)
class Format:
    """An Excel number format, and the function that gives the same text in Python."""

    excel: str
    spell: Callable[[Any], str]
    digits: int | None = None
    """The significant digits that are shown, where a range supports no more."""
    prefix: str = ""
    """The currency, which the rest already include."""

    def shown(self, value: Any) -> str:
        """Return a value as text. Text that stands in place of a number is left as it is."""
        return value if isinstance(value, str) else self.spell(value)

    def round(self, number: Any) -> Any:
        """Return a number to `digits`, with halves away from zero as in Excel."""
        if not (
            self.digits and isinstance(number, int | float) and 1e-200 < abs(number) < math.inf
        ):
            return number
        places = self.digits - 1 - math.floor(math.log10(abs(number)))
        return round(number * (1 + 1e-13), places)

    def rounding(self, formula: str) -> str:
        """Return a formula that does as `round` does."""
        if not self.digits:
            return formula
        return f"IFERROR(ROUND({formula},{self.digits - 1}-INT(LOG10(ABS({formula})))),{formula})"


def rounded(kind: Format, digits: int = 2) -> Format:
    """Return a format that first rounds to so many significant digits."""
    to_digits = replace(kind, digits=digits)
    return replace(to_digits, spell=lambda number: kind.spell(to_digits.round(number)))


def priced(kind: Format, currency: str | None) -> Format:
    """Return a format with the currency in front. A code, such as CHF, is followed by a space."""
    if not currency:
        return kind
    prefix = currency + " " * currency[-1].isalpha()
    excel = _SECTION.sub(lambda start: f'{start[0]}"{prefix}"', kind.excel)
    return Format(excel, lambda number: prefix + kind.spell(number), kind.digits, prefix)


def spell_day(day: date) -> str:
    return f"{day.day} {day:%B %Y}"


def period_ends(
    months: Ints, today: date | None, unit: str, length: int = 1
) -> tuple[str, list[object]]:
    """Return a heading, and a label for each period that ends so many months from now."""
    if today is None:
        return unit, (months // length).tolist()
    return f"{unit} to", (months_later(np.datetime64(today) + ONE_DAY, months) - ONE_DAY).tolist()


def _count(number: float) -> str:
    return f"{number / 1e6:,.2f}m" if number >= 1e6 else f"{number:,.0f}"


def _in_units(number: float, size: float, unit: str) -> str:
    return f"{number / size:,.{int(number < 10 * size)}f}{unit}"


def _total(number: float) -> str:
    return _in_units(number, 1e6, "m") if number >= 1e6 else f"{number:,.0f}"


def _vast(number: float) -> str:
    return _in_units(number, 1e9, "bn") if number >= 1e9 else f"{number / 1e6:,.0f}m"


def _months(number: int) -> str:
    return {0: "At once", 1: "1 month"}.get(number, f"{number} months")


def _chance(share: float) -> str:
    return "over 99%" if share > 0.99 else "under 1%" if share < 0.01 else f"{share:.0%}"


def _amount(number: float) -> str:
    return _count(number) if number >= 1000 else f"{number:,.2f}"


def _change(places: int) -> Format:
    """Return the format of a signed percentage, which has no sign if it rounds to nothing."""
    zero, least = f"{0:.{places}%}", 0.005 / 10**places
    return Format(
        f"[>={least:g}]+{zero};[<=-{least:g}]-{zero};{zero}",
        lambda change: zero if abs(change) < least else f"{change:+.{places}%}",
    )


AMOUNT = Format('[>=1000000]#,##0.00,,"m";[>=1000]#,##0;#,##0.00', _amount)
EACH = Format("[>=10]#,##0;0.00", lambda money: f"{money:,.{2 * (money < 10)}f}")
"""Money for one customer. This and the next three suit rounded numbers."""
FEW = Format("[>=10]#,##0;[>=1]0.0;0.00", lambda n: f"{n:,.{int(n < 10) + int(n < 1)}f}")
TOTAL = Format('[>=10000000]#,##0,,"m";[>=1000000]0.0,,"m";#,##0', _total)
VAST = Format('[>=10000000000]#,##0,,,"bn";[>=1000000000]0.0,,,"bn";#,##0,,"m"', _vast)
MONTHS = Format('[=0]"At once";[=1]0" month";0" months"', _months)
CHANCE = Format('[>0.99]"over 99%";[<0.01]"under 1%";0%', _chance)
COUNT = Format('[>=1000000]#,##0.00,,"m";#,##0', _count)
WHOLE = Format("#,##0", "{:,.0f}".format)
TENTHS = Format("#,##0.0", "{:,.1f}".format)
HUNDREDTHS = Format("#,##0.00", "{:,.2f}".format)
PRECISE = Format("#,##0.0000", "{:,.4f}".format)
SHARE = Format("0%", "{:.0%}".format)
PERCENT = Format("0.0%", "{:.1%}".format)
CHANGE, FINE_CHANGE = _change(0), _change(1)
TIMES = Format('0.00"×"', "{:.2f}×".format)
DAY = Format("d mmm yyyy", spell_day)
PLAIN = Format("General", "{:g}".format)


def suiting(size: float) -> Format:
    """Return the format for a column or an axis whose numbers are about this large."""
    return WHOLE if size >= 200 else TENTHS if size >= 20 else HUNDREDTHS
