"""`surveyclv plan`: how many responses a survey needs."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from surveyclv.cli.assuming import AsJson

if TYPE_CHECKING:
    from surveyclv.planning import Plan

_HEADINGS = ("Purchases", "Active share", "New customer's CLV", "Total, given orders")


def plan(
    questionnaire: Annotated[
        str, typer.Argument(metavar="[NAME|FILE]", help="A shipped questionnaire or your own.")
    ] = "ordinary",
    buys_every: Annotated[
        str | None,
        typer.Option(metavar="SPAN", help="How often active customers buy on average, as in 6w."),
    ] = None,
    stays: Annotated[
        str | None,
        typer.Option(metavar="SPAN", help="When half of new customers have left, as in 18m."),
    ] = None,
    fit: Annotated[
        Path | None,
        typer.Option(metavar="FILE.json", help="An earlier fit, in place of those two."),
    ] = None,
    opened: Annotated[
        str | None, typer.Option(metavar="DATE", help="The first day. By default, 5 years ago.")
    ] = None,
    growth: Annotated[
        str, typer.Option(metavar="SHARE", help="Yearly growth in new customers, such as 20%.")
    ] = "0",
    screened: Annotated[
        str | None,
        typer.Option(metavar="SPAN", help="You will ask only those who bought in this time."),
    ] = None,
    responses: Annotated[
        list[int] | None,
        typer.Option("--responses", "-n", metavar="N", help="A size to try. Repeat it for more."),
    ] = None,
    target: Annotated[
        str, typer.Option(metavar="SHARE", help="The margin of error to reach, at 95%.")
    ] = "20%",
    horizon: Annotated[str, typer.Option(metavar="SPAN", help="How far to forecast.")] = "12m",
    discount: Annotated[str, typer.Option(metavar="RATE", help="The yearly discount.")] = "10%",
    as_json: AsJson = False,
) -> None:
    """Say how many responses a survey needs, and which questions pay.

    \b
    surveyclv plan --buys-every 2m --stays 18m
    surveyclv plan fast --buys-every 4d --stays 1y --target 10%
    surveyclv plan survey.toml --fit fit.json -n 500 -n 2000
    """
    from surveyclv.planning import run

    result = run.plan(
        questionnaire,
        fit=fit,
        buys_every=buys_every,
        stays=stays,
        opened=opened,
        growth=growth,
        screened=screened,
        responses=responses or run.SIZES,
        target=target,
        horizon=horizon,
        discount=discount,
    )
    if as_json:
        print(json.dumps(result.to_dict(), indent=2, allow_nan=False))
    else:
        _print_plan(result)


def _print_plan(result: "Plan") -> None:
    from surveyclv.cli.console import console, print_table

    console().print(result.business)
    margins = [
        (f"{size:,}", *(f"±{margin:.0%} ({error:.0%})" for margin, error in zip(*row, strict=True)))
        for size, *row in zip(
            result.margin.index, result.margin.values, result.stderr.values, strict=True
        )
    ]
    headings = ("Responses", *_HEADINGS)
    title = "Margin of error at 95% (and standard error)"
    print_table(headings, margins, right=headings, title=title)
    needed = [
        (
            f"{questions}{' (yours)' * (questions == result.asked)}",
            *(f"{size:,}" if size else "over a million" for size in sizes.values()),
        )
        for questions, sizes in result.needed.to_dict("index").items()
    ]
    title = f"Responses needed for ±{100 * result.target:g}%"
    print_table(("Questions", *_HEADINGS), needed, right=_HEADINGS, title=title)
    console().print("", *result.notes, sep="\n")
