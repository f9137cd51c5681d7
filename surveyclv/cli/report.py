"""`surveyclv report`: the main job."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from surveyclv.cli.assuming import (
    AsJson,
    DecisionFlags,
    KnownFlags,
    ModelFlags,
    ValueFlags,
    number,
    output_file,
    print_books,
)
from surveyclv.cli.console import print_json, print_report, progress
from surveyclv.cli.reading import InputPaths, ReadFlags, print_audit, print_peers


def report(
    paths: InputPaths,
    output: Annotated[
        Path | None,
        output_file("FILE", "The workbook, by default INPUT_clv.xlsx, or NAME.pptx or NAME.html."),
    ] = None,
    as_json: AsJson = False,
    *,
    value: ValueFlags,
    decision: DecisionFlags,
    known: KnownFlags,
    population: Annotated[
        float | None, number("N", "Whom a panel represents, buyers or not.")
    ] = None,
    retention: Annotated[
        str | None,
        typer.Option(metavar="SHARE", help="The share kept each year, if a survey cannot show it."),
    ] = None,
    new_customers: Annotated[
        float | None, number("N", "How many to win each year. By default, today's rate.")
    ] = None,
    targets: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The revenue planned for each coming year.")
    ] = None,
    choice: ModelFlags,
    seed: Annotated[int, typer.Option(metavar="N", help="For the draws behind the ranges.")] = 0,
    reading: ReadFlags,
) -> None:
    """Say what the customers are worth, and write an Excel workbook.

    \b
    surveyclv report responses.csv
    surveyclv report responses.csv --books sales.xlsx --customer-count 52000 --margin 30%
    surveyclv report spring.csv autumn.csv
    surveyclv report orders.csv --margin 30% --acquisition-cost £25 --business Acme -o board.xlsx
    surveyclv report orders.csv --targets plan.xlsx -o board.pptx
    """
    from surveyclv.analysis.entry import analyse
    from surveyclv.report.naming import workbook_path
    from surveyclv.report.report import Report

    inputs = [*reading.inputs(*paths), known.books, known.books_mapping, targets]
    output = workbook_path(output, f"{paths[-1].stem}_clv", inputs)
    with progress(steps=4) as step:
        step("Reading")
        customers = reading.read(*paths)
        facts = known.read(customers)
        step("Fitting")
        options = asdict(choice) | asdict(value) | asdict(decision) | facts
        options |= {"new_customers": new_customers, "targets": targets}
        analysis = analyse(
            customers, population=population, retention=retention, seed=seed, **options
        )
        step("Working out ranges and risks")
        result = Report(analysis)
        assert result.overview  # Worked out now, under this step's name.
        step(f"Writing the {'workbook' if output.suffix.lower() == '.xlsx' else 'file'}")
        written = result.save(output, inputs)

    if as_json:
        print_json(analysis.to_dict() | {"files": list(map(str, written))})
        return
    assert customers.audit is not None
    print_audit(customers.audit)
    print_peers(customers)
    print_books(books := facts["books"])
    print_report(result, written, said=books.sentences if books else ())
