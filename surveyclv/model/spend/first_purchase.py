"""A spend model that learns from first purchases: what they cost, and what they foretell."""

from dataclasses import replace

import numpy as np

from surveyclv.data.customers import Customers, effective_weights
from surveyclv.model import priors
from surveyclv.model.shrinkage import NOTABLE, weight_of_gain
from surveyclv.model.spend.first_amount import FirstAmountCurve, first_amounts
from surveyclv.model.spend.model import SpendModel, relative_error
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
    return _with_first_price(model, customers)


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


def _with_first_price(model: SpendModel, customers: Customers) -> SpendModel:
    # Early in a late log, most who seem new are not.
    is_new = (customers.first_unrecorded == 0) | (customers.first_min < customers.counted_days / 2)
    rows = is_new & np.isfinite(customers.spend_first)
    if rows.sum() < priors.FEWEST_REPEAT_BUYERS:
        return model
    first, weight = np.maximum(customers.spend_first[rows], 0), customers.weight[rows]
    mean = float(np.average(first, weights=weight))
    error = relative_error(first - mean, effective_weights(weight), mean)
    # Everyone makes one first purchase, so without evidence it is at the mean over customers.
    errors = abs(mean - model.baseline) / (error * mean + 1e-9 * model.baseline + 1e-300)
    trust = weight_of_gain(errors, priors.FIRST_AMOUNT_ERRORS, power=16)
    mean = trust * mean + (1 - trust) * model.baseline
    notes = model.notes
    if abs(mean - model.mean) > NOTABLE * model.mean:
        notes += (
            f"A new customer's first purchase is valued at {mean:,.2f}, and each later one at "
            f"{model.mean:,.2f}.",
        )
    error = trust * error + (1 - trust) * min(error, model.mean_error)
    return replace(model, first_mean=mean, first_error=error, notes=notes)
