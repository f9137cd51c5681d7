"""Which IDs are names, e-mail addresses or phone numbers, and so must reach no output."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from surveyclv.arrays import Bools, Texts
from surveyclv.ingest.suggest.terms import terms_of
from surveyclv.ingest.table import Column
from surveyclv.ingest.text import are_personal

# Arrow's expressions, which get through a million IDs in a moment.
_TWO_WORDS = r"(^|[\s(,])\pL[\pL\pM'’.-]*[\s,]+\pL[\pL\pM'’.-]*($|[\s(,)])"
_TELLING = "|".join(
    (
        _TWO_WORDS,
        r"@",
        r"[^\x00-\x7f\PL]{2}",  # letters of another script
        r"\p{Lu}\p{Ll}+[\pP\s]?\p{Lu}\p{Ll}{2,}($|[\s\pP])",  # Smith-Jones, AnnaSmith
        r"^(\+|tel:)[\d ().-]{7,}$",
    )
)
_WORDS_ALONE = r"^[\pL\pM._' -]{4,}$"
_LIKE_A_PHONE = r"^\d{9,13}$"
_SAMPLE = 1_000


def personal_keys(column: Column, keys: Texts, typical: Texts) -> Bools:
    """Return which IDs are personal: all if most `typical` ones are, or if the heading says so."""
    heading, first = terms_of(column.heading), typical[:_SAMPLE]
    is_headed = column.is_personal or heading.has("name", "email", "phone")
    # Under "Customer", these are likelier to be surnames and phone numbers than codes.
    are_numbers = "".join(first.tolist()).isdecimal()  # They need no slow pattern of letters.
    unsure = _LIKE_A_PHONE if are_numbers else f"{_WORDS_ALONE}|{_LIKE_A_PHONE}"
    may_be = not heading.has("id") and _are_mostly(first, unsure)
    is_telling = not are_numbers and _are_mostly(first, _TELLING)
    if is_headed or may_be or is_telling or are_personal(first):
        return keys != ""
    return look_personal(keys)


def look_personal(keys: Texts) -> Bools:
    """Return which IDs are plainly names or addresses, each to judge by itself."""
    # Most logs have only plain codes, which one glance at them all can tell.
    text = "".join(keys.tolist())
    is_plain = text.isascii() and not any(mark in text for mark in " ,@+")
    return np.zeros(len(keys), bool) if is_plain else _matches(keys, _TELLING)


def are_names(keys: Texts) -> bool:
    has_gaps = re.search(r"[\s,]", "".join(keys[:_SAMPLE].tolist()))
    return bool(has_gaps) and _are_mostly(keys[:_SAMPLE], _TWO_WORDS)


def _are_mostly(keys: Texts, pattern: str) -> bool:
    return bool(2 * _matches(keys, pattern).sum() > np.count_nonzero(keys != ""))


def _matches(keys: Texts, pattern: str) -> Bools:
    found = pc.match_substring_regex(pa.array(keys, pa.large_string()), pattern)
    return found.to_numpy(zero_copy_only=False)
