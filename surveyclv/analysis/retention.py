"""Value across rates of retention, for a survey that cannot show the rate."""

import pandas as pd

from surveyclv.valuation.valuation import Valuation

RATES = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
QUESTION = "How long have you been a customer?"
"""The survey question that would show the rate of retention."""
_FIGURES = ("purchases_5y", "value_5y", "clv")


def by_retention(valuation: Valuation) -> pd.DataFrame:
    """Return the average customer's figures at each yearly rate, with `_low` and `_high`."""
    rows = {}
    for rate in RATES:
        figures = valuation.retaining(rate).figures["per_customer"]
        rows[rate] = {
            name + f"_{end}" * (end != "estimate"): getattr(figures[name], end)
            for name in _FIGURES
            if name in figures
            for end in ("estimate", "low", "high")
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("retention")
