"""`surveyclv backtest`: how the models would have done on an order log."""

import json
import math
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from surveyclv.cli.assuming import AsJson
from surveyclv.cli.reading import ReadFlags, print_audit
from surveyclv.cli.report import print_written

if TYPE_CHECKING:
    import pandas as pd

    from surveyclv.backtesting import Backtest

WEEKS_SHOWN = 8
_TOTALS = {
    "forecast": ("Forecast", ",.0f"),
    "actual": ("Actual", ",.0f"),
    "error": ("Error", "+.1%"),
}
_EACH = {"mae": ("MAE", ",.2f"), "rmse": ("RMSE", ",.2f")}
_SHAPES = {"chi2_in_sample": ("χ² before", ",.2f"), "chi2_holdout": ("χ² after", ",.1f")}


def backtest(
    log: Annotated[Path, typer.Argument(metavar="LOG", help="An order log.", readable=False)],
    cutoff: Annotated[
        str, typer.Option(metavar="DATE", help="The last day that the fits may see.")
    ],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE.xlsx", help="Also write a workbook."),
    ] = None,
    as_json: AsJson = False,
    *,
    reading: ReadFlags,
) -> None:
    """Fit a log up to a date, and compare with what followed.

    \b
    surveyclv backtest orders.csv --cutoff 2025-06-30 -o backtest.xlsx
    surveyclv backtest orders.csv --cutoff 2025-06-30 --opened 2019-01-01 --json
    """
    from surveyclv import backtesting
    from surveyclv.cli.console import progress
    from surveyclv.files import check_output
    from surveyclv.report.report import Report

    inputs, written = reading.inputs(log), []
    if output:
        check_output(output, inputs, ".xlsx")
    with progress(steps=2) as step:
        step("Fitting and comparing")
        result = backtesting.backtest(log, cutoff=cutoff, **asdict(reading))
        if output:
            step("Writing the workbook")
            written = Report(result).save(output, inputs)

    if as_json:
        content = result.to_dict() | {"files": list(map(str, written))}
        print(json.dumps(content, indent=2, allow_nan=False))
        return
    print_audit(result.audit)
    _print_findings(result)
    if written:
        print_written(written)


def _print_findings(result: "Backtest") -> None:
    from surveyclv.cli.console import console

    methods, out = result.methods.set_index("title"), console()
    after = f"after {result.cutoff}, up to {result.end}"
    _print_frame(methods, _TOTALS | _EACH | _SHAPES, "Method", f"Purchases {after}")
    out.print("MAE and RMSE are for one customer. χ² is for the histograms below.")
    out.print(*(f"{title}: {note}" for title, note in methods["note"].items() if note), sep="\n")
    if result.spend is not None:
        revenue = {f"revenue_{name}": shown for name, shown in (_TOTALS | _EACH).items()}
        _print_frame(methods, revenue, "Method", f"Revenue {after}")
        amounts = {"forecast": ("Forecast", ",.2f"), "actual": ("Actual", ",.2f")}
        spend = result.spend.set_index("title")
        _print_frame(spend, _TOTALS | amounts | _EACH, "Method", "Spend on one purchase")

    def by_method(style: str) -> dict[str, tuple[str, str]]:
        titles: dict[Any, str] = {"actual": "Actual", **result.methods["title"].to_dict()}
        return {"customers": ("Customers", ",.0f")} | {n: (t, style) for n, t in titles.items()}

    counts, totals = by_method(",.0f"), result.cumulative
    _print_frame(result.in_sample, counts, "Purchases", "Customers by repeat purchases before")
    _print_frame(result.holdout, counts, "Purchases", "Customers by purchases after")
    _print_frame(result.conditional, by_method(",.2f"), "Before", "Mean purchases after")
    shown = totals.iloc[:: -math.ceil(len(totals) / WEEKS_SHOWN)].sort_index()
    _print_frame(
        shown.set_axis(shown.index.astype(str)), counts, "Up to", "Repeat purchases so far"
    )
    out.print(f"\n{result.verdict}", style="bold")


def _print_frame(
    table: "pd.DataFrame", columns: dict[str, tuple[str, str]], label: str, title: str
) -> None:
    """Print those of the `columns` that the table has, each with its heading and number format."""
    from surveyclv.cli.console import print_table

    names = [name for name in columns if name in table]
    headings, styles = zip(*(columns[name] for name in names), strict=True)
    rows = [
        (
            str(key),
            *("" if math.isnan(n) else format(n, s) for n, s in zip(row, styles, strict=True)),
        )
        for key, *row in table[names].itertuples()
    ]
    print_table((label, *headings), rows, right=headings, title=title)
