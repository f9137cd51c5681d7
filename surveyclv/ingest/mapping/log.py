"""The reading of an order log."""

# ruff: noqa: RUF009 - `entry` returns a dataclass's `field`

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from enum import IntEnum
from fnmatch import translate
from typing import ClassVar, Literal, Self, TypeAlias, cast, get_args

from surveyclv.errors import InputError
from surveyclv.ingest.mapping.base import (
    CLOSED,
    IDS,
    SCALE,
    TAX,
    CycleMapping,
    Ids,
    entry,
    require_positive,
)
from surveyclv.ingest.options import NO_COLUMN, AmountPer, ReadOptions
from surveyclv.ingest.text import name_key
from surveyclv.options import option

FateName: TypeAlias = Literal[
    "paid",
    "refunded",
    "refund",
    "refund if negative",
    "paid if positive",
    "unpaid",
    "cancelled",
    "reversed",
    "no sale",
]
Fates: TypeAlias = dict[str, FateName]
BLANK = "(blank)"
"""The status of a row that has none."""
DISCOUNTS = ("discount", "discount_percent", "discount_share")
_ALTERNATIVES = (("amount", "price"), DISCOUNTS, ("tax", "tax_percent"))


class Fate(IntEnum):
    """What became of an order. Of a row's several statuses, the last in this list prevails."""

    PAID = 0
    UNKNOWN = 1
    """It is counted as paid."""
    PAID_IF_POSITIVE = 2
    """No sale where money goes out, as to a supplier."""
    REFUNDED = 3
    """A purchase whose money went back."""
    REFUND = 4
    """The row is itself a refund."""
    REFUND_IF_NEGATIVE = 5
    """A positive amount is money that came back to the shop, and no sale."""
    UNPAID = 6
    CANCELLED = 7
    REVERSED = 8
    """Cancelled, along with any second row that takes the money back."""
    NO_SALE = 9

    @classmethod
    def named(cls, word: FateName) -> "Fate":
        return cls[word.upper().replace(" ", "_")]

    @property
    def word(self) -> FateName:
        name = "paid" if self is Fate.UNKNOWN else self.name.lower().replace("_", " ")
        return cast(FateName, name)


@dataclass(frozen=True)
class Overlap:
    """Days, from the first to the last, on which each row was exported several times."""

    first: date
    last: date
    times: int


@dataclass(frozen=True, kw_only=True)
class LogMapping(CycleMapping):
    ROLES: ClassVar[dict[str, str]] = {
        "customer": "who bought",
        "contact": "an e-mail address, phone or name, for those with no ID",
        "recipient": "the customer, where money goes out",
        "date": "the day of the order",
        "time": "its time of day",
        "order": "the number that the rows of one order share",
        "product": "what was bought",
        "amount": "the money for a row or an order",
        "price": "the money for one item, in place of amount",
        "quantity": "the number of items, which is negative for a return",
        "discount": "money still to be taken off",
        "discount_percent": "the same as a percentage, such as 25",
        "discount_share": "the same as a share, such as 0.25",
        "tax": "sales tax that the money includes",
        "tax_percent": "the same as a rate, such as 20",
        "refund": "money that went back",
        "payment": "money that settles earlier sales, on rows that are then left out",
        "unconverted": "the amount in the currency of the refund, if that is another",
        "adjusted": "what the order came to after a refund",
        "refund_date": "when it went back; with no refund or adjusted, all of it did",
        "cancelled": "filled only where an order fell through",
        "status": "labels that say what became of an order",
        "currency": "the currency of the money",
        "first_purchase": "the date in a list of sign-ups",
    }

    opened: date | None = entry("The first day that anyone could buy.")
    records_start: date | None = entry("The first day of complete records.")
    closed: tuple[str, ...] = entry(CLOSED, ())
    screened: str | None = entry('The log holds only those who bought within this, such as "12m".')
    first_day: date | None = entry("The day on which the log begins.")
    starts_late: float | None = entry("The chance, from 0 to 1, that the business is older.")
    grouped: bool | None = entry("Each customer's name heads their rows, as in a printed report.")
    continued: bool | None = entry("A row with no date or customer is part of the order above it.")
    dated_once: bool | None = entry("A row with no date has that of the row above it.")
    ids: Ids = entry(IDS, "personal")
    ids_are_names: bool | None = entry("Case, spacing and a phone's punctuation tell nobody apart.")
    crowds: tuple[str, ...] = entry("IDs that stand for many people. They are left out.", ())
    amount_per: AmountPer | None = entry("What an amount on an order's rows is for: order or line.")
    repeated: tuple[Literal["discount", "tax", "refund"], ...] = entry(
        "Beside amounts by line, these roles have the whole order's figure on each row.", ()
    )
    scale: float | None = entry(SCALE)
    tax: str | float | None = entry(TAX)
    zero_is_unadjusted: bool | None = entry("An adjusted amount of 0 means no refund.")
    overlaps: tuple[Overlap, ...] = entry("Days whose rows were exported several times.", ())
    statuses: dict[str, dict[str, FateName]] = entry(
        f"What each status means: {', '.join(get_args(FateName))}. A refunded row is a purchase "
        "whose money went back, and a refund is the row that takes it back. * is any text.",
        {},
    )

    def __post_init__(self) -> None:
        require_positive(scale=self.scale)
        if not 0 <= (self.starts_late or 0) <= 1:
            raise InputError("starts_late must be from 0 to 1.")
        if any(overlap.times < 1 for overlap in self.overlaps):
            raise InputError("An overlap's times must be 1 or more.")

    @property
    def used(self) -> list[str]:
        return [*super().used, *self.statuses]

    def overridden_by(self, options: ReadOptions) -> Self:
        mapping = super().overridden_by(options)
        columns = dict(mapping.columns)
        for roles in _ALTERNATIVES:
            if len(present := [role for role in roles if role in columns]) > 1:
                # A role that the user names replaces its alternative, unless it has that column.
                new = [r for r in present if columns[r] not in map(self.columns.get, roles)]
                named = [role for role in present[::-1] if options.column_for(role)]
                kept = (new or ["price"] * ("price" in self.columns) or named or present)[0]
                columns = {r: name for r, name in columns.items() if r == kept or r not in roles}
        has_statuses = options.column_for("status") != NO_COLUMN
        # What was inferred about the log's start gives way to what the user now says of it.
        is_same_start = (mapping.opened, mapping.records_start) == (self.opened, self.records_start)
        return replace(
            mapping,
            first_day=self.first_day if is_same_start else None,
            starts_late=self.starts_late if is_same_start else None,
            columns=columns,
            statuses=self.statuses if has_statuses else {},
            ids="shown" if options.id_column else self.ids,
            overlaps=() if options.accepts("copies") else self.overlaps,
            crowds=() if options.accepts("ids") else self.crowds,
        )


def stated_fates(options: ReadOptions) -> dict[str, FateName]:
    """Return the fate of each status that the user's options name."""
    fates = dict.fromkeys(options.paid_status or (), "paid") | (options.status or {})
    if unknown := [fate for fate in fates.values() if fate not in get_args(FateName)]:
        choices = ", ".join(get_args(FateName))
        raise InputError(f'{option("status")}: "{unknown[0]}" is not one of {choices}.')
    return cast(dict[str, FateName], fates)


def fates_by(*tables: dict[str, FateName]) -> Callable[[str], Fate]:
    """Return a function from a label to its fate in the first table that has it, or a * for it."""
    lookups = [
        (
            {name_key(label): fate for label, fate in table.items() if "*" not in label},
            [(re.compile(translate(x), re.IGNORECASE), table[x]) for x in table if "*" in x],
        )
        for table in tables
    ]

    def fate_of(label: str) -> Fate:
        for own, patterns in lookups:
            fits = (fate for pattern, fate in patterns if pattern.match(label))
            if word := own.get(name_key(label)) or next(fits, None):
                return Fate.named(word)
        return Fate.PAID if label == BLANK else Fate.UNKNOWN

    return fate_of
