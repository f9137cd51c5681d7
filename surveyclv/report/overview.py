"""The short account that the terminal and a notebook show."""

from collections.abc import Iterator
from itertools import islice

from surveyclv.report.content import Block, Passage
from surveyclv.report.headline import headline_tables
from surveyclv.report.risks import sensitivity_table
from surveyclv.report.segments import segment_tables, segment_verdict
from surveyclv.valuation.analysis import Analysis


def overview(analysis: Analysis) -> Iterator[Block]:
    if analysis.withheld:
        yield Passage("No figures can be given", [analysis.withheld])
        return
    yield from headline_tables(analysis)
    if analysis.sensitivity:
        yield sensitivity_table(analysis)
    if analysis.segments:
        yield from islice(segment_tables(analysis), 2)
        yield segment_verdict(analysis)
    yield Passage("Checks", [f"{c.finding} {c.advice}".strip() for c in analysis.checks])
