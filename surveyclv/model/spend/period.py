"""From a spend for a week, a year or a lifetime to that on one purchase.

People mean one of two things by it: their habit while they buy, or what they really spent. Each
reading counts as far as its purchases are more nearly in proportion to the amounts.
"""

from dataclasses import replace

import numpy as np
from scipy.special import ndtr, xlogy

from surveyclv.arrays import Floats
from surveyclv.data.customers import Customers, effective_weights
from surveyclv.model.shrinkage import weight_of_chance
from surveyclv.model.spend.model import SpendModel, relative_error
from surveyclv.model.spend.paces import Paces

# Money spent in a period with no purchase is a slip, and is scored as if over this many.
_NEXT_TO_NONE = 0.01


def per_purchase(model: SpendModel, stated: Customers, paces: Paces) -> SpendModel:
    """Return the model with its mean as total spend over the total purchases that it covers."""
    spent, is_lifetime = model.as_stated(stated), np.isinf(stated.spend_days)
    usual, made = (paces.purchases_covered(stated, share) for share in (0, 1))
    # Whoever bought nothing in the period has to pick the lowest band, which says nothing.
    weight = stated.weight * (((made > 0) | (stated.spend_min > 0)) + 1e-9)
    gains = _log_shares(spent, made, weight) - _log_shares(spent, usual, weight)
    share = weight_of_chance(ndtr(weight @ gains / (np.linalg.norm(weight * gains) + 1e-300)))
    # Someone who has left may give their old habit, or nothing.
    credit = share * (made > 0) + (1 - share) * np.where(is_lifetime, 1, paces.p_alive)
    purchases = paces.purchases_covered(stated, share)
    weight = effective_weights(weight * (credit + 1e-9))
    each = np.average(purchases, weights=weight)
    mean = float(np.average(spent, weights=weight) / each)
    error = max(relative_error((spent - mean * purchases) / each, weight, mean), model.mean_error)
    which = "made in it" if share > 0.5 or is_lifetime.all() else "usual in it"
    note = (
        f"Spend is given for a period. Over the purchases {which}, it comes to {mean:,.2f} for "
        "each."
    )
    notes = (*model.notes, note)
    return replace(model, mean=mean, mean_error=error, actual_share=share, notes=notes)


def _log_shares(spent: Floats, purchases: Floats, weight: Floats) -> Floats:
    """Return each customer's Poisson log-likelihood, if spend is in proportion to purchases."""
    purchases = np.maximum(purchases, _NEXT_TO_NONE)
    expected = purchases * (weight @ spent) / (weight @ purchases)
    return xlogy(spent, expected) - expected
