"""Tables of periods, subscriptions and cohorts' survivors, read by a mapping."""

from surveyclv.ingest.apply.periodic.cohorts import apply_cohorts
from surveyclv.ingest.apply.periodic.subscriptions import apply_subscriptions
from surveyclv.ingest.apply.periodic.table import apply_periods

__all__ = ["apply_cohorts", "apply_periods", "apply_subscriptions"]
