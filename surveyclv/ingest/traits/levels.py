"""A trait as numbers, or as levels: its own labels, or bins of its numbers."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from surveyclv.arrays import Bools, Floats, Ints, Texts
from surveyclv.errors import InputError
from surveyclv.ingest.answers.grammar import read_labels, read_money
from surveyclv.ingest.options import column_option
from surveyclv.ingest.suggest.terms import mentions
from surveyclv.ingest.text import as_text, is_missing, level_key, quote
from surveyclv.ingest.traits.columns import Trait
from surveyclv.ingest.traits.order import in_order
from surveyclv.options import option

MOST_UNBINNED = 12
"""A column with more different numbers than this is a measure, and no list of categories."""
MOST_STRAY_SHARE = 0.05

_MOST_NON_ANSWERS = 20
# Not "NA" or "None", which may be a region or a tier.
_EMPTY = frozenset({"", "-", "--", ".", "#n/a", "n/a", "nan", "null", "\\n"})
_SCORE = re.compile(r"(\d{1,2})(?!\d|\s*(?:[-–]|to)\s*\d)\W.*|\D+?(\d{1,2})\)?")


class Levels(NamedTuple):
    codes: Ints
    """A place in `names`, or -1 where there is no value."""
    names: tuple[str, ...]
    """In the order in which a report lists them."""

    def texts(self, missing: str | None) -> Texts:
        return np.array([*self.names, missing], object)[self.codes]


class Grouped(NamedTuple):
    """A trait's levels, or None for a measure, and the grouping that gives others the same."""

    levels: Levels | None
    grouping: str


def labelled(values: Texts, listed: Sequence[str] = (), known: Sequence[str] = ()) -> Levels:
    """Return a level for each label, whatever its letter case and spacing, as most spell it.

    The `known` labels come first, in that order and spelling.
    """
    codes, distinct = pd.factorize(values)
    texts, counts = list(map(as_text, distinct)), np.bincount(codes, minlength=len(distinct))
    taken = set(map(level_key, known))
    new = [name for name in commonest_spellings(texts, counts) if level_key(name) not in taken]
    names = (*known, *in_order(new, listed))
    return Levels(places_among(names, texts)[codes], names)


def commonest_spellings(labels: Iterable[str], counts: Ints) -> list[str]:
    """Return one of each set of labels that differ only in case or spacing, unless it is empty."""
    spellings: dict[str, str] = {}
    for _, label in sorted(zip(-counts, labels, strict=True)):
        spellings.setdefault(level_key(label), label)
    return [label for key, label in spellings.items() if key not in _EMPTY]


def places_among(names: Sequence[str], labels: Iterable[str]) -> Ints:
    """Return the place of each label's level among the names, or -1."""
    place = {level_key(name): i for i, name in enumerate(names)}
    return np.array([place.get(level_key(label), -1) for label in labels], int)


def trait_numbers(trait: Trait) -> Floats | None:
    """Return a trait's numbers, with NaN where there is none, or None if it holds categories."""
    if trait.grouping == "each":
        return None
    codes, distinct = pd.factorize(trait.values)
    is_rating = trait.grouping == "nps" or mentions(trait.heading, "recommend", "traits")
    is_float = np.array([isinstance(value, float) for value in distinct], bool)
    numbers = np.where(is_float, distinct, np.nan).astype(float)
    numbers[~is_float] = [_rating(value) if is_rating else np.nan for value in distinct[~is_float]]
    if trait.grouping or trait.is_mapped:
        return numbers[codes]
    is_text = np.isnan(numbers)
    is_text[is_text] = ~_are_no_answers(list(distinct[is_text]))
    different = np.count_nonzero(~np.isnan(numbers))
    has_few_strays = different > MOST_UNBINNED and is_text[codes].mean() <= MOST_STRAY_SHARE
    is_numeric = different > 0 and (has_few_strays or not is_text.any())
    if trait.edges and not is_numeric:
        example = f", such as {quote(distinct[is_text][0])}" if is_text.any() else ""
        raise InputError(
            f"{option(column_option(trait.role), quote(trait.typed))}: edges are for numbers, and "
            f"{quote(trait.name)} holds other values{example}. Leave the edges out."
        )
    are_names = different > 2 and _names_codes(trait.heading)
    return numbers[codes] if trait.edges or (is_numeric and not are_names) else None


def binned(numbers: Floats, edges: Sequence[float], known: Sequence[str] = ()) -> Levels:
    """Return the bins between edges. Each holds its lower edge, and not its upper one."""
    are_whole = not (np.nan_to_num(numbers) % 1).any() and not any(edge % 1 for edge in edges)

    def between(low: float, high: float) -> str:
        if not are_whole:
            return f"{_shown(low)} to under {_shown(high)}"
        return _shown(low) if high - low == 1 else f"{_shown(low)} to {_shown(high - 1)}"

    inner = [between(low, high) for low, high in pairwise(edges)]
    names = (f"Under {_shown(edges[0])}", *inner, f"{_shown(edges[-1])} or more")
    # The names say whether the numbers are whole, which a few of them may be by chance.
    if len(known) == len(names) and (known[0], known[-1]) == (names[0], names[-1]):
        names = tuple(known)
    return Levels(np.where(np.isnan(numbers), -1, np.digitize(numbers, edges)), names)


def typed_edges(edges: Sequence[float]) -> str:
    return ",".join(np.format_float_positional(edge, trim="-") for edge in edges)


def _shown(number: float) -> str:
    return f"{number:,.15g}" if abs(number) >= 10_000 else f"{number:.15g}"


def _rating(value: object) -> float:
    """Return the number in a label such as "10 - Extremely likely", or NaN."""
    match = _SCORE.fullmatch(str(value))
    return float(match[1] or match[2]) if match else np.nan


def _are_no_answers(texts: list[str]) -> Bools:
    """Return which texts are empty, or say such a thing as "Prefer not to say"."""
    empty = np.array(list(map(is_missing, texts)), bool)
    if len(texts) > _MOST_NON_ANSWERS:
        return empty
    claims = read_labels(texts, read_money)
    return empty | np.array([claim in ("blank", "dont_know") for claim in claims], bool)


def _names_codes(heading: str) -> bool:
    """Return whether a heading ends as "Store" or "region_id" do, and "Store size" does not."""
    *_, last = ["", *re.findall(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+", heading)]
    return "?" not in heading and len(heading.split()) <= 2 and mentions(last, "label", "traits")
