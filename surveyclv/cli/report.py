"""`surveyclv report`: the main job."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from surveyclv.cli.assuming import (
    AsJson,
    DecisionFlags,
    KnownFlags,
    ModelFlags,
    ValueFlags,
    number,
    print_books,
)
from surveyclv.cli.reading import InputPaths, ReadFlags, print_audit, print_peers

if TYPE_CHECKING:
    from surveyclv.report.content import Block


def report(
    paths: InputPaths,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="The workbook, by default INPUT_clv.xlsx, or NAME.pptx or NAME.html.",
        ),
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
    from surveyclv.cli.console import console, progress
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
        blocks = result.overview
        step(f"Writing the {'workbook' if output.suffix.lower() == '.xlsx' else 'file'}")
        written = result.save(output, inputs)

    if as_json:
        content = analysis.to_dict() | {"files": list(map(str, written))}
        print(json.dumps(content, indent=2, allow_nan=False))
        return
    assert customers.audit is not None
    print_audit(customers.audit)
    print_peers(customers)
    print_books(facts["books"])
    console().print("", result.subtitle, style="bold", sep="\n")
    print_blocks(blocks)
    print_written(written)


def print_written(files: Sequence[Path]) -> None:
    from surveyclv.cli.console import console

    rest = f", and {files[1]} with the customers, who are too many for it" if files[1:] else ""
    console().print(f"\nWrote {files[0]}{rest}.")


def print_blocks(blocks: Iterable["Block"]) -> None:
    from surveyclv.cli.console import console, print_table
    from surveyclv.report.content import Passage, Table

    out = console()
    for block in blocks:
        if isinstance(block, Table):
            print_table(
                block.headings, block.spelled(), right=block.formats, title=str(block.title)
            )
        elif isinstance(block, Passage):
            if block.title:
                out.print(f"\n{block.title}", style="bold")
            out.print(*map(str, block.sentences), sep="\n")
