"""What a user can say about an input: each option, its help, and how its value is checked.

The command's flags are made from `ReadOptions`, so importing this must not import numpy.
"""

# ruff: noqa: RUF009 - `_option` and `_column` return a dataclass's `field`

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from datetime import date
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol, TypeAlias, get_args

from surveyclv.data.answer import Recruitment
from surveyclv.errors import InputError
from surveyclv.files import PathLike
from surveyclv.ingest.conditions import Condition, parse_conditions
from surveyclv.ingest.option_parsers import (
    as_given,
    one_of,
    parse_closures,
    parse_columns,
    parse_encoding,
    parse_fates,
    parse_kind,
    parse_roles,
    parse_text,
    several,
)
from surveyclv.ingest.option_parsers import parse_date as parse_date
from surveyclv.options import option
from surveyclv.units import parse_share, parse_span, type_span

if TYPE_CHECKING:
    import pandas as pd

    from surveyclv.data.audit import Kind
    from surveyclv.questionnaire.definition import Questionnaire


class ArrowTable(Protocol):
    """A table from Polars, Arrow, DuckDB or the like."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


Source: TypeAlias = "PathLike | pd.DataFrame | ArrowTable"
DateOrder: TypeAlias = Literal["dmy", "mdy", "ymd"]
Unit: TypeAlias = Literal["day", "week", "month"]
PeriodName: TypeAlias = Literal["year", "quarter", "month", "none"]
DecimalMark: TypeAlias = Literal["point", "comma"]
AmountPer: TypeAlias = Literal["order", "line"]
SpendIs: TypeAlias = Literal["mean", "total", "repeats"]
Doubt: TypeAlias = Literal["ids", "gaps", "copies", "amounts", "statuses", "sellers"]

NO_COLUMN = "none"
"""Given as a role's column, it says that no column has the role."""
PLUS = " + "
"""Between the names of columns that are added up."""
DECIMAL_MARKS: dict[DecimalMark, str] = {"point": ".", "comma": ","}
_DATED: tuple[Kind, ...] = ("survey", "log", "subscriptions")
_OPTION_FOR = {
    "segment": "by",
    "covariate": "covariates",
    "T": "age_column",
    "customer": "id_column",
    "customer_id": "id_column",
}


class Declaration(NamedTuple):
    """What front ends and readers know of one reading option."""

    metavar: str
    help: str
    parse: Callable[[Any, str], Any]
    """Takes the value as given, and the option as an error should name it."""
    only_for: tuple[Kind, ...]
    """The kinds of input to which it applies. Empty for all."""
    repeats: bool
    """Whether the option may be given several times."""


def _option(
    metavar: str,
    help: str,
    parse: Callable[[Any, str], Any] = parse_text,
    only_for: tuple[Kind, ...] = (),
    repeats: bool = False,
) -> Any:
    declaration = Declaration(metavar, help, parse, only_for, repeats)
    return field(default=None, metadata={"declaration": declaration})


def _column(holding: str, *kinds: Kind) -> Any:
    return _option("COLUMN", f"The name or number of the column with {holding}.", only_for=kinds)


@dataclass(frozen=True, eq=False)
class ReadOptions:
    """The keywords of `read`, checked and in the units that readers work in."""

    kind: Kind | None = _option(
        "KIND",
        "survey, log, summary, rfm, customers, periods, subscriptions, cohorts or books.",
        parse_kind,
    )
    mapping: Any = _option("FILE", "Read by this saved mapping, and guess nothing.", as_given)
    """A `Mapping`, its `as_data` or its file."""
    columns: dict[str, str] | None = _option(
        "ROLE=NAME",
        'The column for any role, or none, as in quantity=Bottles or "tax=GST + PST". Repeatable.',
        parse_roles,
        repeats=True,
    )
    """By role, for the roles that have no option of their own."""
    as_of: date | None = _option(
        "DATE", "The last day of a log or list, or the day of responses with no date.", parse_date
    )
    opened: date | None = _option(
        "DATE", "The first day that anyone could buy.", parse_date, only_for=(*_DATED, "periods")
    )
    records_start: date | None = _option(
        "DATE", "The first day of the records.", parse_date, only_for=_DATED
    )
    period: PeriodName | None = _option(
        "PERIOD",
        "year, quarter or month: customers buy or renew at most once in each. Or none.",
        one_of(get_args(PeriodName)),
        only_for=(*_DATED, "summary", "customers", "periods", "cohorts"),
    )
    closed: tuple[str, ...] | None = _option(
        "FROM..TO", "Days on which nobody could buy. Repeatable.", parse_closures, repeats=True
    )
    signups: Source | None = _option(
        "FILE", "For a log: each customer_id and its first_purchase.", as_given, only_for=("log",)
    )
    unit: Unit | None = _option(
        "UNIT",
        "day, week or month: what a summary's times are in.",
        one_of(get_args(Unit), initials=True),
        only_for=("summary", "rfm"),
    )
    spend_is: SpendIs | None = _option(
        "WHAT",
        "A summary's spend: mean, total, or repeats for the total without the first.",
        one_of(get_args(SpendIs)),
        only_for=("summary", "rfm"),
    )
    questionnaire: PathLike | Questionnaire | None = _option(
        "FILE", "What the survey asked, and what its answers mean.", as_given, only_for=("survey",)
    )
    """A questionnaire, its file or the name of a shipped one."""
    screened: float | None = _option(
        "SPAN", "The data hold only those who bought within this, as in 12m.", parse_span
    )
    """Days."""
    recruited: Recruitment | None = _option(
        "WHO",
        "Who could answer: list (all buyers), mailing, current, purchase, or records (nobody).",
        one_of(get_args(Recruitment)),
        only_for=("survey", "periods", "subscriptions"),
    )
    count_period: str | None = _option(
        "SPAN", "What a survey's count covers, such as 12m, or all.", only_for=("survey",)
    )
    spend_period: str | None = _option(
        "SPAN", "What a survey's spend covers: purchase, all, or such as 1m.", only_for=("survey",)
    )
    tax: float | None = _option(
        "RATE",
        "Sales tax that the amounts include, such as 20%. It is taken out.",
        parse_share,
        only_for=(*_DATED, "summary", "rfm", "periods"),
    )
    by: tuple[str, ...] | None = _option(
        "COLUMN",
        'Divide the customers into segments, as in "Age:25,40". Up to twice.',
        parse_columns,
        repeats=True,
    )
    """Columns, each perhaps with edges, as in "Age:25,40". So are the covariates."""
    covariates: tuple[str, ...] | None = _option(
        "COLUMN",
        "Let buying, leaving and spend depend on this. Repeatable.",
        parse_columns,
        repeats=True,
    )
    brand: str | None = _option(
        "NAME", "In a survey of several brands, the one that is yours.", only_for=("survey",)
    )
    where: tuple[Condition, ...] | None = _option(
        "CONDITION",
        'Keep only the rows that meet this, as in "Age>=18". Repeatable.',
        parse_conditions,
        repeats=True,
    )
    paid_status: tuple[str, ...] | None = _option(
        "STATUS",
        "Count a log's orders with this status as purchases. Repeatable.",
        several(parse_text),
        only_for=("log",),
        repeats=True,
    )
    status: dict[str, str] | None = _option(
        "LABEL=FATE",
        "What a log's status means, as in Makulerad=cancelled. Repeatable.",
        parse_fates,
        only_for=("log",),
        repeats=True,
    )
    amount_per: AmountPer | None = _option(
        "WHAT",
        "order or line: what an amount on an order's rows is for.",
        one_of(get_args(AmountPer)),
        only_for=("log",),
    )
    accept: tuple[Doubt, ...] | None = _option(
        "WHAT",
        "Vouch for ids, gaps, copies, amounts, statuses or sellers. Repeatable.",
        several(one_of(get_args(Doubt))),
        repeats=True,
    )
    sheet: str | None = _option(
        "NAME", "The sheet of a workbook to read, or * for all that are alike."
    )
    date_order: DateOrder | None = _option(
        "ORDER",
        "dmy, mdy or ymd: how to read a date such as 01/02/24.",
        one_of(get_args(DateOrder)),
        only_for=(*_DATED, "periods"),
    )
    decimal: DecimalMark | None = _option(
        "MARK",
        "point or comma: how to read a number such as 1,234.",
        one_of(get_args(DecimalMark)),
    )
    encoding: str | None = _option(
        "NAME", "A text file's encoding, if neither Unicode nor Western.", parse_encoding
    )
    scheduler: str | None = _option("ADDRESS", "For a folder of orders: a Dask cluster to work on.")
    id_column: str | None = _column("the customer's or respondent's ID")
    date_column: str | None = _column("the date of an order or a response", "survey", "log")
    amount_column: str | None = _column("an order's amount", "log")
    order_column: str | None = _column("the order number that line items share", "log")
    first_column: str | None = _column("the first purchase", "survey", "log", "periods")
    last_column: str | None = _column("the last purchase", "survey")
    repeat_column: str | None = _column('"bought more than once?"', "survey")
    count_column: str | None = _column("the number of purchases", "survey")
    how_often_column: str | None = _column('"how often do you buy?"', "survey")
    spend_column: str | None = _column(
        "the spend on a purchase, or in a period", "survey", "summary", "rfm", "subscriptions"
    )
    weight_column: str | None = _column(
        "survey weights", "survey", "summary", "rfm", "customers", "periods", "subscriptions"
    )
    respondents_column: str | None = _column("how many people a row stands for", "survey")
    brand_column: str | None = _column("the brand that a row is about", "survey")
    wave_column: str | None = _column("a survey's wave", "survey")
    x_column: str | None = _column("a summary's repeat purchases, x", "summary", "rfm")
    t_x_column: str | None = _column("the age at the last purchase, t_x", "summary", "rfm")
    age_column: str | None = _column("the customer's age, T", "summary", "rfm")
    unseen_column: str | None = _column("the age at which records begin", "summary")
    mapping_file: str | None = None
    """Where the mapping came from, once it has been opened."""
    guessed: frozenset[str] = frozenset()
    """The options that a suggested mapping filled in, and the user did not give."""

    @classmethod
    def parse(cls, **keywords: Any) -> ReadOptions:
        """Return the options, from values as users give them. None means not given."""
        for name in keywords.keys() - DECLARED.keys():
            hint = "".join(f" Did you mean {n}?" for n in get_close_matches(name, DECLARED, 1))
            raise InputError(f"There is no reading option called {name}.{hint}")
        given = {
            name: DECLARED[name].parse(value, option(name))
            for name, value in keywords.items()
            if value is not None
        }
        roles = given.pop("columns", None) or {}
        for role in [role for role in roles if column_option(role) in _COLUMN_OPTIONS]:
            if given.setdefault(name := column_option(role), roles[role]) != roles.pop(role):
                raise InputError(f"{option('columns')} and {option(name)} disagree.")
        options = cls(**given, columns=roles or None)
        for name in ("opened", "records_start"):
            start = getattr(options, name)
            if start and options.as_of and start > options.as_of:
                end = option("as_of", options.as_of)
                raise InputError(f"{option(name, start)} is after {end}.")
        return options

    def as_entries(self) -> dict[str, Any]:
        """Return the options that the user gave, in the forms that a mapping holds."""
        names = (name for name in DECLARED if name not in self.guessed)
        given = {name: value for name in names if (value := getattr(self, name)) is not None}
        if "screened" in given:
            given["screened"] = type_span(given["screened"])
        if "tax" in given:
            given["tax"] = f"{100 * given['tax']:.12g}%"
        if "where" in given:
            given["where"] = tuple(map(str, given["where"]))
        return given

    def as_typed(self) -> dict[str, str]:
        """Return the given options as the command would take them. An object has a stand-in."""
        given = self.as_entries()
        if self.mapping_file:
            given["mapping"] = self.mapping_file
        if "where" in given:
            given["where"] = " and ".join(given["where"])
        # A heading may have commas, so each column gets a line.
        for name in {"columns", "status"} & given.keys():
            given[name] = "\n".join(map("=".join, given[name].items()))
        given |= {name: "\n".join(given[name]) for name in ("by", "covariates") if name in given}
        given |= {name: ",".join(v) for name, v in given.items() if isinstance(v, tuple)}
        return {
            name: str(value) if isinstance(value, str | date | os.PathLike) else "FILE"
            for name, value in given.items()
        }

    def also(self, name: str, typed: str) -> ReadOptions:
        """Return the options with one more, whose value is given as the command takes it."""
        value, before = DECLARED[name].parse(typed, option(name)), getattr(self, name)
        return replace(self, **{name: before | value if isinstance(before, dict) else value})

    @property
    def with_tax(self) -> float:
        """What 1 comes to with the sales tax that the amounts include."""
        return 1 + (self.tax or 0)

    def accepts(self, doubt: Doubt) -> bool:
        return doubt in (self.accept or ())

    def column_for(self, role: str) -> str | None:
        """Return the heading that the user gave for a role, if any."""
        return getattr(self, column_option(role), None) or (self.columns or {}).get(role)

    @property
    def columns_named(self) -> list[str]:
        """Every column that an option or the mapping gives a role."""
        given = [*(getattr(self, name) for name in sorted(_COLUMN_OPTIONS))]
        given += [*(self.columns or {}).values(), *(self.mapping.used if self.mapping else ())]
        return list(filter(None, given))

    def check_applies(self, kind: Kind, source: str) -> None:
        """Refuse the options that would have no effect on this kind of input."""
        from surveyclv.data.audit import KIND_NAMES

        idle = [
            option(name)
            for name, declared in DECLARED.items()
            if kind not in (declared.only_for or KIND_NAMES) and getattr(self, name) is not None
        ]
        if idle:
            raise InputError(
                f"{source} is read as {KIND_NAMES[kind]}, which has no use for "
                f"{' or '.join(idle)}. Leave that out, or give the right {option('kind')}."
            )


DECLARED: dict[str, Declaration] = {
    each.name: each.metadata["declaration"] for each in fields(ReadOptions) if each.metadata
}
_COLUMN_OPTIONS = {name for name in DECLARED if name.endswith("_column")}


def column_option(role: str) -> str:
    """Return the option that names a role's column: "first_column" for "first_purchase"."""
    return _OPTION_FOR.get(role, f"{role.removesuffix('_purchase')}_column")


def naming(role: str, heading: str | None = None) -> str:
    """Return the option that names a role's column, as a message should spell it."""
    if (name := column_option(role)) in DECLARED:
        return option(name, *[f'"{heading}"'] * (heading is not None))
    return option("columns", f'"{role}={heading or "NAME"}"')
