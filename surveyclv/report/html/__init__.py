"""A report as one page of HTML, which needs no other file and prints well."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, partial
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from surveyclv.report.content import Block, Chart, Passage, Section, Table
from surveyclv.report.html.svg import Drawing
from surveyclv.report.wording import Wording

# What is said of the workbook's cells has no place on a page.
_OF_CELLS = re.compile(
    r"(?:, which you can change on|, or| on) the Assumptions sheet"
    r"|(?:This sheet|Type each|To test a plan)[^.]*\. ?"
)


def document(sections: Iterable[Section], subtitle: str, wording: Wording) -> str:
    """Return the whole file."""
    return _rendered("document.html", sections, wording, subtitle=subtitle)


def fragment(sections: Iterable[Section], wording: Wording) -> str:
    """Return the sections alone, for a page that has `report.css`."""
    return _rendered("sections.html", sections, wording)


def _rendered(template: str, sections: Iterable[Section], wording: Wording, **given: Any) -> str:
    def words(text: object) -> str:
        return _OF_CELLS.sub("", str(wording(text))).strip()

    context = {"sections": list(sections), "words": words, "shown": partial(_shown, wording)}
    return _environment().get_template(template).render(context | given)


def _shown(wording: Wording, block: Block) -> tuple[str, object]:
    """Return the name of a block's kind, and what its template draws."""
    if isinstance(block, Chart):
        return "chart", Drawing(replace(block, table=block.table.plain), wording)
    if isinstance(block, Table):
        return "table", block.filled
    assert isinstance(block, Passage)
    return "passage", block


@cache
def _environment() -> Environment:
    loader = PackageLoader("surveyclv.report.html", "")
    return Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
