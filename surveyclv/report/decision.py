"""The three answers that lead a report: the value, the most to pay, and whether a cost pays."""

from __future__ import annotations

from surveyclv.report.content import Card, Passage
from surveyclv.report.formats import CHANCE, FEW, MONTHS, rounded
from surveyclv.report.formulas import BLANK, Formula, Text, as_percent, of_cells, phrase, when
from surveyclv.report.live import NEW_PURCHASES, NEW_VALUE, LiveValuation
from surveyclv.valuation.rediscounting import weights

RETENTION = "“Not gone for good” is the model's estimate of who may yet buy, even after years away."
ON_ASSUMPTIONS = of_cells(" on the Assumptions sheet")
_EXAMPLE_MARGIN = 0.3


def answers(live: LiveValuation) -> tuple[Card, Card, Card]:
    """Return a new customer's value, the most to pay for one, and the payback."""
    return _value(live), _most_to_pay(live), _payback(live)


def decision_passage(live: LiveValuation) -> Passage:
    """Return the answers that are known, as sentences."""
    known = (each for each in answers(live) if each.figure.value != BLANK)
    return Passage("", list(map(str, known)))


def prompt(live: LiveValuation, where: Text = ON_ASSUMPTIONS) -> Formula:
    """Return what must still be typed for a payback, or nothing."""
    spend, cost = "the spend on one purchase", "what it costs to win a customer"
    has_spend, has_cost = live.spend.is_number, live.inputs.cost.is_number
    of_spend, of_cost, of_both = (
        phrase("For payback, type {}{}.", what, where)
        for what in (spend, cost, f"{spend} and {cost}")
    )
    return when(has_spend, when(has_cost, "", of_cost), when(has_cost, of_spend, of_both))


def _value(live: LiveValuation) -> Card:
    inputs, value, repeats = live.inputs, live.cells(NEW_VALUE), live.cells(NEW_PURCHASES)
    has_money = value[0].is_number
    counts = (in_digits(each) for each in repeats[1:])
    money = when(inputs.margin.is_number, "Margin", "Revenue before any costs")
    what = when(has_money, "value", "repeat purchases")
    return Card(
        phrase("A new customer's {} {}", what, live.period),
        when(has_money, value[0], repeats[0]),
        live.money if has_money.value else live.lines[NEW_PURCHASES].format,
        when(has_money, _between(*map(inputs.in_words, value[1:])), _between(*counts)),
        when(
            has_money,
            phrase("{}, with the first purchase, at today's prices.", money),
            "No spend is known, so there is no value in money.",
        ),
    )


def _most_to_pay(live: LiveValuation) -> Card:
    inputs, (most, *ends) = live.inputs, live.decided("most_to_pay")
    before_costs = phrase(
        f"Multiply by your margin: at {_EXAMPLE_MARGIN:.0%}, pay at most {{}}. ",
        inputs.in_words(most * _EXAMPLE_MARGIN),
    )
    caption = phrase(
        "{}For a {} return {}.",
        when(inputs.margin.is_number, "", before_costs),
        inputs.target,
        live.period,
    )
    in_purchases = phrase(
        "For a {} return, the margin on {} purchases. For an amount, type the spend on one{}.",
        inputs.target,
        in_digits(_affordable(live)),
        ON_ASSUMPTIONS,
    )
    return Card(
        phrase(
            "The most to pay to win one{}",
            when(most.is_number, when(inputs.margin.is_number, "", ", if sales cost nothing")),
        ),
        most,
        live.money,
        when(most.is_number, _between(*map(inputs.in_words, ends))),
        when(most.is_number, caption, in_purchases),
    )


def _affordable(live: LiveValuation) -> Formula:
    """Return the most to pay as a number of purchases, for when no spend is known."""
    terms, assumptions = f"{live.prefix}NewPurchases*{live.prefix}Factor", live.inputs.assumptions
    repeats = weights(live.base, "value_5y", assumptions.discount) @ live.by_period("New")
    text = f"((1+SUMPRODUCT({live.within(0, 60)}*{terms}))/Target)"
    return Formula(text, float(1 + repeats) / assumptions.target_return)


def _payback(live: LiveValuation) -> Card:
    inputs, (months, soonest, latest) = live.inputs, live.decided("payback_months")
    (pays,), (meets_target,) = map(live.decided, ("chance_of_paying", "chance_of_target"))
    cost = phrase("Payback on a cost of {}", inputs.in_words(inputs.cost, is_rounded=False))
    multiple = live.decided("return_on_cost")[0]
    tenths = BLANK if multiple.value == BLANK else f"{multiple.value:,.1f}"
    caption = phrase(
        "It returns {}:1. Chance that it pays for itself: {}. Chance of {} or better: {}.",
        Formula(f'IFERROR(FIXED({multiple.text},1),"{BLANK}")', tenths),
        chance_in_words(pays),
        inputs.target,
        chance_in_words(meets_target),
    )
    never = Formula(f"LOWER({latest.text})", str(latest).lower())
    unit = when(Formula(f"{latest.text}=1", latest.value == 1), "month", "months")
    latest_in_words = when(latest.is_number, phrase("{} {}", latest, unit), never)
    between = when(soonest.is_number, _between(soonest, latest_in_words), "even at best")
    is_at_once = Formula(f"{latest.text}=0", latest.value == 0)
    between = when(is_at_once, "even at worst", between)
    return Card(
        when(inputs.cost.is_number, cost, "Payback on the cost of winning one"),
        months,
        MONTHS,
        when(pays.is_number, between),
        when(pays.is_number, caption, prompt(live)),
    )


def _between(low: Text, high: Text) -> Formula:
    return phrase("95% range {} to {}", low, high)


def in_digits(number: Formula) -> Formula:
    """Return a number of purchases as text."""
    kind = rounded(FEW)
    text = kind.rounding(number.text)
    return Formula(f"FIXED({text},({text}<10)+({text}<1))", kind.spell(number.value))


def chance_in_words(share: Formula) -> Formula:
    """Return a chance as text, which never claims certainty."""
    rest = f'IF({share.text}<0.01,"{CHANCE.spell(0)}",{as_percent(share).text})'
    return Formula(f'IF({share.text}>0.99,"{CHANCE.spell(1)}",{rest})', CHANCE.shown(share.value))
