"""Segments, waves, brands or rates of retention side by side, following the workbook's inputs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from surveyclv.report.content import Block, Chart, Table
from surveyclv.report.decision import prompt
from surveyclv.report.formats import CHANCE, MONTHS, WHOLE, Format
from surveyclv.report.formulas import Formula, phrase, when
from surveyclv.report.headline import ENDS, GROUPS, label
from surveyclv.report.live import NEW_PURCHASES, NEW_VALUE, LiveValuation
from surveyclv.report.subject import Row

SIZE = "In the data"
Column = tuple[Sequence[object], Format]
BOUGHT_AGAIN = "new_customer", "bought_again_1y"
_OVER_HORIZON = "new_customer", "value"


@dataclass(frozen=True)
class Comparison:
    name: str
    """What its tables' and charts' names begin with."""
    heading: str
    rows: Sequence[Row]
    has_totals: bool = True

    @property
    def first(self) -> LiveValuation:
        return self.rows[0].live

    @property
    def lead(self) -> tuple[str, str]:
        """The figure to lead with: money, or purchases where no spend is known."""
        has_money = any(row.live.lines[NEW_VALUE].figure for row in self.rows)
        return NEW_VALUE if has_money else NEW_PURCHASES

    def blocks(self) -> list[Block]:
        new, *total = self.charts()
        return [self.new_customers(), new, self.existing_customers(), *total]

    def new_customers(self, is_brief: bool = False) -> Table:
        """Return what a new customer is worth, what may be paid for one, and their retention."""
        columns = self.decisions() | self.retention() | ({} if is_brief else self.over_horizon())
        return self.table("new", GROUPS["new_customer"], columns, self.note)

    def brief(self) -> Table:
        """Return `new_customers` for a terminal, which shows no notes."""
        title = f"A new customer, {self.first.period}"
        return replace(self.new_customers(is_brief=True).filled, title=title)

    def decisions(self) -> dict[str, Column]:
        return {
            **self.figure(self.lead, has_range=True),
            **self.figure(NEW_VALUE),
            "Most to pay": (self._decided("most_to_pay"), self.first.money),
            "Payback": (self._decided("payback_months"), MONTHS),
            "Chance that it pays": (self._decided("chance_of_paying"), CHANCE),
        }

    def retention(self) -> dict[str, Column]:
        """Return the share who buy again within a year, where the data show it."""
        return self._if_any(BOUGHT_AGAIN)

    def over_horizon(self, heading: str = "{}") -> dict[str, Column]:
        """Return a new customer's value over the horizon, where a spend is known."""
        return self._if_any(_OVER_HORIZON, heading)

    def _if_any(self, key: tuple[str, str], heading: str = "{}") -> dict[str, Column]:
        is_shown = any(key in row.live.lines for row in self.rows)
        return self.figure(key, heading=heading) if is_shown else {}

    @property
    def note(self) -> Formula:
        cost = self.first.inputs.cost
        in_words = self.first.inputs.in_words(cost, is_rounded=False)
        return phrase(
            "A new customer's figures are {}, and the most to pay is for a {} return. {}{}",
            self.first.period,
            self.first.inputs.target,
            when(
                cost.is_number,
                phrase(
                    "Payback is on a cost of {}, which “pays” if the value is above it. ", in_words
                ),
            ),
            prompt(self.first),
        )

    def existing_customers(self) -> Table:
        lines = self.first.lines
        keys = [("per_customer", name) for name in ("p_alive", "purchases", "revenue", "value_5y")]
        columns = {
            heading: column
            for key in keys
            if key in lines
            for heading, column in self.figure(key).items()
        }
        if self.has_totals:
            columns |= self.figure(self.total, has_range=True, heading="All of them: {}")
        return self.table("existing", GROUPS["per_customer"], columns)

    @property
    def total(self) -> tuple[str, str]:
        """The total to lead with."""
        lines = self.first.lines
        keys = (("total", name) for name in ("value_5y", "purchases_5y", "revenue", "value"))
        return next((k for k in keys if k in lines and lines[k].figure), ("total", "purchases"))

    def charts(self) -> Iterator[Chart]:
        for key in (self.lead, self.total)[: 1 + self.has_totals]:
            columns = self.figure(key, has_range=True)
            axis, name = next(iter(columns)), "_".join(key)
            title = f"{GROUPS[key[0]]}, with 95% ranges"
            table = self.table(name, title, dict(zip(ENDS, columns.values(), strict=True)))
            yield Chart(table.name, title, "bar", table, ENDS[:1], axis, band=ENDS[1:])

    def figure(
        self, key: tuple[str, str], has_range: bool = False, heading: str = "{}"
    ) -> dict[str, Column]:
        """Return the columns of one figure, by heading."""
        lines = [row.live.lines.get(key) for row in self.rows]
        first = max(filter(None, lines), key=lambda line: line.figure is not None)
        words = label(self.first.inputs.assumptions, *key, money="Value")
        if key in (NEW_VALUE, NEW_PURCHASES):
            words = words.split(" over ")[0]
        title = heading.format(words if heading == "{}" else words.lower())
        cells = [row.live.cells(key) if key in row.live.lines else [None] * 3 for row in self.rows]
        headings = (title, *ENDS[1:]) if has_range else (title,)
        return {
            each: (column, first.format)
            for each, column in zip(headings, zip(*cells, strict=True), strict=False)
        }

    def table(
        self, name: str, title: str, columns: dict[str, Column], note: str | Formula = ""
    ) -> Table:
        if self.rows[0].size is not None:
            columns = {SIZE: ([row.size for row in self.rows], WHOLE)} | columns
        cells = {heading: list(column) for heading, (column, _) in columns.items()}
        frame = pd.DataFrame({self.heading: [row.name for row in self.rows]} | cells)
        formats = {heading: kind for heading, (_, kind) in columns.items()}
        return Table(f"{self.name}_{name}", title, frame, formats, note)

    def _decided(self, name: str) -> list[Formula]:
        return [row.live.decided(name)[0] for row in self.rows]
