"""Fit a model to customers, or open a fit that was saved."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from surveyclv.files import PathLike
from surveyclv.fitting.fit import Fit
from surveyclv.fitting.given import Given, customers_in
from surveyclv.forecast.assumptions import Assumptions
from surveyclv.forecast.fitted import ScoredSample
from surveyclv.forecast.weighting import Weighting
from surveyclv.inference.choice import Choice
from surveyclv.inference.estimation import Estimation, estimate
from surveyclv.inference.known import Known
from surveyclv.model.arrivals.levels import Levels
from surveyclv.threads import single_threaded
from surveyclv.valuation.valuation import Valuation


def fit(
    customers: Given,
    *,
    model: str | None = None,
    prior: str | None = None,
    counts: bool = True,
    seasons: str | Sequence[float] | None = None,
    regularity: str | int | None = None,
    **known: Any,
) -> Fit:
    """Estimate a model's parameters. The same customers always give the same fit.

    Args:
        customers: From `read`, or anything that it takes, with its keywords.
        model: A published model, such as "pareto-nbd", "recency-only", "interval" or "bg-nbd". By
            default, Pareto/NBD with whatever seasons, regularity and biases the data show.
        prior: "weak" or "none". By default, none only for complete records with no part added.
        counts: False sets purchase counts aside, and fits the dates alone.
        seasons: "auto", "none", or each month's share of a year's sales, from January.
        regularity: "auto", "none", or the whole shape of the gaps between purchases.
        known: Any of `books`, `growth`, `customer_count`, `active_customers`, `orders_last_year`
            and `revenue_last_year`. `books_mapping`, `books_columns` and `books_settings` say how
            to read the books.
    """
    own = customers_in(customers, known)
    choice = Choice.of(model, prior, counts, seasons, regularity)
    facts = Known.of(own, **known)
    result = _calibrated(estimate(own, facts, choice), facts)
    result.require_sound()
    return result


def load(path: PathLike) -> Fit:
    """Open a fit that `Fit.save` wrote, or one typed with only format, model and params."""
    from surveyclv.fitting.opening import opened  # pydantic is slow to import.

    return Fit(**opened(path))


@single_threaded
def _calibrated(estimation: Estimation, known: Known) -> Fit:
    evidence = estimation.marginal.require_evidence()
    if estimation.marginal.cautions:
        return Fit.of(estimation, None, None)
    sample, model = ScoredSample(estimation, Assumptions.of(), known, seed=None), evidence.model
    valuation, weighting = None, Weighting.even(evidence.customers)
    if known.has_size or known.ledger or model.response or model.part(Levels):
        valuation = Valuation.of(sample.forecast, sample.assumptions, known).if_credible()
        weighting = sample.weighting
    return Fit.of(estimation, valuation, weighting, sample.benchmark, sample.price_level)
