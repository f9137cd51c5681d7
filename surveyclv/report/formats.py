"""How each kind of number is shown, in text and in Excel alike."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import Any


@dataclass(frozen=True)
class Format:
    excel: str
    spell: Callable[[Any], str]


def spell_day(day: date) -> str:
    return f"{day.day} {day:%B %Y}"


def _count(number: float) -> str:
    return f"{number / 1e6:,.2f}m" if number >= 1e6 else f"{number:,.0f}"


def _vast(number: float) -> str:
    if number >= 1e12:
        return f"{number / 1e12:,.2f}tn"
    return f"{number / 1e9:.2f}bn" if number >= 1e9 else f"{number / 1e6:.2f}m"


def _amount(number: float) -> str:
    return _count(number) if number >= 1000 else f"{number:,.2f}"


AMOUNT = Format('[>=1000000]#,##0.00,,"m";[>=1000]#,##0;#,##0.00', _amount)
"""A headline figure of any size, without digits that mean nothing."""
VAST = Format('[>=1000000000000]#,##0.00,,,,"tn";[>=1000000000]0.00,,,"bn";0.00,,"m"', _vast)
COUNT = Format('[>=1000000]#,##0.00,,"m";#,##0', _count)
WHOLE = Format("#,##0", "{:,.0f}".format)
TENTHS = Format("#,##0.0", "{:,.1f}".format)
HUNDREDTHS = Format("#,##0.00", "{:,.2f}".format)
PRECISE = Format("#,##0.0000", "{:,.4f}".format)
SHARE = Format("0%", "{:.0%}".format)
PERCENT = Format("0.0%", "{:.1%}".format)
CHANGE = Format("+0%;-0%;0%", lambda change: f"{change:+.0%}" if round(change, 2) else "0%")
FINE_CHANGE = Format("+0.0%;-0.0%;0.0%", "{:+.1%}".format)
TIMES = Format('0.00"×"', "{:.2f}×".format)
DAY = Format("d mmm yyyy", spell_day)
PLAIN = Format("General", "{:g}".format)


def suiting(size: float) -> Format:
    """The decimals for a column or an axis whose numbers are about this large."""
    return WHOLE if size >= 200 else TENTHS if size >= 20 else HUNDREDTHS
