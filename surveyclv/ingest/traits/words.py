"""Looking up the words of a heading or a value in words.toml."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from surveyclv.ingest.answers.vocabulary import fold

_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def mentions(text: str, meaning: str) -> bool:
    """Return whether a text has one of the words that words.toml lists for a meaning."""
    return bool(_pattern(_lists()[meaning]).search(_spaced(text)))


def places_on_scales(text: str) -> list[int | None]:
    """Return a value's place on each of the named scales, or None where it has none."""
    spaced = _spaced(text)
    return [
        next((i for i, words in enumerate(scale) if _pattern(words).fullmatch(spaced)), None)
        for scale in _lists()["scales"]
    ]


def _spaced(text: str) -> str:
    return " ".join(re.findall(r"[^\W\d_]+", fold(_CAMEL_HUMP.sub(" ", text))))


@cache
def _pattern(words: str) -> re.Pattern[str]:
    phrases = (phrase.replace("*", r"\w*") for phrase in re.split(r", |\n", words.strip()))
    return re.compile(rf"\b(?:{'|'.join(phrases)})\b")


@cache
def _lists() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "words.toml").read_text("utf-8"))
