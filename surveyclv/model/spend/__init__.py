"""What a customer spends on one purchase: from a log's amounts, or from a survey's answers."""

from dataclasses import replace

import numpy as np

from surveyclv.data.customers import Customers
from surveyclv.model.spend.first_purchase import with_first_purchases
from surveyclv.model.spend.model import SpendModel, has_spend
from surveyclv.model.spend.paces import Paces
from surveyclv.model.spend.period import per_purchase
from surveyclv.model.spend.prices import with_first_price, with_recent_answers, with_recent_orders
from surveyclv.model.spend.recorded import allow_for_frequency, fit_recorded
from surveyclv.model.spend.stated import fit_stated

__all__ = ["Paces", "SpendModel", "fit_spend"]


def fit_spend(
    customers: Customers, paces: Paces | None = None, *, is_published: bool = True
) -> SpendModel | None:
    """Return the spend model that suits these customers, or None where no spend is known.

    Spend over a period needs `paces` to give that of one purchase. The published Gamma-Gamma
    leaves first purchases out, and takes prices to stand still.
    """
    known = has_spend(customers) & (customers.weight > 0)
    recorded = known & ~np.isnan(customers.spend_count)
    if recorded.any():
        buyers = customers if recorded.all() else customers.take(recorded)
        amounts, history = (buyers.spend_min, buyers.spend_count, buyers.weight), buyers.history
        model = fit_recorded(*amounts)
        if history and history.amount is not None and not is_published:
            model = with_recent_orders(model, buyers)
        else:
            model = allow_for_frequency(model, *amounts, is_published)
        if is_published:
            return model
        return with_first_price(with_first_purchases(model, buyers), buyers)
    if not known.any():
        return None
    stated = customers.take(known)
    model = fit_stated(stated.spend_min, stated.spend_max, stated.weight)
    if not stated.spend_days.any():
        return model if is_published else with_recent_answers(model, stated)
    model = replace(model, is_by_period=True)
    return per_purchase(model, stated, paces.take(known)) if paces else model
