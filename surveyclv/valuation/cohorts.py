"""The population behind a sample: when its customers began, and nothing of what they answered."""

from dataclasses import replace

import numpy as np

from surveyclv.customers import Customers
from surveyclv.inference.distinct import distinct
from surveyclv.models.observations import before_answering
from surveyclv.units import MONTH


def cohorts(customers: Customers, most: int) -> Customers:
    """One weighted row for each first-purchase band, with like ages pooled to keep to `most`."""
    kinds, _ = distinct(before_answering(customers))
    pooled, step = kinds, 0.01
    while len(pooled) > most and step < 10:
        low, high = (
            np.round(np.log1p(days / MONTH) / step) for days in (kinds.first_min, kinds.first_max)
        )
        pooled, places = distinct(replace(kinds, first_min=low, first_max=high))
        low, high = (
            np.bincount(places, kinds.weight * days) / pooled.weight
            for days in (kinds.first_min, kinds.first_max)
        )
        pooled, step = replace(pooled, first_min=low, first_max=high), step * 1.5
    return pooled


def unscreened(customers: Customers) -> Customers:
    return replace(customers, screened_days=np.broadcast_to(np.inf, len(customers)))
