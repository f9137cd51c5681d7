"""Spend at today's prices: what first, early and all repeat purchases have lately come to."""

from dataclasses import replace

import numpy as np

from surveyclv.arrays import Bools, Floats
from surveyclv.data.customers import Customers, Recruited, effective_weights
from surveyclv.data.earlier import followed
from surveyclv.model import priors
from surveyclv.model.recent import Level, recent_price
from surveyclv.model.shrinkage import NOTABLE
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

    def level(counts_for: Floats, usual: Level) -> Level:
        if not (orders := is_repeat & (counts_for > 0)).any():
            return usual
        weight = own.weight[buyer[orders]] * effective_weights(counts_for[orders])
        found = recent_price(amounts[orders], days_ago[orders], weight)
        return _drawn_towards(usual, found, int(orders.sum()))

    # An order counts by the share of the year before it in which its buyer was already a customer,
    # since the coming year's orders by existing customers will hold few from newcomers too.
    recent = level(np.minimum(age / YEAR, 1), Level(model.mean, model.mean_error))
    early = level(1.0 * ((age <= YEAR) & _is_new(own)[buyer]), recent)
    notes, ever = model.notes, amounts[is_repeat].mean() if is_repeat.any() else 0
    if ever and abs(recent.value / ever - 1) > NOTABLE:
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
    first = _drawn_towards(Level(model.baseline, model.mean_error), found, len(own))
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


def _drawn_towards(usual: Level, found: Level, orders: int) -> Level:
    """Return the level `found` in a number of `orders`, shrunk towards the `usual` one."""
    if not usual.value:
        return found
    # Their error is judged at the usual level, so that many free orders are a sure sign.
    noise = found.error**2 * found.value / usual.value + orders**-2
    trust = priors.SPEND_GAP**2 / (priors.SPEND_GAP**2 + noise)
    error = (found.error**-2 + 1 / (priors.SPEND_GAP**2 + usual.error**2)) ** -0.5
    return Level(usual.value + trust * (found.value - usual.value), error, found.lumpiness)
