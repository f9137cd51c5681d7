"""What is said of an analysis: briefly for a terminal or notebook, and in full by topic."""

from collections.abc import Iterator

from surveyclv.analysis.analysis import Analysis
from surveyclv.analysis.cohorts import cohorts
from surveyclv.analysis.fitted import FittedAnalysis
from surveyclv.report import brands, evidence, findings, groups, risks, scores
from surveyclv.report.cohorts import cohorts_section
from surveyclv.report.content import Block, Passage, Section
from surveyclv.report.decision import decision_passage
from surveyclv.report.forecast import forecast_section
from surveyclv.report.headline import brief_table, headline_tables, legend
from surveyclv.report.subject import Subject
from surveyclv.report.summary import glance


def overview(subject: Subject) -> Iterator[Block]:
    """Yield the short account that a terminal or a notebook shows."""
    analysis = subject.analysis
    if analysis.withheld:
        yield findings.withheld(analysis)
    if subject.has_headline:
        yield from _headline(subject)
    if analysis.brands:
        yield from brands.overview(subject, analysis.brands)
    if subject.has_headline and (steps := findings.next_steps(subject)).sentences:
        yield steps


def _headline(subject: Subject) -> Iterator[Block]:
    analysis = subject.analysis
    live = subject.whole
    yield decision_passage(live)
    yield brief_table(analysis)
    basis = findings.basis(subject.inputs, live.spend_by_all.is_number)
    yield Passage("", [f"{basis} {legend(live.lines.values())}"])
    yield from subject.business.overview() if subject.business else ()
    yield Passage("The largest doubt", [findings.largest_doubt(analysis, [live])])
    trust = findings.trust(subject)
    yield Passage(trust.title, [*trust.sentences, *analysis.notes])
    yield from groups.overview(subject)


def sections(subject: Subject) -> Iterator[Section]:
    """Yield the workbook's sections in order. A slide needs only the first."""
    analysis = subject.analysis
    yield from _findings(subject)
    if subject.has_headline:
        yield from _cohorts(analysis)
        yield risks.section(subject, risks.what_ifs(analysis))
        if isinstance(analysis, FittedAnalysis):
            yield scores.grid_section(analysis)
        if subject.business:
            yield subject.business.appendix()
        yield Section(
            "Customers", "Customers", [scores.customers_table(analysis)], is_printed=False
        )
    if analysis.brands and analysis.brands.own is None:
        yield brands.checks_section(analysis.brands)
    else:
        yield evidence.model_section(analysis)
    if analysis.customers.audit:
        whose = analysis.market.leading[0] if analysis.market else None
        yield evidence.audit_section(analysis.customers.audit, whose, analysis.known.books)
    yield evidence.method_section(analysis)


def in_brief(subject: Subject) -> Iterator[Section]:
    """Yield what a page shows at once: the decision, the charts, the comparisons and the doubts."""
    yield from _findings(subject, can_be_typed_in=False)
    if subject.has_headline:
        yield risks.section(subject, [])


def what_ifs(subject: Subject) -> Iterator[Section]:
    """Yield the rest of a page, which takes further fits."""
    analysis = subject.analysis
    blocks = risks.what_ifs(analysis) if subject.has_headline else []
    notes = Passage("What was assumed", analysis.notes)
    yield Section("What-ifs", "How much the assumptions matter", [*blocks, notes])


def as_a_page(subject: Subject) -> Iterator[Section]:
    """Yield the sections of the report as one web page."""
    yield from in_brief(subject)
    yield from _cohorts(subject.analysis) if subject.has_headline else ()
    yield from what_ifs(subject)
    yield evidence.method_section(subject.analysis)


def _findings(subject: Subject, can_be_typed_in: bool = True) -> Iterator[Section]:
    analysis = subject.analysis
    title = findings.title(analysis)
    if analysis.brands and subject.brands and not subject.has_headline:
        yield brands.first_page(subject, analysis.brands)
        yield from brands.sections(subject, analysis.brands)
    elif not subject.has_headline:
        yield Section("Summary", title, [findings.withheld(analysis)])
    else:
        yield Section("Summary", title, headline_tables(analysis), glance=glance(subject))
        if analysis.valuation.new:
            yield forecast_section(subject)
        yield from subject.business.sections(can_be_typed_in) if subject.business else ()
        yield from brands.sections(subject, analysis.brands) if analysis.brands else ()
        yield from groups.sections(subject)


def provenance(analysis: Analysis) -> str:
    """Return the line under each title, which names the business and its data."""
    size, who = len(analysis.customers), "survey responses" if analysis.is_survey else "customers"
    if found := analysis.brands:
        size, who = (size, f"buyers of {found.own}") if found.own else (len(found.each), "brands")
    audit = analysis.customers.audit
    source = evidence.provenance(
        audit, size, who, audit.in_numbers()[1:] if audit and not found else ()
    )
    return " · ".join(filter(None, [analysis.assumptions.business, source]))


def _cohorts(analysis: Analysis) -> Iterator[Section]:
    history = analysis.customers.history
    if history and (found := cohorts(analysis.fit)) is not None:
        yield cohorts_section(found, int(history.is_followed.sum()), len(analysis.customers))
