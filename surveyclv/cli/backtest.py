"""`surveyclv backtest`: how the models would have done on an order log."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from surveyclv.cli.assuming import AsJson, ModelFlags, output_file
from surveyclv.cli.console import print_json, print_report, progress
from surveyclv.cli.reading import ReadFlags, print_audit
from surveyclv.files import check_output


def backtest(
    log: Annotated[
        Path,
        typer.Argument(metavar="LOG", help="An order log, or records of periods.", readable=False),
    ],
    cutoff: Annotated[
        list[str] | None,
        typer.Option(
            metavar="DATE",
            help="The last day that the fits may see. Repeatable. By default, several are chosen.",
        ),
    ] = None,
    cutoffs: Annotated[
        int | None, typer.Option(metavar="N", help="How many cutoffs to choose. By default, 5.")
    ] = None,
    horizon: Annotated[
        str | None,
        typer.Option(
            metavar="SPAN",
            help="How far to forecast. By default, 12m or what the log allows; from one --cutoff, "
            "to the log's end.",
        ),
    ] = None,
    output: Annotated[
        Path | None, output_file("FILE", "Also write a .xlsx, .pptx or .html file.")
    ] = None,
    as_json: AsJson = False,
    *,
    choice: ModelFlags,
    reading: ReadFlags,
) -> None:
    """Forecast from earlier days in a log, and compare with what followed.

    \b
    surveyclv backtest orders.csv -o backtest.xlsx
    surveyclv backtest orders.csv --cutoffs 8 --horizon 3m
    surveyclv backtest orders.csv --cutoff 2025-06-30 --opened 2019-01-01 --json
    """
    from surveyclv import backtesting
    from surveyclv.report.naming import SUFFIXES
    from surveyclv.report.report import Report

    inputs, written = reading.inputs(log), []
    if output:
        check_output(output, inputs, SUFFIXES)
    with progress(steps=2) as step:
        step("Fitting and comparing")
        result = backtesting.backtest(
            log,
            cutoff=cutoff,
            cutoffs=cutoffs,
            horizon=horizon,
            **asdict(choice),
            **asdict(reading),
        )
        report = Report(result)
        if output:
            step(f"Writing {output.name}")
            written = report.save(output, inputs)

    if as_json:
        print_json(result.to_dict() | {"files": list(map(str, written))})
        return
    print_audit(result.audit)
    print_report(report, written)
