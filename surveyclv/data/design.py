"""How a whole sample came about. Everything that depends on it asks here."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np

from surveyclv.data.audit import Audit
from surveyclv.data.facts import Facts, Recruited

LEAST_LISTED = 0.1


@dataclass(frozen=True, eq=False)
class SampleDesign:
    """How a sample was drawn, summed up from its rows and its audit."""

    _rows: Facts
    _audit: Audit | None

    @cached_property
    def recruited(self) -> frozenset[Recruited]:
        """Each way in which anyone came into the sample."""
        return frozenset(way for way in Recruited if (self._rows.recruited == way).any())

    @property
    def is_from_list(self) -> bool:
        """Whether all came from a list of everyone who ever bought."""
        return self.recruited == {Recruited.LIST}

    @property
    def has_lapsed(self) -> bool:
        """Whether enough rows come from a list for the sample to represent lapsed customers."""
        return bool(np.mean(self._rows.recruited == Recruited.LIST) >= LEAST_LISTED)

    @cached_property
    def is_late(self) -> bool:
        """Whether the sample is a log whose customers may have bought before it began."""
        return bool(self._rows.first_unrecorded.any())

    @cached_property
    def is_complete(self) -> bool:
        """Whether everyone has an exact count and exact dates, as in an order log."""
        rows = self._rows
        is_counted = (rows.count_min == rows.count_max).all()
        return bool(is_counted and (rows.is_dated | (rows.first_unrecorded == 1)).all())

    @cached_property
    def remembered_share(self) -> float:
        """The share of rows that are rough answers. An exact day is taken for a record."""
        rows = self._rows
        if self._audit and (self._audit.kind in ("log", "summary") or self._audit.is_list):
            return 0.0
        is_band = (rows.last_min < rows.last_max) & np.isfinite(rows.last_max)
        is_rough = is_band | rows.has_pace | (rows.recruited != Recruited.LIST)
        has_day = (rows.last_min == rows.last_max) | (rows.first_min == rows.first_max)
        has_day &= rows.first_max > 0
        return float(np.mean(~has_day)) if is_rough.any() else 0.0

    @property
    def is_survey(self) -> bool:
        """Whether people were asked, as against looked up in the business's records."""
        if self._audit and self._audit.kind != "customers":
            return self._audit.is_asked
        return self.remembered_share > 0.5

    @cached_property
    def shows_leaving(self) -> bool:
        """Whether over a tenth of the rows give a first or a last purchase."""
        rows = self._rows
        has_dates = self.is_complete or rows.has_first | rows.has_last | rows.has_exact_dates
        return bool((has_dates & (rows.first_max > 0)).mean() > 0.1)

    @cached_property
    def shows_arrivals(self) -> bool:
        """Whether the sample is from a list, and most rows say when they first bought."""
        is_said = self.is_complete or self._rows.has_first.mean() > 0.5
        return bool(self.is_from_list and is_said and not self.has_derived_starts)

    @cached_property
    def has_derived_starts(self) -> bool:
        """Whether some starts only follow from how long subscribers stayed, and so are outcomes."""
        rows, cycle = self._rows, self._audit and self._audit.cycle
        is_derived = (
            rows.has_count & (rows.first_min < rows.first_max) & (rows.first_unrecorded == 0)
        )
        return bool(cycle and cycle.is_contract and is_derived.any())

    @cached_property
    def business_age(self) -> float:
        """Days since the opening, as given or as far as the first purchases reach."""
        audit, given = self._audit, 1
        if audit and audit.as_of and (opened := audit.options.get("opened")):
            given = (audit.as_of - date.fromisoformat(opened)).days
        return max(float((self._rows.first_max + self._rows.answered).max()), given)
