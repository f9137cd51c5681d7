"""The readings of tables of periods, of subscriptions and of cohorts' survivors."""

# ruff: noqa: RUF009 - `entry` returns a dataclass's `field`

from dataclasses import dataclass
from datetime import date
from typing import ClassVar, Literal

from surveyclv.data.answer import Recruitment
from surveyclv.errors import InputError
from surveyclv.ingest.mapping.base import SCALE, TAX, CycleMapping, entry, require_positive
from surveyclv.ingest.mapping.summary import CustomersMapping
from surveyclv.units import LONGEST_SPAN, YEAR

_LAST_DAY = "The last day of the latest period."


@dataclass(frozen=True, kw_only=True)
class StartsMapping(CustomersMapping):
    """The mapping of a row for each customer, which may say in words when they began."""

    opened: date | None = entry("The first day that anyone could buy.")
    presumed_age: float | None = entry(
        "Without that, the years for which the business has been open."
    )
    recruited: Recruitment | None = entry("Who could answer: list or current. Or records.")
    labels: dict[str, tuple[str, ...]] = entry("For each role, the bands of time on offer.", {})
    units: dict[str, Literal["day", "week", "month", "year"]] = entry(
        "What a bare number counts.", {}
    )
    tax: str | float | None = entry(TAX)

    def __post_init__(self) -> None:
        if self.presumed_age is not None and not 0 < self.presumed_age * YEAR <= LONGEST_SPAN:
            raise InputError("presumed_age must be a number of years, above 0 and at most 200.")
        if self.recruited in ("mailing", "purchase"):
            raise InputError(
                "Those who pay by the period are recruited by list, current or records."
            )


@dataclass(frozen=True, kw_only=True)
class PeriodsMapping(StartsMapping):
    ROLES: ClassVar[dict[str, str]] = CustomersMapping.ROLES | {
        "first_purchase": "the period of the first purchase, which may be before the table's",
        "people": "how many customers the row stands for",
    }

    periods: tuple[str, ...] = entry("The column for each period, from the earliest.", ())
    last_day: date | None = entry(_LAST_DAY)
    amounts: bool | None = entry("Their numbers are money.")
    marks: dict[str, bool] = entry("Whether each of their words stands for a purchase.", {})
    starts_late: bool | None = entry("Those with no first purchase may be older than the table.")
    only_buyers: bool | None = entry("It lacks older customers with no purchase in its periods.")

    @property
    def used(self) -> list[str]:
        return [*super().used, *self.periods]


@dataclass(frozen=True, kw_only=True)
class SubscriptionsMapping(StartsMapping):
    ROLES: ClassVar[dict[str, str]] = CustomersMapping.ROLES | {
        "start": "when the subscription began",
        "tenure": "how long it has lasted or did last, in place of start",
        "cancelled": "when it was cancelled",
        "status": "whether it has been",
        "interval": "how often it is paid",
        "interval_count": "how many such intervals a payment covers",
        "trial_end": "when a free trial ended, and payments began",
        "spend": "the amount of one payment",
        "quantity": "how many times that is paid, as for seats",
        "currency": "the currency of the amounts",
    }

    records_start: date | None = entry("Those who cancelled before this day are missing.")
    still: tuple[str, ...] = entry("Beside a blank, what stands under cancelled if it is not.", ())
    gone: tuple[str, ...] = entry("The statuses of those who have cancelled.", ())
    unpaid: tuple[str, ...] = entry("The statuses of those who have never paid.", ())
    scale: float | None = entry(SCALE)

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(scale=self.scale)


@dataclass(frozen=True, kw_only=True)
class CohortsMapping(CycleMapping):
    ROLES: ClassVar[dict[str, str]] = {
        "cohort": "the period in which they began",
        "size": "how many began",
        "age": "in a table with a row for each period, the periods since they began",
        "survivors": "in such a table, how many were left",
    }

    periods: tuple[str, ...] = entry("Otherwise, the column for each period, from the first.", ())
    by_calendar: bool | None = entry("The periods are those of the calendar, and not ages.")
    last_day: date | None = entry(_LAST_DAY)
    whole: float | None = entry("Where survivors are shares, what stands for all: 1 or 100.")
    presumed_size: int | None = entry("The size of a cohort of which only shares are known.")

    @property
    def used(self) -> list[str]:
        return [*super().used, *self.periods]
