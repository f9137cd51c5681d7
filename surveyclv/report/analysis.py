"""What is said of an analysis: briefly for a terminal or notebook, and in full by topic."""

from collections.abc import Iterator
from itertools import islice

from surveyclv.report import evidence, findings, outlook
from surveyclv.report.content import Block, Chart, Passage, Section
from surveyclv.report.headline import brief_table, headline_tables, key
from surveyclv.report.risks import sensitivity_table
from surveyclv.report.segments import segment_charts, segment_verdict
from surveyclv.valuation.analysis import Analysis

_UNSEEN = (
    "The ranges allow for chance only. Each line below fits the model again as if one doubt about "
    "the data or the model were true, and shows how far the figures would move. These are tests, "
    "and not findings: the data cannot tell whether any of them is so."
)


def overview(analysis: Analysis) -> Iterator[Block]:
    if analysis.withheld:
        yield findings.withheld(analysis)
        return
    yield brief_table(analysis)
    yield Passage("", [f"{findings.basis(analysis)} {findings.RANGES} {key(analysis)}".strip()])
    trust = findings.trust(analysis)
    yield Passage(trust.title, [*trust.sentences, *analysis.notes])
    if analysis.segments:
        yield from (chart.table for chart in islice(segment_charts(analysis), 1))
        yield segment_verdict(analysis)
    if (steps := findings.next_steps(analysis)).sentences:
        yield steps


def sections(analysis: Analysis) -> Iterator[Section]:
    if analysis.withheld:
        yield Section("Summary", findings.TITLE, [findings.withheld(analysis)])
    else:
        yield Section("Summary", findings.TITLE, list(headline_tables(analysis)))
        yield outlook.forecast_section(analysis)
        if analysis.sensitivity:
            yield _risks(analysis)
        yield outlook.grid_section(analysis)
        if analysis.segments:
            fixed = Passage("", [findings.fixed(analysis)])
            charts = list(segment_charts(analysis))
            figures: list[Block] = [*charts[:2], *(chart.table for chart in charts)]
            yield Section(
                "Segments", "How the segments differ", [fixed, segment_verdict(analysis), *figures]
            )
        yield Section("Customers", "Customers", [outlook.customers_table(analysis)])
    yield evidence.model_section(analysis)
    if analysis.customers.audit:
        yield evidence.audit_section(analysis.customers.audit)
    yield evidence.method_section(analysis)


def provenance(analysis: Analysis) -> str:
    who = "survey responses" if analysis.is_survey else "customers"
    return evidence.provenance(analysis.customers.audit, len(analysis.customers), who)


def _risks(analysis: Analysis) -> Section:
    table = sensitivity_table(analysis)
    series = list(table.formats)
    chart = Chart("sensitivity", "How far the figures would move", "bar", table, series, "Change")
    blocks: list[Block] = [Passage("", [_UNSEEN]), chart, table, findings.next_steps(analysis)]
    return Section("Risks", "What could make the figures wrong", blocks)
