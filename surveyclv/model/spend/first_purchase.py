"""A spend model that learns what first purchases foretell."""

from dataclasses import replace

import numpy as np

from surveyclv.data.customers import Customers, effective_weights
from surveyclv.model import priors
from surveyclv.model.spend.first_amount import FirstAmountCurve, first_amounts
from surveyclv.model.spend.model import SpendModel
from surveyclv.model.spend.recorded import fit_repeat_buyers


def with_first_purchases(model: SpendModel, customers: Customers) -> SpendModel:
    """Return a model of recorded repeat amounts, with what these customers' first amounts add."""
    curve = _learnt_curve(customers) or _assumed_curve(model, customers)
    if curve and not curve.is_flat:
        rise = curve.share * (2**curve.power - 1)
        note = (
            "A customer's first amount counts towards their expected spend: twice the typical one "
            f"foretells {rise:.0%} more on each later purchase."
        )
        model = replace(model, first_curve=curve, notes=(*model.notes, note))
    return model


def _learnt_curve(customers: Customers) -> FirstAmountCurve | None:
    """Return the curve of repeat buyers, with Gamma-Gamma fitted to their ratios to it."""
    # A first purchase that was free, or refunded in full, says nothing of later ones.
    rows = (customers.spend_count > 0) & (customers.spend_first > 0)
    first, later = customers.spend_first[rows], np.maximum(customers.spend_min[rows], 0)
    if (paid := later > 0).sum() < priors.FEWEST_PAIRS:
        return None
    weight = effective_weights(customers.weight[rows])
    curve = FirstAmountCurve.fitted(first[paid], later[paid], weight[paid])
    ratios = fit_repeat_buyers(later / curve(first), customers.spend_count[rows], weight)
    return replace(curve, level=ratios.baseline, shrinkage=ratios.shrinkage)


def _assumed_curve(model: SpendModel, customers: Customers) -> FirstAmountCurve | None:
    """Return a curve that averages `baseline`, and is flatter the less customers differ."""
    first = first_amounts(customers)
    if not (paid := first > 0).any():
        return None
    first, weight = first[paid], customers.weight[paid]
    curve = FirstAmountCurve.over(
        first, weight, min(priors.FIRST_AMOUNT_POWER, 1 / (1 + model.shrinkage))
    )
    level = model.baseline / float(np.average(curve(first), weights=weight))
    return replace(curve, level=level, shrinkage=model.shrinkage)
