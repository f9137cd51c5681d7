"""What a whole survey shows of how its answers are meant, and a few responses cannot."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from surveyclv.data.audit import Audit
from surveyclv.data.customers import Customers, Recruited


@dataclass(frozen=True)
class SurveyForm:
    """A survey's recruitment and bands of pace, which a fit applies to other responses."""

    recruited: str | None
    """Either "current" or "purchase", if everyone was recruited in that one way."""
    paces: Mapping[str, tuple[float, float]]
    """For each answer to "how often?", the band that its neighbours on the ladder leave it."""

    @classmethod
    def of(cls, customers: Customers) -> SurveyForm | None:
        first = Recruited(customers.recruited[0])
        is_shared = first != Recruited.LIST and (customers.recruited == first).all()
        # "Current" would overrule the fit's mapping, which knows that it is a mailing list.
        way = first.name.lower() if is_shared and not (customers.volunteered == 1).all() else None
        paces = _paces(customers.audit)
        return cls(way, paces) if way or paces else None

    def applied_to(self, customers: Customers) -> Customers:
        """Return other respondents with each pace in the band that it had in this survey."""
        low, high = np.array([customers.pace_min, customers.pace_max])
        for label, (own_low, own_high) in _paces(customers.audit).items():
            if label in self.paces:
                rows = (customers.pace_min == own_low) & (customers.pace_max == own_high)
                # Whoever gave no answer has no bounds either.
                if own_low or np.isfinite(own_high) or len(customers) == _rows(customers, label):
                    low[rows], high[rows] = self.paces[label]
        return customers.changed(pace_min=low, pace_max=high) if self.paces else customers


def _paces(audit: Audit | None) -> dict[str, tuple[float, float]]:
    return {
        each.label.casefold(): (each.low, np.inf if each.high is None else each.high)
        for each in (audit.labels if audit else ())
        if each.role == "how_often" and each.low is not None
    }


def _rows(customers: Customers, label: str) -> int:
    labels = customers.audit.labels if customers.audit else ()
    return sum(each.rows for each in labels if each.label.casefold() == label)
