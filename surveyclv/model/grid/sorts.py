"""The weights that a model's parts put on purchase rates. Entries of one sort have the same."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from surveyclv.arrays import Floats, Ints
from surveyclv.model.grid.regions import Kind, Regions
from surveyclv.model.model import Model
from surveyclv.model.part import Histories, SurveyPart
from surveyclv.model.terms import State, Terms
from surveyclv.numerics.batches import slices

_IN_CACHE = 130_000
# Arithmetic on subnormal numbers is slow. A power of two lifts them, and changes no digit.
_LIFT = 2.0**300


def sorts_of(
    model: Model, terms: Terms, regions: Regions, ages: Floats
) -> tuple[list[tuple[SurveyPart, Floats, Ints]], Ints]:
    """Return each part's distinct marks with each sort's index in them, and each entry's sort."""
    is_buying, is_repeat = terms.state >= State.BUYING, regions.kind == Kind.AGAIN
    last = np.where(is_repeat, regions.last_middle, ages)
    histories = Histories(terms.record, is_buying, is_repeat, ages, last)
    found = [
        (part, *np.unique(marks, axis=1, return_inverse=True))
        for part in model.survey_parts
        if (marks := part.marks(histories)) is not None
    ]
    key = np.zeros(len(ages), int)
    for _, marks, places in found:
        key = key * marks.shape[1] + places.ravel()
    _, examples, sorts = np.unique(key, return_index=True, return_inverse=True)
    return [(part, marks, places.ravel()[examples]) for part, marks, places in found], sorts


@dataclass(frozen=True, eq=False)
class RateWeights:
    shares: Floats
    """The share of all customers at each rate, as (profiles, draws, rates)."""
    factors: list[tuple[Floats, Ints]]
    """Each part's factors, as (draws or 1, rates, marks), and each sort's index in the marks."""

    @cached_property
    def of_all(self) -> Floats:
        """The shares times every part's factor, as (profiles, draws, rates, sorts)."""
        return self._of(slice(None), slice(None))

    def summed(self, chances: Floats, by_leaving: Floats, cells: Ints, sorts: Ints) -> Floats:
        """Return each entry's cell summed over the grid, as (draws, entries), for one profile."""
        totals = np.empty((len(by_leaving), len(cells)))
        # Neighbouring cells are of few sorts, so little is worked out that no entry needs.
        for block in slices(len(chances), chances[0].size, _IN_CACHE):
            entries = np.flatnonzero((block.start <= cells) & (cells < block.stop))
            used, places = np.unique(sorts[entries], return_inverse=True)
            own = chances[block] * _LIFT
            for draws in slices(len(totals), own[..., 0].size, _IN_CACHE):
                each = by_leaving[draws] @ own.reshape(-1, own.shape[-1]).T
                each = each.reshape(-1, *own.shape[:2]) @ self._of(draws, used, _LIFT)[0]
                totals[draws, entries] = each[:, cells[entries] - block.start, places]
        return totals / _LIFT**2

    def _of(self, draws: slice, sorts: Ints | slice, scale: float = 1.0) -> Floats:
        weights = scale * self.shares[:, draws, :, None]
        for factor, places in self.factors:
            weights = weights * factor[draws if len(factor) > 1 else slice(None), :, places[sorts]]
        return weights
