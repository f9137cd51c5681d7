"""A fit's table of scores, with a row for each customer."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from surveyclv.arrays import Floats
from surveyclv.data.customers import Customers
from surveyclv.data.distinct import pooled_to
from surveyclv.fitting.calibrated import CalibratedModel
from surveyclv.forecast.assumptions import MONEY, PURCHASES, Assumptions
from surveyclv.forecast.scores import Scores, chance_of_being_new, fitted_scores, purchase_ranges
from surveyclv.model.effects import means_by

_RANGE_POOLS = 5000


def scored(
    fit: CalibratedModel,
    given: Customers,
    assumptions: Assumptions,
    five_years: bool = False,
    ranges: bool = False,
    known: Scores | None = None,
) -> pd.DataFrame:
    """Return the scores, with anything that their reader should know in `attrs["notes"]`.

    `known` may hold these customers' scores for every span, and then needs `five_years`.
    """
    customers = fit.reading(given)
    spend = _spend(fit, customers, assumptions)
    spans = assumptions.spans(fit.has_lifetime)
    if not five_years:
        unused = ["purchases_5y", "value_5y", *["value"] * (spend is None)]
        spans = {name: span for name, span in spans.items() if name not in unused}
    of_weights = fit.weighting.spans if fit.weighting else ()
    every = list(spans.values()) if known else list(dict.fromkeys([*spans.values(), *of_weights]))
    plain = known or fitted_scores(fit, customers, every)
    plain = fit.benchmark(plain, every) if fit.benchmark and not known else plain
    scores = plain.calibrated(fit.calibration)
    ahead = {name: scores.purchases[every.index(span)] for name, span in spans.items()}

    columns = {"p_alive": scores.p_alive, "log_likelihood": scores.log_likelihood}
    columns |= {label: ahead[name] for name, label in PURCHASES.items() if name in ahead}
    if customers.design.is_late or ranges:
        kinds, places = fit.kinds(customers)
    if customers.design.is_late and kinds.design.is_late:
        columns["p_new"] = chance_of_being_new(*fit.applied_to(kinds), kinds)[places]
    if spend is not None:
        worth = spend * assumptions.kept
        columns |= {name: ahead[name] * worth for name in MONEY if name in ahead}
        columns["spend"] = np.array(spend)
    columns["p_buy"] = scores.p_buy
    if ranges:
        pools, pool = pooled_to(kinds, _RANGE_POOLS)
        (expected,) = means_by(pool[places], plain.purchases[:1], np.ones(len(places)))
        ends = purchase_ranges(*fit.applied_to(kinds), pools, spans["purchases"], expected)
        ends = (ends[:, pool[places]] * fit.calibration).round()
        if fit.calibration != 1:  # It moves the chance of any purchase, which says if an end is 0.
            ends = np.maximum(ends, 1) * (scores.p_buy > np.array([[0.975], [0.025]]))
        for end, counts in zip(("low", "high"), ends, strict=True):
            columns[f"purchases_{end}"] = counts
            if spend is not None:
                each_one = columns["value"] / np.maximum(columns["purchases"], 1e-300)
                columns[f"value_{end}"] = columns[f"purchases_{end}"] * each_one

    table = score_table(customers, columns)
    if fit.weighting and not (not of_weights and (customers.weight == fit.weighting.least).all()):
        own = replace(plain, purchases=plain.purchases[[every.index(span) for span in of_weights]])
        table["weight"] = fit.weighting(customers, own)
    notes = [*fit.effects.unknowns(customers)] if fit.effects else []
    if given.audit and customers.audit:
        notes += customers.audit.notes[len(given.audit.notes) :]
    if notes:
        table.attrs["notes"] = notes
    return table


def _spend(fit: CalibratedModel, customers: Customers, assumptions: Assumptions) -> Floats | None:
    """Return each customer's spend on a purchase, at the books' level unless it is typed."""
    if typed := assumptions.spend or fit.booked_spend:
        return fit.spend_of(customers, typed)
    own = fit.spend_of(customers)
    return own if own is None or fit.price_level == 1 else own * fit.price_level


def score_table(customers: Customers, scores: Mapping[str, Floats]) -> pd.DataFrame:
    segment = {} if customers.segment is None else {"segment": customers.segment}
    return pd.DataFrame({"id": customers.id, **scores, **segment}, copy=False)
