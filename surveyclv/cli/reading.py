"""The options of every command that reads an input, and the account of how it was read."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, make_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from surveyclv.cli.console import console, print_table
from surveyclv.errors import name_rows
from surveyclv.ingest.options import DECLARED, Declaration
from surveyclv.options import flag

if TYPE_CHECKING:
    from surveyclv.data.audit import Audit
    from surveyclv.data.customers import Customers

InputPath = Annotated[
    Path,
    typer.Argument(
        metavar="INPUT",
        help="A survey, customer list, order log (file or folder), summary or customer table.",
        readable=False,
    ),
]
InputPaths = Annotated[
    list[Path],
    typer.Argument(
        metavar="INPUT...",
        help="A survey, customer list, order log (file or folder), summary or customer table. "
        "Several files are the waves of one survey.",
        readable=False,
    ),
]


def _field(name: str, declared: Declaration) -> tuple[str, Any, None]:
    kind = list[str] if declared.repeats else str
    shown = typer.Option(flag(name), metavar=declared.metavar, help=declared.help)
    return name, Annotated[kind | None, shown], None


_Flags = make_dataclass("_Flags", [_field(*each) for each in DECLARED.items()], frozen=True)


@dataclass(frozen=True)
class ReadFlags(_Flags):  # type: ignore[valid-type, misc]
    """The reading options, as they were typed."""

    def read(self, *paths: Path) -> "Customers":
        from surveyclv.ingest import read

        return read(paths, **asdict(self))

    def inputs(self, *paths: Path) -> list[Path]:
        """Return every file that is read, and so must not be written over."""
        others = (self.signups, self.questionnaire, self.mapping)
        return [Path(file) for file in (*paths, *others) if file]


def print_peers(customers: "Customers") -> None:
    """List the brands and the waves that were read, if there are several."""
    from surveyclv.data.panel import brand_peers, penetration, wave_peers

    for peers in filter(None, (brand_peers(customers), wave_peers(customers))):
        headings = (peers.kind.title(), "As of", "Rows", "Customers", "Never bought")
        rows = [
            (
                name,
                str(each.as_of or ""),
                f"{each.audit.rows_read:,}",
                f"{len(each):,}",
                "" if (share := penetration(each)) is None else f"{1 - share:.0%}",
            )
            for name, each in peers.samples.items()
            if each.audit
        ]
        print_table(headings, rows, right=headings[2:], title=f"{len(rows)} {peers.kind}s")


def print_audit(audit: "Audit", notes: Sequence[str] = ()) -> None:
    """Say briefly what was read, and what was left out or assumed."""
    from surveyclv.report.wording import Wording

    layout = f" ({audit.layout} export)" if audit.layout else ""
    as_of = f", as of {audit.as_of}" if audit.as_of else ""
    out = console()
    out.print(f"Read {audit.source} as {audit.kind_name}{layout}{as_of}.", style="bold")
    if found := audit.in_numbers():
        out.print(Wording.of(audit)(f"Found {', '.join(found)}."), style="bold")
    width = max(map(len, audit.columns), default=0)
    if all(role == heading for role, heading in audit.columns.items()):
        lines = [f"Columns: {', '.join(audit.columns)}"]
    else:
        lines = ["Columns:", *(f"  {role:{width}}  {x}" for role, x in audit.columns.items())]
    left_out = audit.rows_read - audit.rows_used
    lines += [f"Rows: {audit.rows_read:,} read, {audit.rows_used:,} used, {left_out:,} left out."]
    lines += [
        f"  {len(group.rows):>{len(f'{left_out:,}')},}  {group.reason} ({name_rows(group.rows)})"
        for group in audit.left_out
    ]
    out.print(*lines, *notes, *audit.notes, sep="\n")
