"""Parsers of the reading options. Each takes a value, and the option as an error should name it."""

import codecs
import os
import re
from collections.abc import Callable, Collection, Iterable
from datetime import date, datetime
from typing import Any

from surveyclv.errors import InputError


def parse_date(value: object, option: str) -> date:
    """Return an option's date. Only year-first text is taken, since it cannot be misread."""
    try:
        day = datetime.fromisoformat(str(value).strip().replace("/", "-")).date()
    except ValueError:
        raise InputError(
            f'{option}: cannot read "{value}" as a date. Write it year first, as in 2024-03-31.'
        ) from None
    if not 1000 < day.year < 3000:
        raise InputError(f"{option} {day} is too far off. Check the year.")
    return day


def parse_closures(value: Any, option: str) -> tuple[str, ...] | None:
    """Return stretches of days as "2020-03-23..2020-06-14", in order and joined where they meet.

    Each is given so, or as a pair of dates.
    """
    is_list = isinstance(value, list | tuple)
    if is_list and any(isinstance(each, date) for each in value):
        value = [value]
    texts = (
        "..".join(map(str, each)) if isinstance(each, list | tuple) else str(each)
        for each in (value if is_list else [value])
    )
    joined: list[list[date]] = []
    for first, last in sorted(_stretch(x, option) for text in texts for x in text.split(",")):
        if joined and (first - joined[-1][1]).days <= 1:
            joined[-1][1] = max(joined[-1][1], last)
        else:
            joined.append([first, last])
    return tuple(f"{first}..{last}" for first, last in joined) or None


def _stretch(text: str, option: str) -> tuple[date, date]:
    if len(ends := text.split("..")) != 2 or not all(map(str.strip, ends)):
        raise InputError(
            f'{option} takes a first and a last day, as in 2020-03-23..2020-06-14, not "{text}". '
            "If the business is still shut, give the last day that you expect."
        )
    first, last = (parse_date(end, option) for end in ends)
    if last < first:
        raise InputError(f"{option} {text} ends before it starts.")
    return first, last


def one_of(choices: Collection[str], initials: bool = False) -> Callable[[object, str], str]:
    def parse(value: object, option: str) -> str:
        typed = str(value).strip().lower()
        for choice in choices:
            if typed.removesuffix("s") == choice.removesuffix("s") or (
                initials and typed == choice[0]
            ):
                return choice
        raise InputError(f'{option} must be one of {", ".join(choices)}, not "{value}".')

    return parse


def parse_kind(value: object, option: str) -> str:
    from surveyclv.data.audit import KIND_NAMES

    return one_of([*KIND_NAMES, "books"])(value, option)


def several(parse: Callable[[object, str], str]) -> Callable[[Any, str], tuple[str, ...] | None]:
    """Return a parser of a list, or of text with commas between its items."""

    def parse_each(value: Any, option: str) -> tuple[str, ...] | None:
        text = ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
        return tuple(parse(item.strip(), option) for item in text.split(",") if item) or None

    return parse_each


def parse_columns(value: Any, option: str) -> tuple[str, ...] | None:
    """Return the names of one or more columns. A heading may have commas, so none is split."""
    is_one = isinstance(value, str) or not isinstance(value, Iterable)
    return tuple(map(str, [value] if is_one else value)) or None


def parse_roles(value: Any, option: str) -> dict[str, str] | None:
    """Return the heading for each role, from a dict or from texts such as "quantity=Bottles"."""
    usage = f"{option} takes a role and a column: quantity=Bottles."
    roles: dict[str, str] = {}
    for typed, heading in _pairs(value, str.partition, usage):
        role = re.sub(r"[ -]", "_", typed.lower())
        if (first := roles.setdefault("T" if role == "t" else role, heading)) != heading:
            raise InputError(
                f'{option} names {role} twice. Give "{role}={first} + {heading}" to add them '
                f'up, or "{role}={first} & {heading}" to join their texts.'
            )
    return roles or None


def parse_fates(value: Any, option: str) -> dict[str, str] | None:
    """Return the fate of each status, from a dict or from texts such as "Void=cancelled"."""
    pairs = _pairs(value, str.rpartition, f"{option} takes a status and its fate: Void=cancelled.")
    return {label: fate.lower() for label, fate in pairs} or None


def _pairs(
    value: Any, split: Callable[[str, str], tuple[str, ...]], usage: str
) -> list[tuple[str, str]]:
    if isinstance(value, dict):
        pairs = [(key, "none" if each is None else each) for key, each in value.items()]
    else:
        pairs = [split(text, "=")[::2] for text in parse_columns(value, "") or ()]  # type: ignore[misc]
    found = [(str(key).strip(), str(each).strip()) for key, each in pairs]
    if not all(map(all, found)):
        raise InputError(usage)
    return found


def parse_encoding(value: object, option: str) -> str:
    try:
        return codecs.lookup(str(value)).name.removesuffix("-sig")
    except LookupError:
        raise InputError(f'{option}: "{value}" is not an encoding, such as cp1251.') from None


def parse_text(value: object, option: str) -> str:
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


def as_given(value: object, option: str) -> object:
    return value
