"""The options that choose a model, and those that turn its purchases into money."""

from dataclasses import dataclass
from typing import Annotated

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]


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
        typer.Option(metavar="AMOUNT", help="Spend on one purchase, in place of any in the input."),
    ] = None
    margin: Annotated[
        str | None,
        typer.Option(
            metavar="SHARE",
            help="The share of spend kept, as in 30%. Without it, money is revenue.",
        ),
    ] = None
    discount: Annotated[str, typer.Option(metavar="RATE", help="The yearly discount rate.")] = "10%"
