"""`surveyclv ingest`: show how an input is read."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from surveyclv.cli.assuming import output_file, print_books
from surveyclv.cli.console import console, print_table, working
from surveyclv.cli.reading import InputPaths, ReadFlags, print_audit, print_peers
from surveyclv.errors import InputError
from surveyclv.files import check_output, refuse_existing
from surveyclv.ingest.mapping.questions import OpenQuestions
from surveyclv.ingest.option_parsers import parse_kind
from surveyclv.ingest.options import ReadOptions
from surveyclv.options import flag

if TYPE_CHECKING:
    from surveyclv.data.audit import Audit
    from surveyclv.data.customers import Customers

MOST_LABELS_SHOWN = 30
CUSTOMERS_SHOWN = 5


def ingest(
    paths: InputPaths,
    output: Annotated[Path | None, output_file("FILE.csv", "Write the customer table.")] = None,
    draft: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE.toml", help="Write a survey's reading as a questionnaire to correct."
        ),
    ] = None,
    save_mapping: Annotated[
        Path | None,
        typer.Option(metavar="FILE.toml", help="Write the reading, to correct and to keep."),
    ] = None,
    *,
    reading: ReadFlags,
) -> None:
    """Show how every column and answer is read.

    \b
    surveyclv ingest responses.csv
    surveyclv ingest responses.csv --draft survey.toml
    surveyclv ingest orders.csv --column quantity=Bottles --save-mapping shop.toml
    surveyclv ingest panel.csv --brand "Acme"
    surveyclv ingest orders.xlsx --id-column Email -o customers.csv
    """
    from surveyclv.data.panel import require_one_brand
    from surveyclv.ingest.customer_table import write_customer_table

    inputs = reading.inputs(*paths)
    for target, suffix in ((output, ".csv"), (draft, ".toml"), (save_mapping, ".toml")):
        if target:
            check_output(target, inputs, suffix)

    if save_mapping:
        if draft and draft.resolve() == save_mapping.resolve():
            raise InputError("Give --draft and --save-mapping different names.")
        _save_mapping(paths[-1], save_mapping, reading)
    if reading.kind and parse_kind(reading.kind, flag("kind")) == "books":
        _print_books(paths[-1], reading)
        return
    if draft and not _write_draft(paths[-1], draft, reading) and not output:
        return
    with working("Reading"):
        customers = reading.read(*paths)
        assert customers.audit is not None
        # Writing comes first, since a closed pipe ends the program at the first print.
        if output:
            require_one_brand(customers)
            write_customer_table(customers, output, inputs)
    print_audit(customers.audit)
    _print_labels(customers.audit)
    _print_customers(customers)
    print_peers(customers)
    if output:
        console().print(f"\nWrote {len(customers):,} customers to {output}.")


def _save_mapping(path: Path, target: Path, reading: ReadFlags) -> None:
    """Write the mapping. Any open question then stops the run."""
    from surveyclv.ingest.suggesting import suggest

    refuse_existing(target)
    with working("Reading"):
        mapping = suggest(path, **asdict(reading))
        mapping.save(target)
    reuse = "--books-mapping" if mapping.kind == "books" else "--mapping"
    if questions := mapping.questions:
        asked = OpenQuestions(path.name, questions) if questions[0].key else questions[0]
        raise InputError(
            f"{asked}\n\nWrote {target}. Settle each QUESTION in it, then add {reuse} {target}."
        )
    console().print(f"Wrote {target}. To read by it, add {reuse} {target}.\n")


def _print_books(path: Path, reading: ReadFlags) -> None:
    from surveyclv.ingest.books import read_books
    from surveyclv.ingest.suggesting import suggest

    (mapping := suggest(path, **asdict(reading))).require_answers(path.name)
    print_books(read_books(path, ReadOptions.parse(**asdict(reading)).as_of, mapping))


def _write_draft(path: Path, target: Path, reading: ReadFlags) -> bool:
    """Write the draft, and tell whether the responses can be read as they are."""
    from surveyclv.ingest.drafting import draft

    drafted = draft(path, **asdict(reading))
    drafted.save(target)
    step = "Correct it" if drafted.is_complete else "Give each answer marked in it a meaning"
    console().print(f"Wrote {target}. {step}, then add --questionnaire {target}.\n")
    return drafted.is_complete


def _print_labels(audit: "Audit") -> None:
    for role in dict.fromkeys(reading.role for reading in audit.labels):
        readings = [reading for reading in audit.labels if reading.role == role]
        rows = [(r.label, r.meaning, f"{r.rows:,}") for r in readings[:MOST_LABELS_SHOWN]]
        if rest := readings[MOST_LABELS_SHOWN:]:
            rows.append((f"{len(rest):,} more", "", f"{sum(r.rows for r in rest):,}"))
        title = audit.columns.get(role, role)
        print_table(("Answer", "Read as", "Rows"), rows, right={"Rows"}, title=title)


def _print_customers(customers: "Customers") -> None:
    from surveyclv.ingest.customer_table import customer_table
    from surveyclv.ingest.text import tidy

    names = {"first": "First purchase", "last": "Last purchase", "t_x": "t_x", "T": "T"}
    rows = [
        (tidy(row["id"]), *(_span(row[f"{n}_min_days"], row[f"{n}_max_days"]) for n in names))
        for row in customer_table(customers.take(slice(CUSTOMERS_SHOWN))).to_dict("records")
    ]
    title = f"The first {len(rows)} of {len(customers):,} customers, in days"
    print_table(("ID", *names.values()), rows, right=names.values(), title=title)


def _span(low: float, high: float) -> str:
    if low == high:
        return f"{low:,.0f}"
    return f"{low:,.0f} to {high:,.0f}" if high > low else f"{low:,.0f} or more"
