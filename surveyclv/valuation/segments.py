"""Each segment's own figures, and whether they differ by more than chance."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from surveyclv.arrays import Bools, Floats
from surveyclv.errors import FitError, InputError
from surveyclv.inference.fitting import refit
from surveyclv.inference.resolution import Resolution
from surveyclv.valuation.books import Scale
from surveyclv.valuation.figures import Draws, Estimate, draws_of
from surveyclv.valuation.headline import Headline

MOST_SEGMENTS = 100
SMALLEST_SEGMENT = 30
_SIGNIFICANT = 0.05
_COMPARED = {
    ("per_customer", "purchases"): "how much their customers will buy",
    ("per_customer", "p_alive"): "how many are still active",
    ("new_customer", "value_5y"): "what a new customer is worth",
    ("new_customer", "purchases_5y"): "how much a new customer buys",
}


@dataclass(frozen=True)
class Segment:
    name: str
    size: int
    figures: dict[str, dict[str, Estimate]]
    """As `Analysis.figures`. Empty where `note` says why."""
    note: str = ""


@dataclass(frozen=True)
class Segments:
    """Each is fitted on its own, so their totals need not add up exactly to the whole."""

    each: tuple[Segment, ...]
    p_values: dict[str, float]
    """For each figure compared: the chance of differences this large between like segments."""

    @classmethod
    def of(cls, whole: Headline) -> Segments | None:
        customers = whole.prospects.customers
        if customers.segment is None:
            return None
        codes, names = pd.factorize(customers.segment, sort=True, use_na_sentinel=False)
        if len(names) > MOST_SEGMENTS:
            raise InputError(
                f"--by: the column has {len(names):,} different values, and the most is "
                f"{MOST_SEGMENTS}. Group them, or choose another column."
            )
        each, fitted = [], []
        for code, name in enumerate(names):
            size = int((codes == code).sum())
            try:
                part, draws = _value(whole, codes == code, whole.seed + code + 1)
            except FitError as error:
                each.append(Segment(str(name), size, {}, str(error)))
            else:
                each.append(Segment(str(name), size, whole.estimates(draws, part.posterior)))
                fitted.append(draws)

        compared = [key for key in _COMPARED if all(key[1] in draws[key[0]] for draws in fitted)]
        p_values = {
            _COMPARED[group, name]: _same_everywhere(np.array([d[group][name] for d in fitted]))
            for group, name in compared[:3]
            if len(fitted) > 1
        }
        return cls(tuple(each), p_values)

    @property
    def verdict(self) -> str:
        if not self.p_values:
            return "Too few segments have figures to compare them."
        # Bonferroni's allowance for asking several questions at once.
        differ = [
            what for what, p in self.p_values.items() if p < _SIGNIFICANT / len(self.p_values)
        ]
        if not differ:
            return "The differences between segments are no larger than chance would give."
        return f"The segments differ by more than chance in {', and in '.join(differ)}."


def _value(whole: Headline, is_member: Bools, seed: int) -> tuple[Headline, Draws]:
    customers = whole.prospects.customers
    if is_member.sum() < SMALLEST_SEGMENT:
        raise FitError(f"Fewer than {SMALLEST_SEGMENT} customers: too few for figures of its own.")
    fit = refit(whole.fit, customers.take(is_member), prior="weak")
    resolution = Resolution.of(fit.params, fit.require_evidence().likelihood.customers)
    if resolution.is_poor:
        raise FitError(resolution.warning)
    part = replace(whole, fit=fit, seed=seed)
    share = np.average(is_member, weights=customers.weight)
    return part, draws_of(part.prospects, _part_of(whole, part, share))


def _part_of(whole: Headline, part: Headline, share: float) -> Scale:
    """The whole's calibration, for a segment that is `share` of it."""
    scale, spend = whole.scale, whole.scale.spend
    if spend is not None and whole.prospects.spend and part.prospects.spend:
        spend = spend * part.prospects.spend["purchases"] / whole.prospects.spend["purchases"]
    customers, revenue = (
        None if total is None else total * share
        for total in (scale.customers, scale.revenue_per_purchase)
    )
    return Scale(customers, scale.buying, spend, revenue)


def _same_everywhere(draws: Floats) -> float:
    """Cochran's Q on the logarithms of a figure, with a row for each segment."""
    logs = np.log(np.maximum(draws, 1e-30))
    precision = 1 / np.maximum(logs[:, 1:].var(axis=1), 1e-12)
    gaps = logs[:, 0] - np.average(logs[:, 0], weights=precision)
    return float(chdtrc(len(logs) - 1, precision @ gaps**2))
