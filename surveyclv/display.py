"""How a result prints in a terminal and in a notebook."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import pandas as pd


class View(NamedTuple):
    heading: str
    table: pd.DataFrame | None
    notes: Sequence[str] = ()


class Displayed:
    """A result that prints as its `View`: a heading, a table and some notes."""

    def _view(self) -> View:
        raise NotImplementedError

    def __repr__(self) -> str:
        heading, table, notes = self._view()
        body = [] if table is None else [table.to_string(float_format=_number, na_rep="-")]
        return "\n".join([heading, *body, *notes])

    def _repr_html_(self) -> str:
        heading, table, notes = self._view()
        body = [] if table is None else [table.to_html(float_format=_number, na_rep="-")]
        paragraphs = (f"<p>{escape(note)}</p>" for note in notes)
        return "\n".join([f"<h4>{escape(heading)}</h4>", *body, *paragraphs])


def _number(number: float) -> str:
    return f"{number:,.0f}" if 1000 <= abs(number) < 1e15 else f"{number:.4g}"
