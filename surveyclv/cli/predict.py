"""`surveyclv predict`: score customers with a saved fit."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from surveyclv.cli.assuming import ValueFlags, output_file
from surveyclv.cli.console import console, print_table, working
from surveyclv.cli.reading import InputPath, ReadFlags, print_audit
from surveyclv.files import check_output, write_csv

if TYPE_CHECKING:
    import pandas as pd

CUSTOMERS_SHOWN = 20


def predict(
    fit_path: Annotated[
        Path, typer.Argument(metavar="FIT", help="A file from `surveyclv fit`.", readable=False)
    ],
    path: InputPath,
    output: Annotated[
        Path | None, output_file("FILE.csv", "Write every customer's scores.")
    ] = None,
    ranges: Annotated[
        bool, typer.Option("--ranges", help="Add each customer's 95% range for the horizon.")
    ] = False,
    *,
    value: ValueFlags,
    reading: ReadFlags,
) -> None:
    """Score each customer with a saved fit.

    \b
    surveyclv predict fit.json responses.csv -o scores.csv
    surveyclv predict fit.json orders.csv --horizon 6m --margin 30% -o scores.csv
    """
    from surveyclv.fitting.entry import load
    from surveyclv.forecast.assumptions import Assumptions

    inputs = [fit_path, *reading.inputs(path)]
    if output:
        check_output(output, inputs, ".csv")
    assumptions, result = Assumptions.of(**asdict(value)), load(fit_path)
    with working("Reading"):
        customers, notes = result.read(path, asdict(reading))
    assert customers.audit is not None
    print_audit(customers.audit, notes)
    with working("Scoring"):
        scores = result.score(customers, assumptions, ranges=ranges)
        if output:
            write_csv(scores, output, inputs)
    _print_scores(scores)

    lines = [assumptions.describe(has_money="value" in scores), *result.notes]
    lines += scores.attrs.get("notes", [])
    if result.has_lifetime and "lifetime_discounted" not in scores:
        lines.append(
            "With no discount, clv and lifetime_discounted may have no limit, so are left out."
        )
    if output:
        lines.append(f"Wrote {len(scores):,} customers to {output}.")
    elif len(scores) > CUSTOMERS_SHOWN:
        lines.append("Add -o FILE.csv to get them all.")
    console().print("", *lines, sep="\n")


def _print_scores(scores: "pd.DataFrame") -> None:
    from surveyclv.ingest.text import tidy

    unshown = ["log_likelihood", "segment", "spend", "value_low", "value_high"]
    shown = scores.head(CUSTOMERS_SHOWN).drop(columns=unshown, errors="ignore")
    rows = [
        (tidy(id), *(f"{number:,.3f}" for number in numbers))
        for id, *numbers in shown.itertuples(index=False)
    ]
    title = f"The first {len(rows)} of {len(scores):,} customers"
    print_table(list(shown.columns), rows, right=list(shown.columns[1:]), title=title)
