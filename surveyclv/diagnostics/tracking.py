"""Whether the model follows the sales of the last few years."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from surveyclv.diagnostics.check import Check
from surveyclv.model import priors
from surveyclv.units import YEAR

TRACKING = "Past sales"
_ADVICE = (
    "Look for what it does not know of, such as a price rise, a new outlet, a closure, or sales "
    "that are not to these customers. The forecast starts from the latest year."
)


def check_tracking(what: str, sales: pd.DataFrame, source: str) -> Iterator[Check]:
    """Yield a caution if, in a recent whole year, the `actual` sales part from those `expected`."""
    widest, years = priors.PARTING
    ago = (sales["recent"] - sales["recent"].min() + 5) // YEAR
    totals = sales.assign(days=sales["distant"] - sales["recent"]).groupby(ago).sum()
    totals = totals[(totals.index < years) & (totals["days"] > 0.9 * YEAR)]
    gaps = (totals["expected"] / totals["actual"].clip(lower=1e-100)).to_numpy() - 1
    by_chance = 3 / np.sqrt(totals["expected"].to_numpy() + 1) * (what == "orders")
    if (excess := np.abs(gaps) - np.maximum(widest, by_chance)).max(initial=0) <= 0:
        return
    worst = int(excess.argmax())
    when = ("the latest year", "the year before last", "the year before that")[
        int(totals.index[worst])
    ]
    finding = (
        f"The model parts from {source}: for {when}, it gives {abs(gaps[worst]):.0%} "
        f"{'more' if gaps[worst] > 0 else 'less' if what == 'revenue' else 'fewer'} {what}."
    )
    yield Check(TRACKING, "caution", finding, _ADVICE)
