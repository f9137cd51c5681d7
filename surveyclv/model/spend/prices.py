"""Spend at today's prices: what first, early and all repeat purchases have lately come to."""

from dataclasses import replace

import numpy as np

from surveyclv.arrays import Bools
from surveyclv.data.customers import Customers, Recruited, effective_weights
from surveyclv.data.earlier import followed
from surveyclv.model import priors
from surveyclv.model.recent import Level, recent_price
from surveyclv.model.shrinkage import NOTABLE, shrunk
from surveyclv.model.spend.model import SpendModel, net_share
from surveyclv.units import YEAR


def with_recent_orders(model: SpendModel, customers: Customers) -> SpendModel:
    """Return the model with the level of a log's latest repeat orders, and of newcomers' own."""
    own = followed(customers)
    history = own.history
    assert history
    assert history.amount is not None
    amounts, buyer = history.amount.clip(0) * net_share(own), history.buyer
    days_ago = 1.0 * history.days_ago
    age = own.first_min[buyer] - days_ago
    is_repeat = (age > 0) & np.isfinite(amounts)

    def level(orders: Bools, usual: Level) -> Level:
        found = recent_price(amounts[orders], days_ago[orders], own.weight[buyer[orders]])
        return _drawn_towards(usual, found)

    recent = level(is_repeat, Level(model.mean, model.mean_error))
    early = level(is_repeat & (age <= YEAR) & _is_new(own)[buyer], recent)
    notes = model.notes
    if (
        abs(recent.value - (ever := amounts[is_repeat].mean() if is_repeat.any() else 0))
        > (NOTABLE * ever)
        > 0
    ):
        notes += (
            f"Money is at today's prices. A repeat purchase has lately averaged "
            f"{recent.value:,.2f}, against {ever:,.2f} in the whole log.",
        )
    return replace(
        model,
        mean=early.value,
        mean_error=early.error,
        recent_mean=recent.value,
        recent_error=recent.error,
        lumpiness=recent.lumpiness,
        notes=notes,
    )


def with_first_price(model: SpendModel, customers: Customers) -> SpendModel:
    """Return the model with the level of the latest first purchases on record."""
    rows = _is_new(customers) & np.isfinite(customers.spend_first)
    if not rows.any():
        return model
    own, notes = customers.take(rows), model.notes
    found = recent_price(own.spend_first.clip(0), own.first_min, effective_weights(own.weight))
    first = _drawn_towards(Level(model.baseline, model.mean_error), found)
    if abs(first.value - model.mean) > NOTABLE * model.mean:
        notes += (
            f"A new customer's first purchase is valued at {first.value:,.2f}, and each later one "
            f"at {model.mean:,.2f}.",
        )
    return replace(model, first_mean=first.value, first_error=first.error, notes=notes)


def with_recent_answers(model: SpendModel, stated: Customers) -> SpendModel:
    """Return the model at the spend of those who bought lately. The others recall old prices."""
    # Someone who is buying, or still a customer, speaks of today.
    latest = (stated.last_min + np.minimum(stated.latest_max, stated.first_max)) / 2
    since = np.where((stated.recruited == Recruited.LIST) & stated.has_last, latest, 0)
    if (since < YEAR).all():
        return model
    found = recent_price(model.as_stated(stated), since, effective_weights(stated.weight))
    return replace(model, mean=found.value, mean_error=max(found.error, model.mean_error))


def _is_new(customers: Customers) -> Bools:
    """Return whose first purchase on record was their first. Early in a late log, few were."""
    return (customers.first_unrecorded == 0) | (customers.first_min < customers.counted_days / 2)


def _drawn_towards(usual: Level, found: Level) -> Level:
    """Return a level that few orders show, as near to the usual one as they leave it."""
    if not (found.value and usual.value):
        return found if found.value else usual
    value = shrunk(found.value, found.error, usual.value, priors.SPEND_GAP)
    error = (found.error**-2 + 1 / (priors.SPEND_GAP**2 + usual.error**2)) ** -0.5
    return Level(value, error, found.lumpiness)
