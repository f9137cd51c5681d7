"""What the figures mean and how far to trust them, in sentences that need no statistics.

None quotes an amount of money, so they stay true when a workbook's inputs are changed.
"""

import math
from collections.abc import Iterator

import numpy as np

from surveyclv.inference.limits import NO_DROPOUT
from surveyclv.report.content import Passage
from surveyclv.report.headline import worth
from surveyclv.report.risks import sensitivity_table
from surveyclv.units import MONTH, describe_span
from surveyclv.valuation.analysis import Analysis

TITLE = "What the customers are worth"
RANGES = "Low and High are the ends of a 95% range."
REVENUE = "revenue, before any costs"
OF_SPEND = "of spend, before the cost of winning customers"
NO_SPEND = "No spend is known, so the figures are purchases."
LATER = (
    "Of their value for life, {} comes later still. That part is extrapolation: budget on five "
    "years."
)
COVERED = "Totals cover {}, and nobody who has yet to buy."
_FEW_MONTHS = 30


def meaning(analysis: Analysis) -> Passage:
    active = analysis.figures["per_customer"]["p_alive"]
    new, ahead = analysis.figures["new_customer"], repeats(analysis)
    if "clv" in new and new["clv"].estimate > 0:
        ahead += " " + LATER.format(f"{1 - new['value_5y'].estimate / new['clv'].estimate:.0%}")
    elif "lifetime_discounted" not in new:
        ahead += f" {_why_not_for_life(analysis)}"
    covered = COVERED.format(analysis.population)
    if _is_only_a_sample(analysis):
        covered += " They are not scaled up to the whole customer base."
    still = (
        f"About {active.estimate:.0%} of existing customers are still active, which means that "
        "they have not stopped buying for good. The average includes those who have, and no "
        "first purchase."
    )
    return Passage("What this means", [ahead, still, covered])


def repeats(analysis: Analysis) -> str:
    times = analysis.figures["new_customer"]["purchases_5y"].estimate
    return f"A new customer makes a first purchase and about {times:,.1f} more in five years."


def _why_not_for_life(analysis: Analysis) -> str:
    if analysis.fit.limit == NO_DROPOUT:
        return "Value for life is not given: the data do not show when customers stop buying."
    return "Value for life is not given: with no discount, it has no limit."


def fixed(analysis: Analysis) -> str:
    """For sheets that do not follow the input cells."""
    return f"{basis(analysis)} This sheet does not follow changes on the Assumptions sheet."


def trust(analysis: Analysis) -> Passage:
    new = analysis.figures["new_customer"][worth(analysis)]
    lower, higher = (abs(end / max(new.estimate, 1e-300) - 1) for end in (new.low, new.high))
    sentences = [
        f"Chance alone could make a new customer's five-year figure {lower:.0%} lower or "
        f"{higher:.0%} higher.",
        _largest_risk(analysis, max(lower, higher)),
        _calibration(analysis),
    ]
    if (longest := _months_seen(analysis)) < _FEW_MONTHS:
        sentences.append(
            f"The data show only about {describe_span(longest * MONTH)} of any customer's life, so "
            "much of the five years is projection too."
        )
    cautions = [f"Caution: {c.finding}" for c in analysis.checks if c.status != "ok"]
    sentences += cautions or ["The checks found nothing wrong, but they cannot rule that risk out."]
    return Passage("How far to trust it", sentences)


def next_steps(analysis: Analysis) -> Passage:
    def steps() -> Iterator[str]:
        yield from (f"{c.topic}: {c.advice}" for c in analysis.checks if c.advice)
        if analysis.is_survey and not analysis.books.has_sales:
            yield "Last year's order count removes most of the total's risk (--orders-last-year)."
        if _is_only_a_sample(analysis):
            yield "For the whole base, give its size (--active-customers or --customer-count)."
        if worth(analysis) != "value_5y":
            yield "For money, give the spend on a purchase (--spend, or the Assumptions sheet)."
        elif analysis.assumptions.margin is None:
            yield "To turn revenue into margin, give --margin or use the Assumptions sheet."

    return Passage("What to do next", list(steps()))


def withheld(analysis: Analysis) -> Passage:
    gravest = analysis.checks[0]
    return Passage("No figures are given, as they would mislead", [gravest.finding, gravest.advice])


def basis(analysis: Analysis) -> str:
    """What the money is."""
    assumptions = analysis.assumptions
    if "value_5y" not in analysis.figures["total"]:
        return NO_SPEND
    money = (
        REVENUE
        if assumptions.margin is None
        else f"margin, at {percent(assumptions.margin)} {OF_SPEND}"
    )
    return f"Money is {money}, discounted at {percent(assumptions.discount)} a year."


def percent(share: float) -> str:
    return f"{share * 100:.4g}%"


def _months_seen(analysis: Analysis) -> int:
    """The longest that the data follow anyone."""
    customers = analysis.customers
    days = np.where(customers.first_unrecorded, customers.counted_days, customers.first_max)
    return max(round(days.max() / MONTH), 1)


def _is_only_a_sample(analysis: Analysis) -> bool:
    return analysis.is_survey and not (analysis.books.has_size or analysis.books.has_sales)


def _largest_risk(analysis: Analysis, chance: float) -> str:
    future = (
        "The largest risk is that the future differs from the past: no range allows for new "
        "prices, competitors or seasons."
    )
    if not analysis.sensitivity:
        return future
    doubt, new, total = sensitivity_table(analysis).frame.iloc[0]
    largest = max(abs(new), abs(total))
    if largest < chance / 2 and largest < 0.1:
        most = math.floor(100 * largest) + 1
        return f"{future} Each doubt that was tested moves the figures by less than {most}%."
    return (
        f"The largest risk is not in the ranges: that {doubt[0].lower()}{doubt[1:]}. A new "
        f"customer's five-year figure would then be {_change(new)}, and the total for the "
        f"next {describe_span(analysis.assumptions.horizon_days)} {_change(total)}."
    )


def _change(change: float) -> str:
    if abs(change) < 0.005:
        return "unchanged"
    return f"{abs(change):.0%} {'higher' if change > 0 else 'lower'}"


def _calibration(analysis: Analysis) -> str:
    figures = analysis.figures
    if figures["new_customer"]["purchases"].calibrated:
        return "Purchases and money are calibrated to last year's sales in the books."
    if analysis.books.has_sales:
        if analysis.headline.scale.spend is not None:
            return "Money is calibrated to last year's sales. One customer's purchases are not."
        return "Totals are calibrated to last year's sales. One customer's figures are not."
    source = "what respondents remember" if analysis.is_survey else "the recorded purchases"
    return f"The figures rest on {source}, and are not calibrated to the books."
