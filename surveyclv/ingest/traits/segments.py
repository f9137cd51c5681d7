"""Segments, from the one or two columns of `--by`."""

import math
from collections.abc import Sequence

import numpy as np

from surveyclv.arrays import Floats, Texts
from surveyclv.ingest.suggest.terms import mentions
from surveyclv.ingest.text import quote
from surveyclv.ingest.traits.columns import Trait
from surveyclv.ingest.traits.levels import (
    MOST_UNBINNED,
    Grouped,
    Levels,
    binned,
    labelled,
    trait_numbers,
    typed_edges,
)

NO_SEGMENT = "(blank)"
CROSSED = " / "
"""What joins the levels of two columns in a segment's name."""
_NPS_EDGES = (7, 9)
_NPS_GROUPS = ("Detractors (0-6)", "Passives (7-8)", "Promoters (9-10)")


def segments_of(each: Sequence[Levels]) -> tuple[Texts, tuple[str, ...]]:
    """Return each customer's segment, and the segments that have any in order."""
    names = [(*levels.names, NO_SEGMENT) for levels in each]
    shape = tuple(map(len, names))
    cells = np.ravel_multi_index([levels.codes for levels in each], shape, mode="wrap")
    used, codes = np.unique(cells, return_inverse=True)
    order = tuple(
        CROSSED.join(own[place] for own, place in zip(names, places, strict=True))
        for places in zip(*np.unravel_index(used, shape), strict=True)
    )
    return np.array(order, object)[codes], order


def segment_levels(trait: Trait, notes: list[str]) -> Grouped:
    """Return the groups into which one column divides the customers."""
    numbers = trait_numbers(trait)
    if numbers is None:
        return Grouped(labelled(trait.values, trait.listed, trait.known), "each")
    known, name = numbers[~np.isnan(numbers)], quote(trait.name)
    if trait.edges:
        grouped = Grouped(binned(numbers, trait.edges, trait.known), typed_edges(trait.edges))
    elif trait.grouping == "nps" or _is_recommendation(trait, known):
        grouped = Grouped(binned(numbers, _NPS_EDGES)._replace(names=_NPS_GROUPS), "nps")
        notes.append(f"{name} is grouped as for a Net Promoter Score.")
    elif len(np.unique(known)) > MOST_UNBINNED:
        edges = _quartiles(known)
        grouped = Grouped(binned(numbers, edges), typed_edges(edges))
        notes.append(
            f"{name} is cut near its quartiles, as by {trait.typed_with(grouped.grouping)}. Give "
            f"other edges, or {trait.typed_with('each')} for a segment for each value."
        )
    else:
        return Grouped(labelled(trait.values, trait.listed, trait.known), "each")
    if lacking := len(numbers) - len(known):
        notes.append(f"Customers with no number for {name} ({lacking:,}) are in {NO_SEGMENT}.")
    return grouped


def _is_recommendation(trait: Trait, numbers: Floats) -> bool:
    """Return whether the numbers are answers from 0 to 10, and not from a shorter scale."""
    is_on_scale = np.isin(numbers, range(11)).all() and numbers.max(initial=0) >= _NPS_EDGES[0] + 1
    return bool(is_on_scale) and mentions(trait.heading, "recommend", "traits")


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
