"""The readings of tables with a row of figures for each customer."""

# ruff: noqa: RUF009 - `entry` returns a dataclass's `field`

from dataclasses import dataclass, replace
from typing import ClassVar, Self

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
from surveyclv.ingest.options import ReadOptions, SpendIs, Unit


@dataclass(frozen=True, kw_only=True)
class CustomersMapping(CycleMapping):
    """The mapping of the customer table, whose other columns have fixed names."""

    ROLES: ClassVar[dict[str, str]] = {"customer": "the ID", "weight": "a survey weight"}

    closed: tuple[str, ...] = entry(CLOSED, ())
    screened: str | None = entry('It holds only those who bought within this, such as "12m".')
    ids: Ids = entry(IDS, "personal")

    def overridden_by(self, options: ReadOptions) -> Self:
        mapping = super().overridden_by(options)
        if not options.id_column:
            return mapping
        return replace(mapping, ids="shown", origins=mapping.origins | {("ids",): "given"})


@dataclass(frozen=True, kw_only=True)
class SummaryMapping(CustomersMapping):
    ROLES: ClassVar[dict[str, str]] = CustomersMapping.ROLES | {
        "x": "the repeat purchases",
        "t_x": "the time from the first purchase to the last",
        "T": "the time since the first purchase",
        "unseen": "the customer's age when records began",
        "spend": "money, as spend_is says",
        "currency": "the currency of the money",
        "people": "how many customers the row stands for",
    }

    unit: Unit | None = entry("What the times are counted in: day, week or month.")
    rounded: bool | None = entry("Times are whole units, so a repeat purchase may have a t_x of 0.")
    span: float | None = entry("In an RFM table with no T, the longest time since a first order.")
    spend_is: SpendIs = entry(
        "The mean purchase, the total of all, or that of the repeats: mean, total or repeats.",
        "mean",
    )
    scale: float | None = entry(SCALE)
    tax: str | float | None = entry(TAX)

    def __post_init__(self) -> None:
        require_positive(span=self.span, scale=self.scale)


@dataclass(frozen=True, kw_only=True)
class RfmMapping(SummaryMapping):
    ROLES: ClassVar[dict[str, str]] = {
        role: text for role, text in SummaryMapping.ROLES.items() if role != "unseen"
    } | {"x": "the orders, with the first", "t_x": "the time since the last order"}
