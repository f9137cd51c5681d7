"""Every figure at other rates of discount and retention, for a workbook's ranges to follow."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from surveyclv.arrays import Floats, Real
from surveyclv.forecast.assumptions import MONEY
from surveyclv.forecast.stream import Stream
from surveyclv.forecast.uncertain import Uncertain
from surveyclv.valuation.figures import Figures, with_later
from surveyclv.valuation.valuation import Valuation

UNDISCOUNTED = {"purchases": "value", "revenue": "value", "purchases_5y": "value_5y"}
"""The figures that are not discounted, and which of the timeline's stretches each covers."""


def rediscounted(
    valuation: Valuation, rates: Real, kept: Real, cases: Iterable[tuple[bool, bool]]
) -> Iterator[Figures]:
    """Yield each figure for each row of `rates` and `kept`, up to a factor: enough for a range.

    A case is whether the spend is known, and whether the customer count is.
    """

    @cache
    def change(is_new: bool, name: str, first: float) -> Uncertain:
        stream = valuation.new if is_new else valuation.existing
        assert stream
        base = stream.by_period.summed(weights(valuation, name, stream.timeline.discount))
        other = stream.by_period.summed(weights(valuation, name, rates, kept))
        return (first + other) / (first + base).clip(1e-300)

    for case in cases:
        typed = _knowing(valuation, *case)
        assert typed.spend
        draws = {group: dict(with_later(figures)) for group, figures in typed.draws.items()}
        for group, figures in draws.items():
            is_new = group == "new_customer"
            if "purchases" in figures:
                figures["revenue"] = figures["purchases"] * typed.spend.usual
            for name in figures.keys() & {*typed.forecast.timeline.stretches, *UNDISCOUNTED}:
                first = typed.first_price * (is_new and name in MONEY)
                figures[name] = figures[name] * change(is_new, name, first)
            if "clv" in figures:
                figures["clv"] = figures["value_5y"] + figures["beyond_5y"]
        yield draws


def _knowing(valuation: Valuation, knows_spend: bool, knows_count: bool) -> Valuation:
    """Return the valuation with no uncertainty in a spend or a customer count that is known."""
    forecast, scale = valuation.forecast, valuation.scale
    if knows_spend or not valuation.spend:
        forecast = replace(forecast, spend=None)
        scale = replace(scale, spend=forecast.errors.certain(1.0))
    # Calibration has the old count in it, and without any count revenue alone sets the total.
    if knows_count and scale.buying is None and (scale.customers is not None or knows_spend):
        scale = replace(scale, customers=1 / forecast.ever_bought)
    return Valuation(forecast, replace(valuation.assumptions, margin=None), valuation.known, scale)


def exact_sum(valuation: Valuation, is_new: bool, name: str, by_size: bool) -> float:
    """Return the purchases behind a figure. `by_size` weights each by its spend."""
    if name == "beyond_5y":
        whole, early = (exact_sum(valuation, is_new, span, by_size) for span in ("clv", "value_5y"))
        return max(whole - early, 0.0)
    stream, spend = valuation.new if is_new else valuation.existing, valuation.spend
    assert stream
    span = "purchases" if name == "revenue" else name
    total = float(stream.total(span))
    if spend and by_size and float(spend.repeat) > 0:
        total *= float(spend.by_span[span]) / float(spend.repeat)
    return total


def relative_spend(valuation: Valuation) -> Floats:
    """Return the mean amount of existing customers' purchases by period, over a newcomer's."""
    forecast, spend, stream = valuation.forecast, valuation.spend, valuation.existing
    if not (spend and float(spend.repeat) > 0):
        return np.ones(len(stream.timeline.middles))
    totals = {
        name: exact_sum(valuation, False, name, by_size=True) for name in stream.timeline.spans
    }
    pattern = stream.by_period * (
        1.0 if forecast.spend_by_period is None else forecast.spend_by_period
    )
    spent = Stream.of(stream.timeline, totals, pattern, None).by_period.estimate
    return (spent + 1e-200) / (stream.by_period.estimate + 1e-200)


def weights(valuation: Valuation, name: str, rate: Real, kept: Real = 1.0) -> Floats:
    """Return how much each period's purchases count in a figure, as a spreadsheet has it."""
    timeline = valuation.forecast.timeline
    if name in UNDISCOUNTED:
        name, rate, kept = UNDISCOUNTED[name], 0.0, np.minimum(kept, 1)
    return timeline.factors(rate, kept) * timeline.within(*timeline.stretches[name])
