"""How an input was read: what each column and label was taken for, and what was left out."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from hashlib import file_digest
from pathlib import Path
from typing import Any, Literal, TypeAlias

from surveyclv.arrays import Ints
from surveyclv.data.cycle import Cycle
from surveyclv.files import PathLike

Kind: TypeAlias = Literal[
    "survey", "log", "summary", "rfm", "customers", "periods", "subscriptions", "cohorts"
]
KIND_NAMES: dict[Kind, str] = {
    "survey": "a survey or customer list",
    "log": "an order log",
    "summary": "a summary",
    "rfm": "an RFM table",
    "customers": "a customer table",
    "periods": "a table with a column for each period",
    "subscriptions": "a list or survey of subscriptions",
    "cohorts": "a table of cohorts' survivors",
}
PERIODIC: tuple[Kind, ...] = ("cohorts", "periods", "subscriptions")
GUESTS, CROWDS = "guest order with no customer", "under an ID that many people share"


@dataclass(frozen=True, eq=False)
class LeftOut:
    """Rows left out for one reason, numbered as a spreadsheet would show them."""

    reason: str
    rows: Ints


@dataclass(frozen=True)
class LabelReading:
    """One answer label, what it was taken to mean, and how many rows gave it.

    `low` and `high` are days for the two date questions, purchases for a count and money for
    spend. They are None where the label has no fixed bounds, as for "never" or "March 2024".
    """

    role: str
    label: str
    meaning: str
    rows: int
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True, eq=False)
class Audit:
    """The account of one input, in which rows read equal rows used plus rows left out."""

    source: str
    kind: Kind
    rows_read: int
    left_out: tuple[LeftOut, ...] = ()
    layout: str | None = None
    """The survey platform whose export this is."""
    checksum: str | None = None
    """SHA-256 of the file."""
    as_of: date | None = None
    """The day that times count back from; the latest, where responses carry their own."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """The heading matched to each role."""
    labels: tuple[LabelReading, ...] = ()
    notes: tuple[str, ...] = ()
    """Whole sentences on whatever was assumed, merged or widened."""
    never_bought: float | None = None
    """Respondents who never bought, on the scale of the weights. None if they could not say so.

    In a survey of current customers, it includes those who have stopped.
    """
    options: Mapping[str, str] = field(default_factory=dict)
    """The reading options that were given, as they would be typed."""
    is_simulated: bool = False
    """Whether the input carries the simulator's mark."""
    is_list: bool = False
    """Whether a kind that may hold answers comes from the business's records."""
    cycle: Cycle | None = None
    closed: tuple[str, ...] = ()
    """The days on which nobody could buy, each stretch as in "2020-03-23..2020-06-14"."""
    accepted: tuple[str, ...] = ()
    """The checks that the user has vouched for."""
    currency: str | None = None
    """The sign or code that the amounts are written with."""
    mapping: Mapping[str, Any] | None = None
    """The whole reading, as data that `read` takes as its `mapping`."""
    totals: Mapping[str, float] = field(default_factory=dict)
    """Whichever of "customers", "orders" and "revenue_last_year" the input shows."""

    @property
    def kind_name(self) -> str:
        """What the input was read as, for a sentence."""
        if self.kind == "subscriptions":
            return "a list of subscriptions" if self.is_list else "a survey of subscribers"
        names = KIND_NAMES | {"survey": "a customer list" if self.is_list else "a survey"}
        return names[self.kind]

    @property
    def is_asked(self) -> bool:
        """Whether people were asked, as far as the kind of input tells."""
        return self.kind in ("survey", "subscriptions") and not self.is_list

    @property
    def rows_used(self) -> int:
        return self.rows_read - sum(len(group.rows) for group in self.left_out)

    @property
    def guest_share(self) -> float:
        """The share of a log's sales, by rows, that are left out as nobody's in particular."""
        rows = sum(len(group.rows) for group in self.left_out if group.reason in (GUESTS, CROWDS))
        return rows and rows / (rows + self.rows_used)

    def in_numbers(self) -> list[str]:
        """Return a phrase for each of the `totals`, such as "1,200 customers"."""
        return list(map(" ".join, self.spelled_totals()))

    def spelled_totals(self) -> list[tuple[str, str]]:
        """Return each of the `totals` as its figure and the words that follow it."""
        is_asked, sign = self.is_asked, self.currency or ""
        money = f"{sign} " if sign[-1:].isalpha() else sign
        forms = {
            "customers": ("", "customers who answered" if is_asked else "customers"),
            "orders": ("", "purchases by their own count" if is_asked else "orders"),
            "revenue_last_year": (money, "of revenue in the last 12 months"),
        }
        return [
            (f"{before}{self.totals[name]:,.0f}", after)
            for name, (before, after) in forms.items()
            if name in self.totals
        ]

    def describe(self) -> dict[str, Any]:
        """The part of a command's JSON that says how its input was read."""
        left_out = {group.reason: len(group.rows) for group in self.left_out}
        return {
            "kind": self.kind,
            "as_of": self.as_of and self.as_of.isoformat(),
            "period": self.cycle and self.cycle.name,
            "rows": {"read": self.rows_read, "used": self.rows_used},
            "totals": {name: float(total) for name, total in self.totals.items()},
            "left_out": left_out,
            "notes": list(self.notes),
        }


def sources(audit: Audit | None, output: PathLike) -> list[PathLike | None]:
    """The files read, which `output` must not replace. The main one is known by its content."""
    if audit is None:
        return []
    is_main = False
    with suppress(OSError), Path(output).open("rb") as file:
        is_main = file_digest(file, "sha256").hexdigest() == audit.checksum
    return [
        output if is_main else None,
        *map(audit.options.get, ("signups", "questionnaire", "mapping")),
    ]
