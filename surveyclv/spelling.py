"""Rewrites the flags in messages that do not yet name their options with `options.option`."""

import re

from surveyclv.options import as_flag, spelling

_PLURALS = {"covariate": "covariates"}
# Options whose values are words. After any other, a bare word is the rest of the sentence.
_CHOICES = r"(?:model|prior|kind|recruited|unit|accept|amount-per|decimal|date-order|seasons)"
_PROSE = r"(?:and|can|cannot|for|is|must|needs|or|out|that|to|was|with|would)\b"
_OPTION = re.compile(
    # Commands and users' own text stay as they are.
    rf"""`[^`]*`|"[^"]*"|“[^”]*”|(?<![^\s(])--(?:
        (?P<choice>{_CHOICES})\ (?!{_PROSE})(?P<word>[a-z][a-z-]*)
        |(?P<name>[a-z][a-z-]*)(?:\ (?P<value>"[^"]*"|\d(?:[\w%-]|[.,]\d)*))?
    )""",
    re.VERBOSE,
)


def for_caller(message: str) -> str:
    """Return a message with its options as whoever will read it would type them."""
    return message if spelling() is as_flag else _OPTION.sub(_as_keyword, message)


def _as_keyword(found: re.Match[str]) -> str:
    flag, value = found["choice"] or found["name"], found["word"] or found["value"]
    if not flag:
        return found[0]
    keyword = _PLURALS.get(flag, flag.replace("-", "_"))
    if not value:
        return f"`{keyword}`"
    if not re.fullmatch(r'".*"|\d+(\.\d+)?', value):
        value = f'"{value}"'
    return f"`{keyword}=[{value}]`" if flag in _PLURALS else f"`{keyword}={value}`"
