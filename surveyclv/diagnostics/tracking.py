"""Whether the model follows the sales of the last few years."""

from collections.abc import Iterator
from datetime import timedelta

import numpy as np
import pandas as pd

from surveyclv.diagnostics.check import Check
from surveyclv.inference.known import Known
from surveyclv.model import priors
from surveyclv.units import YEAR

TRACKING = "Past sales"
_ADVICE = (
    "Look for what it does not know of, such as a price rise, a new outlet, a closure, or sales "
    "that are not to these customers. The forecast starts from the latest year."
)


def check_tracking(what: str, sales: pd.DataFrame, known: Known) -> Iterator[Check]:
    """Yield a caution if, in a recent whole year, the `actual` sales part from those `expected`."""
    widest, years = priors.PARTING
    ago = (sales["recent"] - sales["recent"].min() + 5) // YEAR
    by_year = sales.assign(days=sales["distant"] - sales["recent"]).groupby(ago)
    totals = by_year.sum().assign(recent=by_year["recent"].min(), noise=by_year["noise"].min())
    totals = totals[(totals.index < years) & (totals["days"] > 0.9 * YEAR)]
    gaps = (totals["expected"] / totals["actual"].clip(lower=1e-100)).to_numpy() - 1
    excess = np.abs(gaps) - np.maximum(widest, 3 * totals["noise"].to_numpy())
    if not (known.as_of and (excess > 0).any()):
        return
    gap, days_ago = gaps[excess.argmax()], totals["recent"].to_numpy()[excess.argmax()]
    way = "more" if gap > 0 else "less" if what == "revenue" else "fewer"
    finding = (
        f"The model parts from the {'books' if known.ledger else 'log'}: it gives {abs(gap):.0%} "
        f"{way} {what} for the year to {known.as_of - timedelta(round(days_ago)):%B %Y}."
    )
    yield Check(TRACKING, "caution", finding, _ADVICE)
