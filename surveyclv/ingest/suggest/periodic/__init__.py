"""Suggesting how customers who give or pay by the period are read."""

from surveyclv.ingest.suggest.periodic.cohorts import looks_like_cohorts, suggest_cohorts
from surveyclv.ingest.suggest.periodic.subscriptions import (
    last_like_subscriptions,
    looks_like_subscriptions,
    suggest_subscriptions,
)
from surveyclv.ingest.suggest.periodic.table import looks_like_periods, suggest_periods

__all__ = [
    "last_like_subscriptions",
    "looks_like_cohorts",
    "looks_like_periods",
    "looks_like_subscriptions",
    "suggest_cohorts",
    "suggest_periods",
    "suggest_subscriptions",
]
