"""How a message names an option. Each front end spells it as its own users would type it."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import NamedTuple, ParamSpec, TypeAlias, TypeVar

P = ParamSpec("P")
R = TypeVar("R")
Spelling: TypeAlias = Callable[[str, list[str]], str]
"""Turns an option's keyword and its values, if any, into plain text."""

# These keywords take a list, for which the command repeats a flag in the singular.
_SINGULAR = {"brands": "brand", "covariates": "covariate", "columns": "column"}
_SINGULAR |= {"books_columns": "books_column", "books_settings": "books_setting"}
_PAIRS = ("columns", "status", "books_columns", "books_settings")


def option(name: str, *values: object) -> str:
    """Return the option with this keyword, and any values, as the front end in use spells it.

    Give each value as the command takes it, so a user's own text in double quotes. Call this as
    the message is made: at import or under a cache, the wrong spelling could be kept.
    """
    return _front_end.get().spelling(name, list(map(str, values)))


def command(typed: str, on_a_page: str) -> str:
    """Return a sentence's words that name a command, or others for a front end that has none."""
    return typed if _front_end.get().has_commands else on_a_page


def flag(name: str) -> str:
    """Return an option's flag in any front end, for a command line that is to be run."""
    return f"--{_SINGULAR.get(name, name).replace('_', '-')}"


def as_flag(name: str, values: list[str]) -> str:
    """Return an option as the command takes it: --model interval."""
    return " ".join(f"{flag(name)} {value}" for value in values) or flag(name)


def as_keyword(name: str, values: list[str]) -> str:
    """Return an option as Python takes it: `model="interval"`."""
    if not values:
        return f"`{name}`"
    if name in _PAIRS:
        pairs = (value.strip('"').partition("=") for value in values)
        given = ", ".join(f"{_literal(key)}: {_literal(value)}" for key, _, value in pairs)
        return f"`{name}={{{given}}}`"
    given = ", ".join(map(_literal, values))
    return f"`{name}=[{given}]`" if name in _SINGULAR or values[1:] else f"`{name}={given}`"


def _literal(value: str) -> str:
    if re.fullmatch(r'"[^"]*"|-?\d+(\.\d+)?', value):
        return value
    return repr(value) if '"' in value else f'"{value}"'


class _FrontEnd(NamedTuple):
    spelling: Spelling = as_keyword
    has_commands: bool = True


_PYTHON = _FrontEnd()
_front_end = ContextVar("front_end", default=_PYTHON)


@contextmanager
def spelled(way: Spelling, has_commands: bool = True) -> Iterator[None]:
    """Spell options this way, in this thread, until the block ends.

    Unless the front end `has_commands`, as a terminal does, `command` names none.
    """
    token = _front_end.set(_FrontEnd(way, has_commands))
    try:
        yield
    finally:
        _front_end.reset(token)


def with_spelling(task: Callable[P, R]) -> Callable[P, R]:
    """Return a task that spells options as its caller does, on whichever thread or Dask worker."""
    front_end = _front_end.get()

    @wraps(task)
    def run(*args: P.args, **keywords: P.kwargs) -> R:
        with spelled(*front_end):
            return task(*args, **keywords)

    return run
