"""The ranges of live figures.

A range comes from posterior draws, which no formula can redo. So its ends are multiples of the
estimate, looked up by what has been typed.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd

from surveyclv.arrays import Floats
from surveyclv.forecast.timeline import LOWEST_RATE
from surveyclv.forecast.uncertain import Uncertain
from surveyclv.report.content import Table
from surveyclv.report.formats import PERCENT, PRECISE
from surveyclv.report.formulas import Formula, cell, provided
from surveyclv.report.headline import FOR_LIFE, GROUPS, SHARES, Line
from surveyclv.report.live import NEW_VALUE, LiveValuation
from surveyclv.valuation.figures import Figures
from surveyclv.valuation.rediscounting import UNDISCOUNTED, rediscounted

# Between rows, a range's end can be off by a few tenths of 1%, so usual rates have their own.
_PERCENTS = (0, 2.5, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 65, 80, 100)
# The range of what comes after five years bends far more.
_FINE_PERCENTS = (*np.arange(1, 13, 0.25), 13, 14, 16, 18, 22, 35, 60)
_KEPT_PERCENTS = (*range(0, 40, 5), *range(40, 70, 2), *range(70, 101))
_TYPED = {
    "Neither": (False, False),
    "Spend": (True, False),
    "Count": (False, True),
    "Both": (True, True),
}


def lowest_rate(live: LiveValuation) -> float:
    """Return the lowest discount rate that the formulas can follow."""
    has_tail = any(name in FOR_LIFE for _, name in live.lines)
    return min(live.inputs.assumptions.discount, LOWEST_RATE) if has_tail else 0.0


def multiples(figure: Floats) -> Floats:
    """Return low and high over the estimate, along the first axis."""
    return np.divide(figure[1:], figure[0], out=np.ones_like(figure[1:]), where=figure[0] > 1e-200)


class Ranges:
    """One valuation's table of multiples, by discount rate or, for a stated pace, by retention.

    For a stated pace, a change of rate acts as one of retention does, since both shrink each later
    year alike.
    """

    def __init__(self, live: LiveValuation) -> None:
        self.live, self.rate = live, live.inputs.assumptions.discount
        self.lines = [
            line
            for line in live.lines.values()
            if line.name not in SHARES
            and (line.is_money or line.group == "total" or live.retention)
        ]
        self.cases = dict(list(_TYPED.items())[: 2 if live.prefix else None])
        if live.retention:
            highest = (1 + self.rate) / (1 + lowest_rate(live))
            keys = [*np.divide(_KEPT_PERCENTS, 100), *np.linspace(1, highest, 6)]
            keys.append(live.staying(is_new=True).value)
        else:
            lowest = lowest_rate(live)
            percents = np.array([*_PERCENTS, *(_FINE_PERCENTS if lowest else ())])
            keys = [*np.maximum(percents / 100, lowest), self.rate]
        self.keys = np.unique(np.round(keys, 9))

    def place(self, line: Line, is_counted: bool) -> tuple[Formula, Formula]:
        """Return the line's row in the table, and the share of the way from that to the next."""
        live, keys, count = self.live, f"{self.live.prefix}Keys", len(self.keys)
        key = cell("Rate", self.rate)
        if live.retention:
            key = live.staying(line.group == "new_customer")
            if line.name not in UNDISCOUNTED:
                key = Formula(f"{key.text}*{1 + self.rate!r}/(1+Rate)", key.value)
        value = round(key.value, 9)
        below = min(int(np.searchsorted(self.keys, value, "right")), count - 1)
        case = (live.inputs.assumptions.spend is not None) + 2 * is_counted
        row = (
            f"MAX(1,MIN(SUMPRODUCT(--({keys}<=ROUND({key.text},9)))/{len(self.cases)},{count - 1}))"
            f"+{count}*(COUNT(Spend){'' if live.prefix else '+2*COUNT(CustomerCount)'})"
        )
        here, after = f"INDEX({keys},[Row])", f"INDEX({keys},[Row]+1)"
        step = Formula(
            f"(ROUND({key.text},9)-{here})/({after}-{here})", float(value == self.keys[-1])
        )
        return Formula(row, below + count * case), step

    def ends(self, line: Line) -> Iterator[str]:
        """Yield the formulas for its low and its high, in a table with the columns of `place`."""
        table, first = f"{self.live.prefix}Multiples", 2 * self.lines.index(line) + 1
        for column in (first, first + 1):
            here, after = (f"INDEX({table},{row},{column})" for row in ("[Row]", "[Row]+1"))
            multiple = f"{here}*(1-[Step])+{after}*[Step]"
            if self.live.retention and line.key in (NEW_VALUE, ("new_customer", "value")):
                # A rate also shrinks the first year's repeats beside the surer first purchase.
                price = f"{self.live.prefix}FirstPrice"
                before = f"SQRT({1 + self.rate!r}/(1+Rate))*{price}+[Purchases]"
                multiple = f"1+({multiple}-1)*({before})/({price}+[Purchases])"
            yield provided("[Estimate]", f"[Estimate]*({multiple})")

    @property
    def typed_value(self) -> Uncertain:
        """A new customer's value once a spend is typed, up to a factor."""
        now = self.live.staying(is_new=True).value if self.live.retention else self.rate
        row = int(np.abs(self.keys - now).argmin())
        return self._draws["Spend"]["new_customer"]["value_5y"][row]

    def table(self, whose: str) -> Table:
        prefix, key = self.live.prefix, "Retention" if self.live.retention else "Rate"
        numbers = [
            f"{GROUPS[line.group]}: {line.label.format(money='value').lower()}, {end}"
            for line, end in product(self.lines, ("low", "high"))
        ]
        frame = pd.DataFrame(np.vstack(list(self._blocks())), columns=numbers)
        labels = pd.DataFrame(product(self.cases, self.keys), columns=["Typed", key])
        return Table(
            f"{prefix}ranges",
            f"{whose}Low and High as multiples of the estimate",
            labels.join(frame),
            {key: PERCENT} | dict.fromkeys(numbers, PRECISE),
            "A spend or a customer count that is typed is taken as certain.",
            ranges={f"{prefix}Keys": (key,), f"{prefix}Multiples": (numbers[0], numbers[-1])},
        )

    @cached_property
    def _draws(self) -> dict[str, Figures]:
        """Every figure at each of `keys`, by what is typed."""
        keys = self.keys[:, None]
        rates, kept = (self.rate, keys) if self.live.retention else (keys, 1.0)
        found = rediscounted(self.live.base, rates, kept, self.cases.values())
        return dict(zip(self.cases, found, strict=True))

    def _blocks(self) -> Iterator[Floats]:
        for draws in self._draws.values():
            pairs = (multiples(draws[line.group][line.name].bounds()) for line in self.lines)
            yield np.hstack([np.broadcast_to(pair.T, (len(self.keys), 2)) for pair in pairs])
