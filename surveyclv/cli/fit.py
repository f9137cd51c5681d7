"""`surveyclv fit`: estimate a model's parameters."""

import math
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from surveyclv.cli.assuming import AsJson, KnownFlags, ModelFlags, output_file, print_books
from surveyclv.cli.console import console, print_json, print_table, working
from surveyclv.cli.reading import InputPath, ReadFlags, print_audit
from surveyclv.files import check_output

if TYPE_CHECKING:
    import pandas as pd

    from surveyclv.fitting.fit import Fit

_HEADINGS = {"estimate": "Estimate", "stderr": "Standard error", "low": "95% from", "high": "to"}


def fit(
    path: InputPath,
    output: Annotated[Path | None, output_file("FILE.json", "Save the fit.")] = None,
    as_json: AsJson = False,
    profile: Annotated[bool, typer.Option("--profile", help="Add 95% profile intervals.")] = False,
    *,
    choice: ModelFlags,
    known: KnownFlags,
    reading: ReadFlags,
) -> None:
    """Fit a model, and print its estimates.

    \b
    surveyclv fit responses.csv -o fit.json
    surveyclv fit orders.csv --model bg-nbd --profile
    surveyclv fit summary.csv --unit week --json
    """
    from surveyclv.fitting import entry
    from surveyclv.fitting.saved import describe
    from surveyclv.tables import as_plain

    if output:
        check_output(output, [*reading.inputs(path), known.books, known.books_mapping], ".json")
    with working("Reading"):
        customers = reading.read(path)
        facts = known.read(customers)
    assert customers.audit is not None
    if not as_json:
        print_audit(customers.audit)
        print_books(facts["books"])
    with working("Fitting"):
        result = entry.fit(customers, **asdict(choice), **facts)
        summary = result.summary(profile)
    if output:
        result.save(output)
    if as_json:
        content = describe(result) | customers.audit.describe()
        if profile:
            content["intervals"] = as_plain(summary[["low", "high"]]).to_dict("index")
        print_json(content)
        return
    _print_estimates(result, summary)
    if output:
        console().print(f"Saved the fit to {output}.")


def _print_estimates(result: "Fit", summary: "pd.DataFrame") -> None:
    headings = [_HEADINGS[name] for name in summary.columns]
    rows = [
        (str(name), *("-" if math.isnan(number) else f"{number:.5g}" for number in numbers))
        for name, numbers in summary.iterrows()
    ]
    print_table(("Parameter", *headings), rows, right=headings, title=result.heading)
    prior = "A weak prior was used." if result.prior == "weak" else "No prior was used."
    unit = "" if result.by_period else "Times are in weeks. "
    lines = [f"Log-likelihood {result.log_likelihood:,.4f}. {unit}{prior}"]
    console().print(
        "", *lines, *result.notes, *(result.spend.notes if result.spend else ()), sep="\n"
    )
