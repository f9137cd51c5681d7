"""A plan: the revenue that a business aims for in each of the coming years."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple


class Target(NamedTuple):
    year: str
    """The year's name in the plan, such as FY28."""
    start: float
    """Months from now until the year begins. It is negative for a year that is under way."""
    revenue: float


@dataclass(frozen=True)
class Targets:
    years: tuple[Target, ...]
    """The targets, in order and whole years apart."""
    source: str
    notes: tuple[str, ...] = ()
    """Whole sentences on how they were read, and on everything that was left out."""
    currency: str | None = None
    path: Path | None = None
