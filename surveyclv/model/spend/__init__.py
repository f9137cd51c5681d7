"""What a customer spends on one purchase: from a log's amounts, or from a survey's answers."""

from dataclasses import replace

import numpy as np

from surveyclv.data.customers import Customers
from surveyclv.model.spend.first_purchase import with_first_purchases
from surveyclv.model.spend.model import SpendModel, has_spend
from surveyclv.model.spend.paces import Paces
from surveyclv.model.spend.period import per_purchase
from surveyclv.model.spend.recorded import fit_recorded
from surveyclv.model.spend.stated import fit_stated

__all__ = ["Paces", "SpendModel", "fit_spend"]


def fit_spend(
    customers: Customers, paces: Paces | None = None, *, is_published: bool = True
) -> SpendModel | None:
    """Return the spend model that suits these customers, or None where no spend is known.

    Spend over a period needs `paces` to give that of one purchase. The published Gamma-Gamma
    leaves first purchases out.
    """
    known = has_spend(customers) & (customers.weight > 0)
    recorded = known & ~np.isnan(customers.spend_count)
    if recorded.any():
        buyers = customers if recorded.all() else customers.take(recorded)
        model = fit_recorded(buyers.spend_min, buyers.spend_count, buyers.weight, is_published)
        return model if is_published else with_first_purchases(model, buyers)
    if not known.any():
        return None
    stated = customers.take(known)
    model = fit_stated(stated.spend_min, stated.spend_max, stated.weight)
    if not stated.spend_days.any():
        return model
    model = replace(model, is_by_period=True)
    return per_purchase(model, stated, paces.take(known)) if paces else model
