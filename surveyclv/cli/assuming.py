"""The options that choose a model, and those that turn its purchases into money."""

from dataclasses import dataclass
from typing import Annotated, Any

import typer

from surveyclv.errors import InputError

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]


def number(metavar: str, help: str, may_be_fine: bool = False) -> Any:
    """An option that takes a number as people write it, with thousands marks or a currency."""

    def parse(text: str) -> float:
        from surveyclv.ingest.numbers import typed_number

        try:
            return typed_number(text, may_be_fine=may_be_fine)
        except InputError as error:
            raise typer.BadParameter(str(error)) from None

    return typer.Option(metavar=metavar, help=help, parser=parse)


@dataclass(frozen=True)
class ModelFlags:
    model: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="pareto-nbd, recency-only, interval or bg-nbd. By default, the one for the input.",
        ),
    ] = None
    prior: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="weak or none. By default, weak unless purchases were all counted."
        ),
    ] = None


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
