"""Spans of time and shares, as users type them."""

import math
import re
from datetime import timedelta

from surveyclv.errors import InputError

WEEK = 7.0
MONTH = 30.4375
YEAR = 365.25
DAYS_IN = {"day": 1.0, "week": WEEK, "month": MONTH, "year": YEAR}
LONGEST_SPAN = 200 * YEAR

_SPAN = re.compile(r"(\d+(?:\.\d+)?)\s*([a-z]+)")
_UNIT_SPELLINGS = {
    spelling: days for unit, days in DAYS_IN.items() for spelling in (unit[0], unit, f"{unit}s")
}


def parse_span(span: str | timedelta, option: str) -> float:
    """Return the days in a span such as "90d", "26w" or "5 years". `option` names it in errors."""
    if isinstance(span, timedelta):
        span = f"{max(span / timedelta(1), 0):.9f}d"
    match = _SPAN.fullmatch(str(span).strip().lower())
    if not match or match[2] not in _UNIT_SPELLINGS:
        raise InputError(
            f'{option}: cannot read "{span}" as a span of time. '
            "Give a number and its unit, such as 90d, 26w, 12m or 5y."
        )
    days = float(match[1]) * _UNIT_SPELLINGS[match[2]]
    if not 0 < days <= LONGEST_SPAN:
        raise InputError(
            f"{option} must be longer than 0 and at most {describe_span(LONGEST_SPAN)}."
        )
    return days


def describe_span(days: float) -> str:
    """Return a span in the largest unit that it fills evenly, such as "12 months" or "5 years"."""
    for unit in ("year", "month", "week"):
        number = days / DAYS_IN[unit]
        if number >= (2 if unit == "year" else 1) and math.isclose(number, round(number)):
            break
    else:
        unit, number = "day", days
    return f"{number:g} {unit}{'' if math.isclose(number, 1) else 's'}"


def describe_roughly(days: float) -> str:
    """Return a span in the largest unit that is right to 5%."""
    rounded = (round(days / unit) * unit for unit in reversed(DAYS_IN.values()))
    return describe_span(next((r for r in rounded if abs(r - days) < 0.05 * days), round(days, 1)))


def type_span(days: float) -> str:
    """Return a span as it is typed in an option: "12m", "5y", "39w"."""
    number, unit = describe_span(days).split()
    return number + unit[0]


def parse_change(change: float | str, option: str) -> float:
    """Return a yearly rise or fall, given as -0.1 or "-10%". Past 100% it must have its % sign."""
    text = str(change).strip().replace("−", "-").removeprefix("+")
    if re.fullmatch(r"[1-9]\d\d(\.\d+)?\s*%", text):
        return float(text.removesuffix("%")) / 100
    size = parse_share(text.removeprefix("-"), option)
    if text.startswith("-") and size > 0.9:
        raise InputError(f"{option} cannot be a fall of more than 90% a year.")
    return -size if text.startswith("-") else size


def parse_share(share: float | str, option: str, may_be_whole: bool = False) -> float:
    """Return a share from 0 to 1, given as 0.1 or "10%". A bare 10 is refused as ambiguous.

    So is a bare 1, unless the share `may_be_whole`.
    """
    text = str(share).strip().replace(",", ".")
    is_percent = text.endswith("%")
    try:
        number = float(text.removesuffix("%")) / (100 if is_percent else 1)
    except ValueError:
        number = math.nan
    if not is_percent and 1 <= number <= 100 and not (may_be_whole and number == 1):
        raise InputError(
            f"{option} {text} is ambiguous. Write {text}% or {number / 100:g} for {text} percent."
        )
    if not 0 <= number <= 1:
        raise InputError(f'{option}: "{share}" is not a share from 0 to 1, such as 0.1 or 10%.')
    return number
