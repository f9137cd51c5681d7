"""`surveyclv backtest`: how the models would have done on an order log."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from surveyclv.cli.assuming import AsJson
from surveyclv.cli.reading import ReadFlags, print_audit
from surveyclv.cli.report import print_blocks, print_written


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
        report = Report(result)
        if output:
            step("Writing the workbook")
            written = report.save(output, inputs)

    if as_json:
        content = result.to_dict() | {"files": list(map(str, written))}
        print(json.dumps(content, indent=2, allow_nan=False))
        return
    print_audit(result.audit)
    print_blocks(report.overview)
    if written:
        print_written(written)
