"""What can be known about one customer's repeat purchases, for a process to score.

Times are weeks before the as-of date. The customer's age T comes separately, because it may be
known only as a band; a window or a band that reaches back beyond T stops there.
"""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Self

from surveyclv.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class History:
    def take(self, rows: Ints | Bools | slice) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))


@dataclass(frozen=True)
class Silent(History):
    """No repeat purchase in the last `window` weeks."""

    window: Floats


@dataclass(frozen=True)
class Tally(History):
    """The density of `count` > 0 purchases in the window, at given times, the latest `last` ago."""

    count: Ints
    last: Floats
    window: Floats


@dataclass(frozen=True)
class LastAt(History):
    """The density of the latest repeat purchase being `last` weeks ago."""

    last: Floats


@dataclass(frozen=True)
class LastBetween(History):
    """The latest repeat purchase was from `low` to `high` weeks ago."""

    low: Floats
    high: Floats


@dataclass(frozen=True)
class Counted(History):
    """`fewest` to `most` repeat purchases in the window, the latest `low` to `high` weeks ago.

    A density where `low` equals `high`. Rows scored together agree in that, and in `most − fewest`.
    """

    fewest: Ints
    most: Floats
    low: Floats
    high: Floats
    window: Floats
