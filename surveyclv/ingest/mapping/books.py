"""The reading of the books."""

# ruff: noqa: RUF009 - `entry` returns a dataclass's `field`

from dataclasses import dataclass
from typing import ClassVar, Literal, TypeAlias, get_args

from surveyclv.errors import InputError
from surveyclv.ingest.mapping.base import Mapping, entry, names_in
from surveyclv.ingest.options import PLUS

Measure: TypeAlias = Literal["orders", "revenue", "new_customers"]
MEASURES: tuple[Measure, ...] = get_args(Measure)
Length: TypeAlias = Literal["day", "week", "2 weeks", "4 weeks", "month", "quarter", "half", "year"]
BLANK, THE_REST = "(blank)", "*"
"""The names for a column with no heading, and for every column that has no other role."""
WITHIN = " > "
"""What joins the parts of a name such as "Leeds > Sales"."""


@dataclass(frozen=True, kw_only=True)
class BooksMapping(Mapping):
    """The mapping of the books. Where the periods run across the top, `columns` are rows."""

    ROLES: ClassVar[dict[str, str]] = {
        "period": "the day, week, month, quarter or year",
        "period_end": "its last day",
        "year": "its year",
        "label": "what each row is for, such as a measure, by which amounts are then named",
        "currency": "the currency of each row",
        "orders": "the number of orders; several columns are added up",
        "revenue": "the sales",
        "less": "tax, discounts, refunds or grants that the revenue includes",
        "new_customers": "the number who bought for the first time",
        "parts": "the sales of each site or channel, where the revenue is their total",
        "segment": "the site or channel that each row is for",
    }

    other_sheets: tuple[str, ...] = entry("The sheets that are not read. Any others are.", ())
    direction: Literal["down", "across"] = entry(
        "How the periods run: down, or across, when each of the [columns] is a row.", "down"
    )
    period_length: Length = entry(
        f"What one date or number stands for: {', '.join(get_args(Length))}.", "month"
    )
    dates: Literal["starts", "ends", "months"] = entry(
        'What dates are: starts, ends, or months such as "Mar-24" that became 24 March.', "starts"
    )
    year_end: int | None = entry("The month, from 1 to 12, in which the books' year ends.")
    years_named_by: Literal["start", "end"] | None = entry("What names such a year: start or end.")
    first_year: int | None = entry("The year of the first period, where the file does not say.")
    closed_days: int | None = entry("So many days on end may have no row, when nothing was sold.")
    merged: bool | None = entry("A row with no period has that of the row above.")
    one_list: bool | None = entry("Lines between the rows, such as names, do not divide the table.")
    add_rows: bool | None = entry("A period may have several rows, which are added up.")
    skipped: tuple[str, ...] = entry("Rows that say this, in any year, are left out.", ())
    blank_parts: Literal["zero", "missing"] = entry(
        "A blank among amounts that are added up is zero, or makes their sum missing.", "zero"
    )
    revenue_scale: float | None = entry("Money is multiplied by this: 1000, or -1 for credits.")
    orders_scale: float | None = entry("Orders are multiplied by this.")
    new_customers_scale: float | None = entry("New customers are multiplied by this.")
    currency: str | None = entry("The sign or code of the currency.")
    running_totals: str | tuple[str, ...] = entry("The roles that are running totals, or none.", ())
    restart: int | None = entry("The month, from 1 to 12, in which they start again.")
    short_ending: Literal["unfinished", "true"] = entry(
        "A last period that falls far short is unfinished, or true.", "unfinished"
    )
    words: dict[str, str] = entry('Words in the periods, in English: maj = "May".', {})
    segments: dict[str, str] = entry(
        'What the books call a segment, or none: Town = "High Street".', {}
    )

    def __post_init__(self) -> None:
        if not all(month is None or 1 <= month <= 12 for month in (self.year_end, self.restart)):
            raise InputError("year_end and restart must be months, from 1 to 12.")
        if not 1950 <= (self.first_year or 2000) < 2100:
            raise InputError("first_year must be a year, such as 2024.")
        if not all(0 < abs(self.scale(measure)) < 1e10 for measure in MEASURES):
            raise InputError("A scale must be a number other than 0, such as 1000.")
        if not set(self.running) <= {*MEASURES, "none", ""}:
            raise InputError(f"running_totals must be none, or among {', '.join(MEASURES)}.")
        if self.where or self.accept:
            raise InputError("The books have no use for where or accept.")

    def names(self, role: str) -> tuple[str, ...]:
        """Return the names of the columns that have a role."""
        return names_in(self.columns.get(role, ()))

    def scale(self, measure: Measure) -> float:
        scale: float | None = getattr(self, f"{measure}_scale")
        return 1.0 if scale is None else scale

    @property
    def sales(self) -> Measure:
        """The measure that `parts` and `segment` divide."""
        return "revenue" if self.names("revenue") else "orders"

    @property
    def running(self) -> tuple[str, ...]:
        """The measures that are running totals."""
        return tuple(PLUS.join(names_in(self.running_totals)).split(PLUS))
