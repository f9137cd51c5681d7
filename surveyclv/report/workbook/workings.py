"""The formulas that carry the input cells through to one valuation's figures.

An estimate is a discounted sum over a timeline of purchases.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from surveyclv.forecast.assumptions import MONEY
from surveyclv.forecast.timeline import MONTHS
from surveyclv.report.content import Block, Passage, Section, Table
from surveyclv.report.formats import HUNDREDTHS, PLAIN, PRECISE, WHOLE
from surveyclv.report.formulas import BLANK, Formula, cell, literal, provided, when
from surveyclv.report.headline import ENDS, GROUPS, STAYING, Line, money_word
from surveyclv.report.live import NEW_PURCHASES, NEW_VALUE, LiveValuation
from surveyclv.report.subject import Subject
from surveyclv.report.workbook.ranges import Ranges, multiples
from surveyclv.valuation.decision import percentiles, value_so_far
from surveyclv.valuation.rediscounting import UNDISCOUNTED, exact_sum, weights

# LibreOffice makes an error of a power too small to hold.
_FACTOR = "EXP(-MIN(LN(1+Rate)*([From month]+[To month])/24,500))"
_PURPOSE = (
    "These tables carry the Assumptions sheet through to every figure, with no rounding. There is "
    "nothing to type here. Purchases come from the analysis, and all that is money is a formula."
)
_WITHOUT_RETENTION = ("purchases", "value", "revenue", "customers")


def workings_sections(subject: Subject) -> Iterator[Section]:
    word = money_word(subject.inputs.assumptions)
    money = Formula('IF(ISNUMBER(Margin),"Margin","Revenue")', word, "Money")
    blocks: list[Block] = [Passage("", [_PURPOSE]), Passage("What money is", [money])]
    ranges = []
    if business := subject.business:
        blocks += business.workings()
    for whose, live in subject.valuations:
        workings = Workings(subject, whose, live)
        blocks += workings.tables()
        ranges.append(workings.ranges.table(workings.whose))
        live.without_draws()
    ranges += [business.outcomes.table()] if business else []
    yield Section("Workings", "How the live figures are worked out", blocks, is_printed=False)
    yield Section("Ranges", "How the live ranges are worked out", ranges, is_printed=False)


class Workings:
    """The tables that define the cells to which one `LiveValuation` refers."""

    def __init__(self, subject: Subject, whose: str, live: LiveValuation) -> None:
        self.subject, self.whose, self.live = subject, whose and f"{whose}: ", live
        self.ranges = Ranges(live)
        self.prefix = live.prefix
        self.rate = subject.inputs.assumptions.discount
        spend, kept = live.spend.value, subject.inputs.assumptions.kept
        self.each = cell(f"{self.prefix}Each", None if spend == BLANK else spend * kept)
        self.so_far = value_so_far(live.counted)

    def tables(self) -> Iterator[Table]:
        parts = (self._factors, self._figures, self._decision, self._new_value, self._outcomes)
        for table in (part() for part in (*parts, self._periods)):
            yield replace(table, name=self.prefix + table.name, title=f"{self.whose}{table.title}")

    def _factors(self) -> Table:
        live, base = self.live, self.live.base
        spend, customers, by_all = live.spend, live.customers, live.spend_by_all
        count = literal(customers.value).text
        if not self.prefix:
            seen = 1 / float(base.forecast.ever_bought)
            count = f"IF(ISNUMBER(CustomerCount),CustomerCount*{seen!r},{count})"
        elif live.share is not None:
            count = provided("Customers", f"Customers*{live.share!r}")
        takings = base.scale.revenue_per_purchase
        by_revenue = literal(None if takings is None else float(takings)).text
        both = f"{spend.text},{customers.text}"
        formulas = {
            "Spend on one purchase": (
                spend,
                f"IF(ISNUMBER(Spend),Spend,{literal(spend.value).text})",
            ),
            "Value of one purchase": (self.each, provided(spend.text, f"{spend.text}*Kept")),
            "A first purchase, as a multiple of that": (
                cell(f"{self.prefix}FirstPrice", base.first_price),
                f"IF(ISNUMBER(Spend),1,{base.first_price!r})",
            ),
            "Customers": (customers, count),
            "Spend on one purchase by every one of them": (
                by_all,
                f"IF(COUNT({both})=2,PRODUCT({both}),{by_revenue})",
            ),
        }
        rows = [(item, _defined(target, text)) for item, (target, text) in formulas.items()]
        frame = pd.DataFrame(rows, columns=["Item", "Value"])
        return Table("factors", "From the assumptions", frame, {"Value": HUNDREDTHS})

    def _figures(self) -> Table:
        live, rows = self.live, []
        for line in live.lines.values():
            cells = live.cells(line.key)
            steps: Sequence[Formula | None] = [None] * 3
            if line in self.ranges.lines:
                place = self.ranges.place(line, not self.prefix and bool(self.subject.given_count))
                steps = [self._sum(line), *place]
                texts = [self._estimate(line), *self.ranges.ends(line)]
            elif live.retention:
                texts = [provided("Retention", f"Retention^{1 + STAYING.index(line.name)}")] * 3
            else:
                texts = [literal(each.value).text for each in cells]
            rows.append(
                (GROUPS[line.group], live.label(line), *map(_defined, cells, texts), *steps)
            )
        frame = pd.DataFrame(rows, columns=["Who", "Figure", *ENDS, "Purchases", "Row", "Step"])
        formats = dict.fromkeys([*ENDS, "Purchases", "Step"], PRECISE) | {"Row": WHOLE}
        note = (
            "Purchases are one customer's, discounted for money, and corrected for discounting "
            "whole periods at their middle. Row and Step are a place on the Ranges sheet."
        )
        return Table("figures", "Every figure", frame, formats, note)

    def _estimate(self, line: Line) -> str:
        live, prefix, is_total = self.live, self.prefix, line.group == "total"
        if line.name == "clv":
            parts = [live.cells((line.group, name))[0].text for name in ("value_5y", "beyond_5y")]
            return provided(",".join(parts), "+".join(parts))
        factors = [live.customers.text] * is_total
        if line.is_money:
            spend = live.spend_by_all if is_total else live.spend
            factors = [spend.text, *["Kept"] * (line.name != "revenue")]
        has_first = line.group == "new_customer" and line.name in MONEY
        amount = {"customers": "1", "active": f"{prefix}per_customer_p_alive"}.get(
            line.name, f"({prefix}FirstPrice+[Purchases])" if has_first else "[Purchases]"
        )
        is_known = line.key in (NEW_VALUE, NEW_PURCHASES) or (
            line.name in _WITHOUT_RETENTION and line.group != "new_customer"
        )
        needed = [*factors, *["Retention"] * bool(live.retention and not is_known)]
        product = "*".join([*factors, amount])
        return provided(",".join(needed), product) if needed else product

    def _sum(self, line: Line) -> Formula | None:
        live, name = self.live, line.name
        stretch = live.base.forecast.timeline.stretches.get(UNDISCOUNTED.get(name, name))
        if stretch is None:
            return None
        column = "Weighted" if line.is_money else "Existing"
        column = "New" if line.group == "new_customer" else column
        terms = [live.within(*stretch), f"{self.prefix}{column}Purchases"]
        terms += [f"{self.prefix}Factor"] * (name not in UNDISCOUNTED)
        correction = self._correction(column, name)
        total = weights(live.base, name, self.rate) @ live.by_period(column)
        factor = repr(correction)
        if column == "Weighted":
            factor = f"IF(ISNUMBER(Spend),{self._correction('Existing', name)!r},{factor})"
        return Formula(f"{factor}*SUMPRODUCT({'*'.join(terms)})", float(correction * total))

    def _correction(self, column: str, name: str) -> float:
        """Return the ratio of exact discounting to discounting each period at its middle."""
        base = self.live.base
        rough = weights(base, name, self.rate) @ self.live.by_period(column, is_fading=False)
        return (
            float(exact_sum(base, column == "New", name, column == "Weighted") / rough)
            if rough
            else 1.0
        )

    def _decision(self) -> Table:
        live, prefix = self.live, self.prefix
        estimate, *ends = values = [each.text for each in live.cells(NEW_VALUE)]
        known = f"{estimate},Cost"
        never = literal("Over 60 months")
        if live.retention:
            never = when(live.retention.is_number, never, "Over 12 months")

        def chance(bar: str) -> list[str]:
            stretch = f"IF({bar}<{estimate},{prefix}StretchLow,{prefix}StretchHigh)"
            share = f"SUMPRODUCT(--({prefix}Outcomes*{stretch}>LN({bar}/{estimate})))/100"
            return [provided(known, f"IF({estimate}*Cost>0,{share},--({estimate}>0))")]

        formulas = {
            "most_to_pay": [provided(value, f"{value}/Target") for value in values],
            "return_on_cost": [f'IFERROR({value}/Cost,"{BLANK}")' for value in values],
            "payback_months": [
                provided(known, f"IF(MAX({curve})<Cost,{never.text},SUMPRODUCT(--({curve}<Cost)))")
                for curve in (f"{prefix}SoFar{end}" for end in ("Estimate", "High", "Low"))
            ],
            "chance_of_paying": chance("Cost"),
            "chance_of_target": chance("Cost*Target"),
        }
        rows: list[Sequence[object]] = [
            (
                name.replace("_", " ").capitalize(),
                *[*map(_defined, live.decided(name), texts), None, None][:3],
            )
            for name, texts in formulas.items()
        ]
        logs = np.log(multiples(self.so_far[-1].bounds())).tolist()
        stretches = (
            Formula(f"IFERROR(LN({end}/{estimate})/{log!r},1)", 1, f"{prefix}Stretch{side}")
            for end, log, side in zip(ends, logs, ENDS[1:], strict=True)
        )
        rows.append(("Width of the range, against the analysis's", None, *stretches))
        frame = pd.DataFrame(rows, columns=["Figure", *ENDS])
        return Table("decision", "Winning a customer", frame, dict.fromkeys(ENDS, HUNDREDTHS))

    def _new_value(self) -> Table:
        prefix, each, figures = self.prefix, self.each, self.so_far.bounds()
        repeats = f"SUMPRODUCT(({prefix}PeriodEnd<=[Month])*{prefix}NewPurchases*{prefix}Factor)"
        so_far = (
            f"{each.text}*({prefix}FirstPrice+{self._correction('New', 'value_5y')!r}*{repeats})"
        )
        rows = []
        for month, values, ends in zip(
            MONTHS, figures.T.tolist(), multiples(figures).T.tolist(), strict=True
        ):
            texts = (
                f"[Estimate]*{m!r}^{prefix}Stretch{side}"
                for m, side in zip(ends, ENDS[1:], strict=True)
            )
            cells = (
                Formula(provided(each.text, text), BLANK if each.value == BLANK else value)
                for text, value in zip([so_far, *texts], values, strict=True)
            )
            rows.append((month, *cells))
        return Table(
            "new_value",
            "A new customer's discounted value so far",
            pd.DataFrame(rows, columns=["Month", *ENDS]),
            {"Month": WHOLE} | dict.fromkeys(ENDS, HUNDREDTHS),
            ranges={f"{prefix}SoFar{end}": (end,) for end in ENDS},
        )

    def _outcomes(self) -> Table:
        values = self.so_far[-1].clip(1e-300), self.ranges.typed_value
        own, typed = (np.log(percentiles(each) / float(each)) for each in values)
        # A typed spend changes their shape. The decision's formulas see to their width.
        own_ends, typed_ends = (np.abs(np.log(multiples(each.bounds()))) + 1e-12 for each in values)
        typed *= np.where(typed < 0, *(own_ends / typed_ends))
        cells = [
            Formula(f"IF(ISNUMBER(Spend),{a!r},{b!r})", b)
            for a, b in zip(typed.tolist(), own.tolist(), strict=True)
        ]
        frame = pd.DataFrame(cells[start : start + 5] for start in range(0, len(cells), 5))
        frame.columns = headings = [f"+{step}" for step in range(1, 6)]
        frame.insert(0, "Percentile", range(0, 100, 5))
        return Table(
            "outcomes",
            "100 equally likely outcomes of a new customer's value",
            frame,
            {"Percentile": WHOLE} | dict.fromkeys(headings, PRECISE),
            "Each is the logarithm of a multiple of the estimate.",
            ranges={f"{self.prefix}Outcomes": (headings[0], headings[-1])},
        )

    def _periods(self) -> Table:
        live, timeline = self.live, self.live.base.forecast.timeline
        names = (UNDISCOUNTED.get(name, name) for _, name in live.lines)
        last = max(timeline.stretches[name][1] for name in names if name in timeline.stretches)
        weighted = [
            Formula(f"IF(ISNUMBER(Spend),1,{size!r})*[Existing]", purchases)
            for size, purchases in zip(
                live.relative_spend.tolist(),
                live.by_period("Weighted").tolist(),
                strict=True,
            )
        ]
        columns: dict[str, tuple[str, Any]] = {
            "PeriodStart": ("From month", timeline.months[:-1]),
            "PeriodEnd": ("To month", timeline.months[1:]),
            "Factor": (
                "Discount factor",
                [Formula(_FACTOR, f) for f in timeline.factors(self.rate).tolist()],
            ),
            "NewPurchases": ("New", self._purchases("New")),
            "ExistingPurchases": ("Existing", self._purchases("Existing")),
            "WeightedPurchases": ("Weighted", weighted),
        }
        frame = pd.DataFrame(dict(columns.values()))[timeline.within(0, last)]
        return Table(
            "periods",
            "Repeat purchases in each period, by one customer",
            frame,
            dict(zip(frame.columns, [PLAIN, PLAIN, *[PRECISE] * 4], strict=True)),
            "Weighted counts an existing customer's purchases by how much they spend, beside the "
            "average. It equals Existing once one spend is typed for everyone.",
            ranges={self.prefix + name: (heading,) for name, (heading, _) in columns.items()},
        )

    def _purchases(self, column: str) -> list[float] | list[Formula]:
        live, values = self.live, self.live.by_period(column).tolist()
        if not live.retention:
            return list(values)
        staying = f"MAX({live.staying(column == 'New').text},1E-99)"
        share = f"EXP(MAX(LN({staying})*INT([From month]/12),-100))"
        paces = live.by_period(column, is_fading=False).tolist()
        return [
            Formula(f"{pace!r}*{share}", value) for pace, value in zip(paces, values, strict=True)
        ]


def _defined(reference: Formula, text: str) -> Formula:
    """Return the cell that a reference is to."""
    return Formula(text, reference.value, reference.text)
