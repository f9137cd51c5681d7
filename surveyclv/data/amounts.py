"""Amounts that users type as options."""

import numbers

from surveyclv.errors import InputError


def positive(number: float | None, option: str) -> float | None:
    if number is not None and not (isinstance(number, numbers.Real) and 0 < number < 1e18):
        raise InputError(f"{option} must be a number above 0 and below 1e18, not {number}.")
    return None if number is None else float(number)
