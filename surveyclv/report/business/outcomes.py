"""Equally likely outcomes of the parts of a figure, from which formulas work out its range."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from surveyclv.arrays import Ints
from surveyclv.forecast.uncertain import Uncertain
from surveyclv.report.content import Table
from surveyclv.report.formats import PRECISE, WHOLE, Format
from surveyclv.report.formulas import BLANK, Formula
from surveyclv.valuation.targets import OUTCOMES, TAILS

_NOTE = (
    "Each row is one way in which the future could go. A heading that ends in × is a multiple of "
    "that part's estimate. They stay as the analysis made them, whatever is typed."
)


@dataclass(eq=False)
class Outcomes:
    """A table that grows by a column for each part that a formula asks for."""

    picks: Ints
    columns: dict[str, tuple[str, list[float] | list[Formula]]] = field(default_factory=dict)
    """By the name of its range: a heading, and the cells."""

    def multiples(self, name: str, heading: str, figure: Uncertain) -> Formula:
        """Return the column of a figure's outcomes over its estimate. Its value is an array."""
        estimate = float(figure)
        found = figure.outcomes[self.picks] / estimate if estimate > 1e-200 else np.ones(OUTCOMES)
        self.columns[name] = f"{heading} ×", (found := found.round(5)).tolist()
        return Formula(name, found)

    def worked_out(self, name: str, heading: str, formula: Formula) -> Formula:
        """Return a column of formulas, in which a column's name stands for the row's own cell."""
        text = formula.guarded.text
        for other in sorted(self.columns, key=len, reverse=True):
            text = text.replace(other, f"[{self.columns[other][0]}]")
        values = [BLANK] * OUTCOMES if formula.is_blank else formula.value.tolist()
        self.columns[name] = heading, [Formula(text, value) for value in values]
        return Formula(name, formula.value)

    def table(self) -> Table:
        frame = pd.DataFrame({"Outcome": range(1, OUTCOMES + 1), **dict(self.columns.values())})
        formats: dict[str, Format] = {h: PRECISE if h[-1] == "×" else WHOLE for h in frame.columns}
        ranges = {name: (heading,) for name, (heading, _) in self.columns.items()}
        title = f"{OUTCOMES} equally likely outcomes for the whole business"
        return Table("business_outcomes", title, frame, formats, _NOTE, ranges=ranges)


def low_and_high(
    estimate: Formula, outcomes: Formula, exact: Uncertain | None = None
) -> tuple[Formula, Formula]:
    """Return a figure's low and high. As things stand, they are stretched to the `exact` one's."""
    bounds = exact.bounds().tolist() if exact else [None] * 3

    def end(share: float, bound: float | None, side: str) -> Formula:
        text = f"{side}({estimate.text},SUMPRODUCT(PERCENTILE({outcomes.text},{share})))"
        if estimate.is_blank or outcomes.is_blank:
            return (Formula(text, BLANK) + estimate * 0.0).guarded
        value = (min if side == "MIN" else max)(estimate.value, np.quantile(outcomes.value, share))
        found = Formula(text, float(value))
        if bound is not None and value != estimate.value:
            stretch = (bound - estimate.value) / (value - estimate.value)
            found = estimate + (found - estimate) * stretch
        return found.guarded

    return end(TAILS[0], bounds[1], "MIN"), end(TAILS[1], bounds[2], "MAX")


def chance_of_reaching(target: Formula, outcomes: Formula) -> Formula:
    share = (
        BLANK if target.is_blank or outcomes.is_blank else np.mean(outcomes.value >= target.value)
    )
    text = f"SUMPRODUCT(--({outcomes.text}>={target.text}))/{OUTCOMES}"
    return Formula(f'IF(ISNUMBER({target.text}),{text},"{BLANK}")', share).guarded
