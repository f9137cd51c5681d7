"""Segments, from the one or two columns of `--by`."""

import math
from collections.abc import Sequence

import numpy as np

from surveyclv.arrays import Floats, Texts
from surveyclv.ingest.text import quote
from surveyclv.ingest.traits.columns import Trait
from surveyclv.ingest.traits.levels import MOST_UNBINNED, Levels, binned, labelled, trait_numbers
from surveyclv.ingest.traits.words import mentions

NO_SEGMENT = "(blank)"
_NPS_EDGES = (7, 9)
_NPS_GROUPS = ("Detractors (0-6)", "Passives (7-8)", "Promoters (9-10)")


def segments_of(traits: Sequence[Trait], notes: list[str]) -> tuple[Texts, tuple[str, ...]]:
    """Return each customer's segment, and the segments that have any in order."""
    each = [_levels(trait, notes) for trait in traits]
    names = [(*levels.names, NO_SEGMENT) for levels in each]
    shape = tuple(map(len, names))
    cells = np.ravel_multi_index([levels.codes for levels in each], shape, mode="wrap")
    used, codes = np.unique(cells, return_inverse=True)
    order = tuple(
        " / ".join(own[place] for own, place in zip(names, places, strict=True))
        for places in zip(*np.unravel_index(used, shape), strict=True)
    )
    return np.array(order, object)[codes], order


def _levels(trait: Trait, notes: list[str]) -> Levels:
    numbers = trait_numbers(trait)
    if numbers is None:
        return labelled(trait.values, trait.listed)
    known, name = numbers[~np.isnan(numbers)], quote(trait.name)
    if trait.edges:
        levels = binned(numbers, trait.edges)
    elif _is_recommendation(trait, known):
        levels = binned(numbers, _NPS_EDGES)._replace(names=_NPS_GROUPS)
        notes.append(f"{name} is grouped as for a Net Promoter Score.")
    elif len(np.unique(known)) > MOST_UNBINNED:
        edges = _quartiles(known)
        levels = binned(numbers, edges)
        typed = trait.typed_with(",".join(f"{edge:.15g}" for edge in edges))
        notes.append(
            f"{name} is cut near its quartiles, as by {typed}. Give other edges, or "
            f"{trait.typed_with('each')} for a segment for each value."
        )
    else:
        return labelled(trait.values, trait.listed)
    if lacking := len(numbers) - len(known):
        notes.append(f"Customers with no number for {name} ({lacking:,}) are in {NO_SEGMENT}.")
    return levels


def _is_recommendation(trait: Trait, numbers: Floats) -> bool:
    """Return whether the numbers are answers from 0 to 10, and not from a shorter scale."""
    is_on_scale = np.isin(numbers, range(11)).all() and numbers.max() >= _NPS_EDGES[0] + 1
    return bool(is_on_scale) and mentions(trait.heading, "recommend")


def _quartiles(numbers: Floats) -> list[float]:
    """Return round numbers near the quartiles, which leave no bin empty."""
    quartiles = np.quantile(numbers, [0.25, 0.5, 0.75], method="higher")
    if not np.ptp(quartiles):  # Most share one value, so it is told apart from the rest.
        above = numbers[numbers > quartiles[0]]
        edges = [quartiles[0], *np.sort(above)[:1]]
    else:
        digits = 1 - math.floor(math.log10(np.ptp(quartiles)) + 0.5)
        digits = digits if (numbers % 1).any() else min(digits, 0)
        edges = [round(float(edge), digits) for edge in quartiles]
    return sorted({float(edge) for edge in edges if edge > numbers.min()} or {quartiles[-1]})
