"""A report as one page of HTML, which needs no other file and prints well."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from surveyclv.report.content import Block, Chart, Passage, Section
from surveyclv.report.formulas import for_a_page
from surveyclv.report.html.svg import Drawing
from surveyclv.report.wording import Wording


def document(sections: Iterable[Section], subtitle: str, wording: Wording) -> str:
    """Return the whole file."""
    return _rendered("document.html", sections, wording, subtitle=subtitle)


def fragment(sections: Iterable[Section], wording: Wording) -> str:
    """Return the sections alone, for a page that has `report.css`."""
    return _rendered("sections.html", sections, wording)


def _rendered(template: str, sections: Iterable[Section], wording: Wording, **given: Any) -> str:
    def words(text: object) -> str:
        return str(wording(for_a_page(text))).strip()

    context = {
        "sections": list(sections),
        "words": words,
        "paragraphs": lambda passage: list(filter(None, map(words, passage.sentences))),
        "drawn": partial(_drawn, wording),
    }
    return _environment().get_template(template).render(context | given)


def _drawn(wording: Wording, blocks: Iterable[Block]) -> Iterator[tuple[str, object]]:
    """Yield the name of the template's macro for each block that is shown, and its argument."""
    for block in blocks:
        if isinstance(block, Passage):
            yield "passage", block
        elif isinstance(block, Chart):
            yield "chart", Drawing(replace(block, table=block.table.plain), wording)
        elif block.is_on_page:
            yield "table", replace(block.filled, note=block.note)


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
