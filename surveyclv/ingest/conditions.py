"""The conditions of `--where`, as they are typed. They are parsed, and never run as code."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from surveyclv.errors import InputError

_LONGEST = 2000
_QUOTED = r"\"[^\"]*\"|'[^']*'"
_SIGN = r"<=|>=|!=|<>|==|=|<|>"
_COLUMN = rf"{_QUOTED}|[^<>=]+?"
_CONDITION = re.compile(
    rf"(?P<column>{_COLUMN})\s*(?P<sign>{_SIGN})\s*(?P<value>{_QUOTED}|.*?)"
    rf"(?:\s+(?P<link>and|or|&&?|\|\|?)\s+(?P<rest>(?:{_COLUMN})\s*(?:{_SIGN}).*))?",
    re.IGNORECASE | re.DOTALL,
)
_SAME_SIGNS = {"==": "=", "<>": "!="}


class Condition(NamedTuple):
    column: str
    sign: str
    value: str

    def __str__(self) -> str:
        """Return the condition as `parse_conditions` reads it back."""
        return _quoted_if_needed(self.column) + self.sign + _quoted_if_needed(self.value)


def parse_conditions(given: str | Iterable[object], option: str) -> tuple[Condition, ...] | None:
    """Return the conditions in a text or a list of texts, all of which a row must meet."""
    texts = [given] if isinstance(given, str) or not isinstance(given, Iterable) else given
    return tuple(each for text in texts for each in _parse(str(text), option)) or None


def _parse(text: str, option: str) -> list[Condition]:
    if len(text) > _LONGEST:
        raise InputError(f"{option} is longer than {_LONGEST:,} characters.")
    match = _CONDITION.fullmatch(" ".join(text.split()))
    if match is None:
        raise InputError(
            f'{option}: cannot read "{text}" as a condition. Give a column, one of '
            '= != < <= > >= and a value, all in quotes, as in "Source=Email" or "Age>=18".'
        )
    if (match["link"] or "and").lower() not in ("and", "&", "&&"):
        raise InputError(
            f'{option} has no "or": a row must meet every condition. '
            "Leave out the other values with != instead."
        )
    sign = _SAME_SIGNS.get(match["sign"], match["sign"])
    first = Condition(_unquoted(match["column"]), sign, _unquoted(match["value"]))
    return [first, *(_parse(match["rest"], option) if match["rest"] else [])]


def _unquoted(text: str) -> str:
    return text[1:-1] if re.fullmatch(_QUOTED, text) else text


def _quoted_if_needed(text: str) -> str:
    if not re.search(r"[<>=&|]|!$|^[\"']|\b(?:and|or)\b", text, re.IGNORECASE):
        return text
    return f"'{text}'" if '"' in text else f'"{text}"'
