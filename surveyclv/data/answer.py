"""What one answer to a survey question means, whoever worked that out."""

import math
from dataclasses import dataclass
from datetime import date
from typing import Literal, TypeAlias


@dataclass(frozen=True)
class Band:
    """A range of days ago or of money, [low, high), or of purchases, [low, high].

    Equal bounds mean exact, and an infinite `high` means open-ended.
    """

    low: float
    high: float = math.inf


@dataclass(frozen=True)
class Period:
    """The calendar days from `start` up to, and not including, `before`. None is open-ended."""

    start: date | None
    before: date | None


@dataclass(frozen=True)
class Habit:
    """An answer to "how often?", in purchases a year."""

    per_year: float | None = None
    band: Band | None = None
    """The paces for which this is the nearest answer. None leaves that to its neighbours."""


Phrase: TypeAlias = Literal["never", "first_time", "lapsed", "dont_know", "yes", "no"]
Meaning: TypeAlias = Band | Period | Habit | Phrase
Recruitment: TypeAlias = Literal["list", "current", "purchase", "mailing", "records"]
"""How users say who could answer. The first three name the values of `Recruited`."""


def volunteering(way: Recruitment | None) -> float:
    """Return 1 for a mailing list's volunteers, 0 for a fair sample, and NaN if not stated."""
    return math.nan if way in (None, "current") else float(way == "mailing")
