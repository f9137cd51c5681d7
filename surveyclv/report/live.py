"""A valuation's figures as references to the cells that follow the workbook's inputs.

The references carry the values, so the terminal shows the same tables and sentences.
`workbook.workings` writes the formulas that they refer to.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import astuple, dataclass, replace
from functools import cached_property

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.forecast.assumptions import Assumptions
from surveyclv.report.formats import EACH, HUNDREDTHS, WHOLE, Format, priced, rounded
from surveyclv.report.formulas import BLANK, Formula, Text, cell, phrase, provided, when
from surveyclv.report.headline import ENDS, FOR_LIFE, Line, ends, lines, money_word
from surveyclv.valuation.decision import Decision
from surveyclv.valuation.figures import Estimate
from surveyclv.valuation.rediscounting import relative_spend
from surveyclv.valuation.valuation import Valuation

NEW_VALUE, NEW_PURCHASES = ("new_customer", "value_5y"), ("new_customer", "purchases_5y")


@dataclass(frozen=True)
class InputCells:
    """The cells that every valuation in a workbook follows."""

    assumptions: Assumptions

    @property
    def margin(self) -> Formula:
        return cell("Margin", self.assumptions.margin)

    @property
    def cost(self) -> Formula:
        return cell("Cost", self.assumptions.acquisition_cost)

    @property
    def target(self) -> Formula:
        """The target return as text, such as 3:1."""
        return Formula('ROUND(Target,2)&":1"', f"{round(self.assumptions.target_return, 2):g}:1")

    def label(self, text: str) -> Text:
        """Return a label with the word for money in place of `{money}` at its start."""
        rest = text.removeprefix("{money}")
        return (
            text
            if rest == text
            else phrase("{}" + rest, cell("Money", money_word(self.assumptions)))
        )

    def in_words(self, amount: Formula, is_rounded: bool = True) -> Formula:
        """Return an amount of money for one customer as text."""
        sign, text, value = self.assumptions.currency, amount.text, amount.value
        if is_rounded:
            kind = rounded(EACH)
            text = f"FIXED({kind.rounding(text)},2*({kind.rounding(text)}<10))"
        else:
            kind = HUNDREDTHS if isinstance(value, str) or value % 1 else WHOLE
            text = f"FIXED({text},2*({text}<>INT({text})))"
        kind = priced(kind, sign)
        return phrase(
            "{}{}",
            kind.prefix,
            Formula(text, kind.spell(value).removeprefix(kind.prefix) if value != BLANK else BLANK),
        )


@dataclass(frozen=True, eq=False)
class LiveValuation:
    """One valuation's cells: the whole sample's, or a segment's, a wave's or a brand's."""

    valued: Callable[[], Valuation]
    prefix: str = ""
    """What its cells' names begin with. The whole sample has none, and alone has value for life."""
    share: float | None = None
    """Its share of the whole sample's customers, where it is a part of them."""
    keeps_retention: bool = False
    """Whether a stated pace keeps its own retention, whatever is typed."""

    @cached_property
    def valuation(self) -> Valuation:
        return self.valued()

    def without_draws(self) -> LiveValuation:
        """Keep what tables show, and free the draws: a hundred segments' would fill the memory."""
        for name in ("inputs", "retention", "lines", "decision", "spend"):
            getattr(self, name)
        for name in ("valuation", "counted", "base"):
            vars(self).pop(name, None)
        return self

    @cached_property
    def inputs(self) -> InputCells:
        return InputCells(self.valuation.assumptions)

    @cached_property
    def decision(self) -> Decision:
        return Decision.of(self.valuation)

    @cached_property
    def counted(self) -> Valuation:
        """The valuation that the decision rests on, which always has a new customer."""
        return self.valuation.with_newcomers

    @cached_property
    def base(self) -> Valuation:
        """The valuation that formulas start from: with nobody leaving, if retention is typed."""
        return self.valuation.retaining(1.0) if self.retention else self.valuation

    @cached_property
    def retention(self) -> Formula | None:
        """The input cell for retention, where the figures follow it."""
        forecast = self.valuation.forecast
        is_typed = forecast.paced and not self.keeps_retention
        return cell("Retention", forecast.kept_yearly) if is_typed else None

    @property
    def period(self) -> Text:
        """How much of a new customer's life counts."""
        whole = "over 5 years"
        return (
            when(self.retention.is_number, whole, "in the first year") if self.retention else whole
        )

    @cached_property
    def lines(self) -> dict[tuple[str, str], Line]:
        """Every line that the inputs could fill."""
        found = {line.key: line for line in lines(self.valuation)}
        if not self.valuation.new:
            known = found | {each.key: each for each in lines(self.counted) if each.key in _LEADS}
            found = {each.key: replace(each, figure=None) for each in lines(self.base, found)}
            found |= known
        return {
            key: line for key, line in found.items() if not (self.prefix and key[1] in FOR_LIFE)
        }

    def label(self, line: Line) -> Text:
        if self.retention and line.key in _LEADS:
            return phrase("{} {}", self.inputs.label(line.label.split(" over ")[0]), self.period)
        return self.inputs.label(line.label + line.marks)

    def cells(self, key: tuple[str, str]) -> list[Formula]:
        """Return a line's estimate, low and high."""
        return self._ends("_".join(key), self.lines[key].figure)

    def decided(self, name: str) -> list[Formula]:
        """Return one of `Decision`'s figures: its estimate, low and high, or just a chance."""
        figure = getattr(self.decision, name)
        if name.startswith("chance"):
            return [cell(self.prefix + name, figure)]
        if name == "payback_months" and figure:
            never = f"Over {12 * self.decision.years} months"
            return self._named(
                name, [never if month is None else month for month in astuple(figure)]
            )
        return self._ends(name, figure)

    @property
    def money(self) -> Format:
        """The format of an amount for one customer."""
        return self.lines[NEW_VALUE].format

    @cached_property
    def spend(self) -> Formula:
        spend = self.base.spend
        return cell(f"{self.prefix}SpendUsed", float(spend.repeat) if spend else None)

    @property
    def customers(self) -> Formula:
        size = self.base.scale.customers
        return cell(f"{self.prefix}Customers", None if size is None else float(size))

    @property
    def spend_by_all(self) -> Formula:
        """The spend if every existing customer made one purchase."""
        takings, spend, size = self.base.scale.revenue_per_purchase, self.spend, self.customers
        value = None if takings is None else float(takings)
        if BLANK not in (spend.value, size.value):
            value = spend.value * size.value
        return cell(f"{self.prefix}SpendByAll", value)

    @cached_property
    def relative_spend(self) -> Floats:
        return relative_spend(self.base)

    def staying(self, is_new: bool) -> Formula:
        """Return the typed retention. With none, a newcomer's first year is all that counts."""
        retention, otherwise = self.retention, Formula(str(int(not is_new)), int(not is_new))
        return when(retention.is_number, retention, otherwise) if retention else Formula("1", 1)

    def by_period(self, column: str, is_fading: bool = True) -> Floats:
        """Return one customer's purchases in each period: "New", "Existing" or "Weighted".

        Unless they are fading, they are as before any typed retention.
        """
        stream = self.base.new if column == "New" else self.base.existing
        assert stream
        kept = float(self.staying(column == "New").value) ** (stream.timeline.years * is_fading)
        size = self.relative_spend if column == "Weighted" else 1
        return stream.by_period.estimate * kept * size

    def within(self, start: float, end: float) -> str:
        """Return a formula that is 1 for each period from one month to another, and 0 otherwise."""
        return f"({self.prefix}PeriodEnd>{start:.15g})*({self.prefix}PeriodEnd<={end:.15g})"

    def during(self, start: float, end: float, column: str, *factors: Formula) -> Formula:
        """Return the purchases from one month to another, not discounted, times some cells."""
        total = f"SUMPRODUCT({self.within(start, end)}*{self.prefix}{column}Purchases)"
        text = "*".join([*(factor.text for factor in factors), total])
        needed = [*factors, *([self.retention] if self.retention and end > 12 else [])]
        if needed:
            text = provided(",".join(each.text for each in needed), text)
        if any(each.value == BLANK for each in needed):
            return Formula(text, BLANK)
        purchases = self.base.forecast.timeline.within(start, end) @ self.by_period(column)
        return Formula(text, float(purchases * np.prod([factor.value for factor in factors])))

    def _ends(self, name: str, figure: Estimate | None) -> list[Formula]:
        return self._named(name, list(ends(figure)) if figure else [BLANK] * 3)

    def _named(self, name: str, values: list[float | str]) -> list[Formula]:
        names = (self.prefix + name + f"_{end.lower()}" * (end != ENDS[0]) for end in ENDS)
        return list(map(cell, names, values))


_LEADS = (NEW_VALUE, NEW_PURCHASES)
