"""The terminal. Text is printed as it is, never as markup, in whatever encoding the console has."""

from __future__ import annotations

import io
import json
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

# Rich is imported at the first print, so that --help and --json do not wait for it.
if TYPE_CHECKING:
    from rich.console import Console

    from surveyclv.report.report import Report


def console(*, stderr: bool = False) -> Console:
    from rich.console import Console

    stream = sys.stderr if stderr else sys.stdout
    if isinstance(stream, io.TextIOWrapper) and stream.errors != "backslashreplace":
        stream.reconfigure(errors="replace")
    # A file or a pipe has no width to fit.
    width = None if stream.isatty() else 120
    return Console(file=stream, width=width, markup=False, highlight=False, emoji=False)


def print_table(
    headings: Sequence[str],
    rows: Iterable[Sequence[str]],
    *,
    right: Collection[str] = (),
    title: str | None = None,
) -> None:
    """Print a table after an empty line. The columns named in `right` are aligned as numbers."""
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in headings:
        table.add_column(heading, justify="right" if heading in right else "left", overflow="fold")
    for row in rows:
        table.add_row(*row, style=None if any(row[1:]) else "bold")
    out = console()
    out.print()
    if title:
        out.print(title, style="bold")
    out.print(table)


def print_json(content: object) -> None:
    print(json.dumps(content, indent=2, allow_nan=False))


def print_report(report: Report, written: Sequence[Path], said: Sequence[str] = ()) -> None:
    """Print a report's overview, less what was `said` before, and name the files written."""
    from surveyclv.report.content import Passage, Table

    out = console()
    out.print("", report.subtitle, style="bold", sep="\n")
    for block in report.overview:
        if isinstance(block, Table):
            title = str(block.title)
            print_table(block.headings, block.spelled(), right=block.formats, title=title)
        elif isinstance(block, Passage):
            if block.title:
                out.print(f"\n{block.title}", style="bold")
            out.print(*(each for each in map(str, block.sentences) if each not in said), sep="\n")
    if written[1:]:
        out.print(
            f"\nWrote {written[0]}, and {written[1]} with the customers, who are too many for it."
        )
    elif written:
        out.print(f"\nWrote {written[0]}.")


@contextmanager
def progress(steps: int) -> Iterator[Callable[[str], None]]:
    """Yield a function that names each step as it begins. Only a terminal shows the bar."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.progress import BarColumn, Progress, TimeElapsedColumn

    columns = (BarColumn(), TimeElapsedColumn(), "{task.description}")
    with Progress(*columns, console=console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=steps + 1)
        yield lambda step: bar.update(task, description=step, advance=1)


@contextmanager
def working(on: str) -> Iterator[None]:
    """Show a single step and its time so far."""
    with progress(steps=1) as step:
        step(on)
        yield
