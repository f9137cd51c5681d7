"""Responses that the file itself marks as invalid, as a panel's quality checks do."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from surveyclv.ingest.orders.fates import yes_or_no
from surveyclv.ingest.orders.values import labels
from surveyclv.ingest.roles.catalogue import CHECK, DISPOSITION, FAULT
from surveyclv.ingest.roles.finding import candidates
from surveyclv.ingest.roles.role import Role, Strength
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.terms import terms_of
from surveyclv.ingest.text import quote
from surveyclv.options import option


def leave_out_invalid(table: Table) -> None:
    """Leave out those who failed a check, unless `--where` has a condition on its column."""
    for role in (CHECK, FAULT):
        _leave_out_marked(table, role, partial(_is_invalid, names_a_fault=role is FAULT))


def leave_out_disqualified(table: Table) -> None:
    """Leave out those whom the fieldwork screened out. Call it once non-buyers are counted."""
    _leave_out_marked(table, DISPOSITION, lambda label, _: terms_of(label).has("disqualified"))
    for column in _unfiltered(table, DISPOSITION):
        _note_doubtful_endings(table, column)


def _note_doubtful_endings(table: Table, column: Column) -> None:
    """Name the statuses that are used beside "Complete", and may mark responses to discard."""
    codes, texts = table.labels(column)
    rows = np.bincount(codes[table.kept], minlength=len(texts))
    used = {text: n for text, n in zip(texts, rows, strict=True) if text and n}
    complete = [text for text in used if terms_of(text).fits("done !not !partial")]
    if complete and (others := [text for text in used if text not in complete]):
        listed = ", ".join(f"{quote(text)} ({used[text]:,})" for text in others)
        only = option("where", f'"{column.heading}={max(complete, key=used.__getitem__)}"')
        table.notes.append(
            f"Responses whose {quote(column.heading)} is {listed} are used. To leave them out, "
            f"give {only}."
        )


def is_filtered(table: Table, column: Column) -> bool:
    """Return whether `--where` has a condition on a column."""
    return any(column in table.called(each.column) for each in table.options.where or ())


def _unfiltered(table: Table, role: Role[Any]) -> list[Column]:
    """Return a role's columns of labels on which `--where` has no condition."""
    columns = candidates(table, role, Strength.WORDED)
    return [c for c in columns if not is_filtered(table, c) and labels(table, c).is_akin]


def _leave_out_marked(table: Table, role: Role[Any], marks: Callable[[str, str], bool]) -> None:
    for column in _unfiltered(table, role):
        codes, texts = table.labels(column)
        is_marked = np.array([marks(text, column.heading) for text in texts])
        if (rows := is_marked[codes] & table.kept).any() and (table.kept & ~rows).any():
            table.leave_out(rows, f"marked as invalid by {quote(column.heading)}")


def _is_invalid(label: str, heading: str, names_a_fault: bool) -> bool:
    if (answer := yes_or_no(label)) is None:
        return terms_of(label).fits("failed !not")
    # A bare 1 under "Attention check" could mean either.
    if names_a_fault or terms_of(heading).has("failed"):
        return answer
    return not answer and terms_of(heading).has("done")
