"""Scores for each customer and for each pair of answers."""

from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pandas as pd

from surveyclv.arrays import Real
from surveyclv.data.customers import Customers
from surveyclv.diagnostics.answers import band_names, edges_of
from surveyclv.fitting.fit import Fit
from surveyclv.fitting.scoring import score_table, scored
from surveyclv.forecast.assumptions import PURCHASES, Assumptions
from surveyclv.forecast.stated import PacedSample
from surveyclv.valuation.valuation import Valuation


def stated_scores(sample: PacedSample, valuation: Valuation) -> pd.DataFrame:
    """Return the average customer's figures, in proportion to each one's pace and spend."""
    pace = sample.pace.own / (np.average(sample.pace.own, weights=sample.weight) + 1e-300)
    spend: Real = 1.0
    mean, size = valuation.forecast.spend, valuation.scale.customers
    if sample.spend is not None and mean and float(mean.usual) > 0:
        spend = sample.spend / float(mean.usual)
    columns = {
        name: float(figure) * pace * (1 if name in PURCHASES.values() else spend)
        for name, figure in valuation.draws["per_customer"].items()
    }
    table, weight = score_table(sample.customers, columns), sample.weight
    weight = weight * (float(size) / len(weight) if size else 1)
    return table if (weight == 1).all() else table.assign(weight=weight)


def grid(fit: Fit, assumptions: Assumptions) -> pd.DataFrame:
    """Return the scores of anyone who gave each possible pair of answers and said no more."""
    kinds = fit.require_evidence().kinds
    ages = np.array([0, kinds.first_max.max()])
    first_edges, last_edges = (
        # A question that was not asked gets usual bands.
        edges_of(low, high, kinds.cycle) if low.any() else edges_of(ages, ages, kinds.cycle)
        for low, high in ((kinds.first_min, kinds.first_max), (kinds.last_min, kinds.last_max))
    )
    last_edges[-1] = np.inf
    firsts, lasts = (
        list(zip(band_names(edges), pairwise(edges), strict=True))
        for edges in (first_edges, last_edges)
    )
    names, times = [], []
    for (first, first_days), (last, last_days) in product(firsts, lasts):
        if last_days[0] < first_days[1]:
            names.append((first, last))
            times.append((*first_days, *last_days))
    first_min, first_max, last_min, last_max = np.array(times).T
    cells = Customers.of(
        first_min=first_min, first_max=first_max, last_min=last_min, last_max=last_max
    )
    answers = pd.DataFrame(names, columns=["first_purchase", "last_purchase"])
    anyone = replace(fit, effects=None, params=fit.marginal.params, weighting=None, benchmark=None)
    scores = scored(anyone, cells, assumptions, five_years=True)
    return answers.join(scores.drop(columns=["id", "log_likelihood"]))
