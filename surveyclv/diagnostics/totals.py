"""Whether the business's own totals can be squared with the customers."""

from collections.abc import Iterator

import numpy as np

from surveyclv.diagnostics.check import Check
from surveyclv.forecast.uncertain import CHANCE, Uncertain
from surveyclv.valuation.valuation import Valuation

_TOPIC = "Your totals"
_AGREE, _LOGS_AGREE = 1.5, 1.2
_ADVICE = (
    "Check that your totals cover the same customers as the data, with orders on one day counted "
    "once."
)


def check_totals(valuation: Valuation, gap: Uncertain | None) -> Iterator[Check]:
    """Yield a caution if totals and data disagree. `gap` is booked over implied orders."""
    known, scale, customers = valuation.known, valuation.scale, valuation.forecast.customers
    size = known.customer_count or float(scale.customers or np.inf)
    # A size that is worked out from other totals is only an estimate.
    if size * (1 if known.customer_count else _AGREE) < len(customers):
        finding = f"The data hold more customers than the {size:,.0f} that your totals imply."
        yield Check(_TOPIC, "caution", finding, _ADVICE)
    elif gap and scale.buying:
        # Chance alone can put a small survey far out.
        by_chance = 1.96 * scale.buying.sources[CHANCE]
        agreeing = _LOGS_AGREE if known.is_covered_by(customers) else _AGREE
        if abs(np.log(float(gap))) > max(np.log(agreeing), by_chance):
            finding = (
                f"Your books show {float(gap):,.2f} times the orders that the data imply. "
                "The figures follow the books, which cannot show how long customers stay."
            )
            yield Check(_TOPIC, "caution", finding, _ADVICE)


def gap_notes(gap: Uncertain | None) -> list[str]:
    """Return the note on how far the data alone are from the books, if they differ at all."""
    if not gap or abs(excess := 1 / float(gap) - 1) < 0.005:
        return []
    return [
        f"The customers imply {abs(excess):.0%} {'more' if excess > 0 else 'fewer'} orders than "
        "your books show. Purchases and values are calibrated to the books."
    ]
