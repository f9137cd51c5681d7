"""What a business's books show, period by period."""

from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from surveyclv.arrays import ONE_DAY, Bools, Floats

_UNITS = {1: "month", 3: "quarter", 6: "half-year", 12: "year"}


class Line(NamedTuple):
    """A part of the sales, such as one site's."""

    names: tuple[str, ...]
    """The line's own name, then those of its parent lines, as far as needed to be unique."""
    amounts: Floats
    """For each period: revenue or, in books that have none, orders."""


@dataclass(frozen=True, eq=False)
class Sales:
    """Finished periods, oldest first. They never overlap, and a period may be missing.

    An amount that the books do not give is NaN.
    """

    start: NDArray[np.datetime64]
    end: NDArray[np.datetime64]
    """The day after the period's last."""
    orders: Floats
    revenue: Floats
    new_customers: Floats
    source: str = "the books"
    notes: tuple[str, ...] = ()
    """Whole sentences on how they were read, and on every row that was left out."""
    currency: str | None = None
    """The sign or code in the heading of the revenue, such as the £ of "Sales (£)"."""
    mapping: dict[str, Any] | None = None
    """The mapping by which the books were read, as data that `books_mapping` takes."""
    paths: dict[str, Path] = field(default_factory=dict)
    """The files that were read, by their option, so that nothing is written over them."""
    options: dict[str, str] = field(default_factory=dict)
    """The other options that the books were read with, as the command would take them."""
    lines: tuple[Line, ...] = field(default=(), repr=False)
    segments: dict[str, str] = field(default_factory=dict)
    """What the books call a segment, where that is not its own name."""

    @property
    def latest_year(self) -> Bools:
        ends = self.end.astype("M8[M]")
        return ends > ends[-1] - np.timedelta64(12, "M")

    @property
    def is_month(self) -> Bools:
        return self.end - self.start <= 31 * ONE_DAY

    @property
    def sentences(self) -> tuple[str, ...]:
        """The description of the books, and then the notes on how they were read."""
        return (self.describe(), *self.notes)

    def days_ago(self, as_of: date) -> tuple[Floats, Floats]:
        """Return the days from each period's end, and from its start, to the end of `as_of`."""
        now = np.datetime64(as_of) + ONE_DAY
        return (now - self.end) / ONE_DAY, (now - self.start) / ONE_DAY

    def describe(self) -> str:
        """Return sentences on the books' periods and on their latest year's totals."""
        first, last = self.start[0].item(), (self.end[-1] - ONE_DAY).item()
        months = (self.end.astype("M8[M]") - self.start.astype("M8[M]")).astype(int)
        unit = _UNITS.get(months[0], "period") if len(set(months)) == 1 else "period"
        latest = self.latest_year
        sign = f"{self.currency}{' ' * self.currency.isalpha()}" if self.currency else ""
        figures = {
            "{:,.0f} orders": self.orders[latest],
            f"revenue of {sign}{{:,.0f}}": self.revenue[latest],
            "{:,.0f} new customers": self.new_customers[latest],
        }
        known = [text.format(np.nansum(v)) for text, v in figures.items() if np.isfinite(v).any()]
        span = months[latest].sum()
        return (
            f"Read {self.source} as the books: {len(months):,} {unit}{'s' * (len(months) > 1)}, "
            f"from {first:%B %Y} to {last:%B %Y}. The latest "
            f"{'month' if span == 1 else f'{span} months'} had {', '.join(known) or 'nothing'}."
        )
