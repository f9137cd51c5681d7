"""`surveyclv plan`: how many responses a survey needs."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from surveyclv.cli.assuming import AsJson, Growth
from surveyclv.cli.console import console, print_json, print_table, working

if TYPE_CHECKING:
    import pandas as pd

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
    growth: Growth = "0",
    screened: Annotated[
        str | None,
        typer.Option(metavar="SPAN", help="You will ask only those who bought in this time."),
    ] = None,
    recruited: Annotated[
        str | None,
        typer.Option(
            metavar="WHO",
            help="Who will be asked: list, current or purchase. By default, whom it is meant for.",
        ),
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
    surveyclv plan post-purchase --buys-every 6w --stays 2y
    surveyclv plan survey.toml --fit fit.json -n 500 -n 2000
    """
    from surveyclv.planning import run

    with working("Planning"):
        result = run.plan(
            questionnaire,
            fit=fit,
            buys_every=buys_every,
            stays=stays,
            opened=opened,
            growth=growth,
            screened=screened,
            recruited=recruited,
            responses=responses or run.SIZES,
            target=target,
            horizon=horizon,
            discount=discount,
        )
    if as_json:
        print_json(result.to_dict())
    else:
        _print_plan(result)


def _print_plan(result: "Plan") -> None:
    console().print(result.business)
    sizes, headings = result.margin.index, ("Responses", *_HEADINGS)
    margins = _rows([f"{size:,}" for size in sizes], result.margin, result.stderr, "{:.0%}")
    title = "Margin of error at 95% (and standard error)"
    print_table(headings, margins, right=headings, title=title)

    never = result.margin.iloc[0].isna().map({True: "-", False: "over a million"})
    needed = [
        (
            f"{questions}{' (yours)' * (questions == result.asked)}",
            *(f"{size:,}" if size else never[str(figure)] for figure, size in row.items()),
        )
        for questions, row in result.needed.to_dict("index").items()
    ]
    title = f"Responses needed for ±{100 * result.target:g}%"
    print_table(("Questions", *_HEADINGS), needed, right=_HEADINGS, title=title)

    size, headings = sizes[len(sizes) // 2], ("Also known", *_HEADINGS[:-1], "Total")
    at_size = result.known_margin.query(f"responses == {size}")
    margins = _rows(list(result.limit.index), at_size, result.limit, "±{:.0%}")
    title = f"Margin at {size:,} responses (and the one that no number of them removes)"
    print_table(headings, margins, right=headings[1:], title=title)
    console().print("", *result.notes, sep="\n")


def _rows(
    labels: list[str], margins: "pd.DataFrame", beside: "pd.DataFrame", form: str
) -> list[list[str]]:
    """Return each margin with another figure in brackets, or a dash where there is none."""

    def cell(margin: float, other: float) -> str:
        return "-" if math.isnan(margin) else f"±{margin:.0%} ({form.format(other)})"

    rows = zip(labels, margins.to_numpy(), beside.to_numpy(), strict=True)
    return [[label, *map(cell, *pair)] for label, *pair in rows]
