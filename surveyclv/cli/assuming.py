"""The options that choose a model, say what is known of the business, and value purchases."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from surveyclv.cli.console import console
from surveyclv.errors import InputError
from surveyclv.options import flag

if TYPE_CHECKING:
    from surveyclv.data.customers import Customers
    from surveyclv.data.sales import Sales

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
Growth = Annotated[
    str, typer.Option(metavar="SHARE", help="Yearly growth in new customers, such as 20%.")
]


def output_file(metavar: str, help: str) -> Any:
    """Return the option that names the file to write."""
    return typer.Option("--output", "-o", metavar=metavar, help=help)


def number(metavar: str, help: str, may_be_fine: bool = False) -> Any:
    """Return an option that takes a number as people write it, as in 1,200 or £25."""

    def parse(text: str) -> float:
        from surveyclv.ingest.numbers import typed_number
        from surveyclv.ingest.signs import Amount

        try:
            return Amount.signed(typed_number(text, may_be_fine=may_be_fine), text)
        except InputError as error:
            raise typer.BadParameter(str(error)) from None

    return typer.Option(metavar=metavar, help=help, parser=parse)


@dataclass(frozen=True)
class ModelFlags:
    model: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="A published model, such as pareto-nbd, interval, bg-nbd, bg-bb or subscription. "
            "By default, the data choose.",
        ),
    ] = None
    prior: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="weak or none. By default, none only for a plain fit of a log."
        ),
    ] = None
    seasons: Annotated[
        str | None,
        typer.Option(
            metavar="SHARES", help="auto, none, or twelve monthly shares of a year's sales."
        ),
    ] = None
    regularity: Annotated[
        str | None,
        typer.Option(metavar="K", help="auto, none, or how regularly customers buy, from 1 to 12."),
    ] = None


@dataclass(frozen=True)
class KnownFlags:
    books: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Orders or revenue by month, from the books."),
    ] = None
    books_mapping: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Read the books by this saved mapping.")
    ] = None
    books_columns: Annotated[
        list[str] | None,
        typer.Option(
            flag("books_columns"),
            metavar="ROLE=NAME",
            help="The books' column or row for a role, as in revenue=Sales. Repeatable.",
        ),
    ] = None
    books_settings: Annotated[
        list[str] | None,
        typer.Option(
            flag("books_settings"),
            metavar="ENTRY=VALUE",
            help="Any other entry of the books' mapping, as in year_end=3. Repeatable.",
        ),
    ] = None
    growth: Annotated[
        str | None,
        typer.Option(
            metavar="SHARE", help="Yearly growth in new customers, if there are no books."
        ),
    ] = None
    customer_count: Annotated[float | None, number("N", "Everyone who ever bought.")] = None
    active_customers: Annotated[
        float | None, number("N", "Or those who bought in the last 12 months.")
    ] = None
    orders_last_year: Annotated[
        float | None, number("N", "Orders in the last 12 months, in place of books.")
    ] = None
    revenue_last_year: Annotated[float | None, number("AMOUNT", "Their revenue.")] = None

    def read(self, customers: "Customers") -> dict[str, Any]:
        """Return the options as keywords, with the books read so that they can be shown."""
        from surveyclv.inference.known import books_beside

        given = asdict(self)
        how = {name: given.pop(name) for name in list(given) if name.startswith("books_")}
        return given | {"books": books_beside(customers, self.books, **how)}


def print_books(books: "Sales | None") -> None:
    if books:
        console().print(books.describe(), style="bold")
        console().print(*books.notes, "", sep="\n")


@dataclass(frozen=True)
class ValueFlags:
    horizon: Annotated[
        str, typer.Option(metavar="SPAN", help="How far to forecast, as in 90d, 26w, 12m or 2y.")
    ] = "12m"
    spend: Annotated[
        float | None,
        number("AMOUNT", "Spend on one purchase, in place of any in the input.", may_be_fine=True),
    ] = None
    margin: Annotated[
        str | None,
        typer.Option(
            metavar="SHARE",
            help="The share of spend kept, as in 30%. Without it, money is revenue.",
        ),
    ] = None
    discount: Annotated[str, typer.Option(metavar="RATE", help="The yearly discount rate.")] = "10%"


@dataclass(frozen=True)
class DecisionFlags:
    acquisition_cost: Annotated[
        float | None, number("AMOUNT", "What it costs to win one customer.", may_be_fine=True)
    ] = None
    target_return: Annotated[
        str, typer.Option(metavar="RATIO", help="The value to aim for, against that cost.")
    ] = "3:1"
    currency: Annotated[
        str | None,
        typer.Option(
            metavar="SIGN", help="As in £ or CHF. By default, that of --spend or the data."
        ),
    ] = None
    business: Annotated[str | None, typer.Option(metavar="NAME", help="For the titles.")] = None
