"""The sheets for whoever checks the work: the model, the data audit and the method."""

import math
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from surveyclv.analysis.analysis import Analysis
from surveyclv.analysis.fitted import FittedAnalysis
from surveyclv.data.audit import Audit
from surveyclv.data.customers import Customers
from surveyclv.data.sales import Sales
from surveyclv.diagnostics.answers import ONCE
from surveyclv.errors import name_rows
from surveyclv.ingest.limits import LONGEST_CELL
from surveyclv.ingest.mapping.writing import entry_lines
from surveyclv.ingest.numbers import THOUSANDS_OR_DECIMALS
from surveyclv.model.priors import CONSTANTS, HOW_TO_READ, Topic
from surveyclv.options import flag
from surveyclv.report.content import Block, Chart, Passage, Section, Table
from surveyclv.report.formats import HUNDREDTHS, PRECISE, WHOLE, spell_day
from surveyclv.report.headline import ENDS
from surveyclv.units import type_span

AUDIT = "Data audit"
"""The sheet that quotes the input, word for word."""
_MOST_ROWS_NAMED = 40
_QUESTIONS = {
    "last_purchase": ("Last purchase", "Time since the last purchase"),
    "how_often": ("How often", "How often people buy, as stated"),
    "count": ("Purchases", "Number of purchases"),
}
_RESULTS = {"ok": "Passed", "caution": "Caution", "stop": "Failed"}
ASSUMED = (
    "While active, each customer buys at a rate of their own. They may stop for good without "
    "telling anyone. Both tendencies differ from one customer to the next.",
    "The estimates take the future to be like the past: no new trend or change of price, and later "
    "customers who behave as earlier ones did.",
)
_VALUED = (
    "Value is expected purchases, times spend, times margin, discounted to today from when each "
    "purchase falls. Only a new customer's value includes a first purchase. No cost of winning or "
    "serving customers is taken off. Money is at today's prices, so the discount rate is one after "
    "inflation.",
    "A range is for what will really happen, 19 times in 20. It allows for the luck of who is in "
    "the data, for whatever had to be assumed, and for how far real businesses have drifted "
    "from such forecasts.",
)
_ANSWERED = (
    "An answer such as “3 to 6 months ago” counts as any time in that band, never as its middle. "
    "A survey's usual biases are corrected where the books or the other answers show them, and "
    "otherwise widen the range."
)
_EFFECT = "What this trait adds to the logarithm of the rate or the spend."
_STATED = "No model is fitted. Customers are taken to buy at the pace that they state."


def check_rows(analysis: Analysis) -> list[tuple[str, str, str]]:
    """Return each check's topic, its result, and what it found and advises."""
    return [
        (check.topic, _RESULTS[check.status], f"{check.finding} {check.advice}".strip())
        for check in analysis.checks
    ]


def model_section(analysis: Analysis) -> Section:
    checks = pd.DataFrame(check_rows(analysis), columns=["Check", "Result", "Finding"])
    blocks: list[Block] = [Table("checks", "Checks", checks)]
    notes = list(analysis.notes)
    if isinstance(analysis, FittedAnalysis):
        blocks += _agreement(analysis)
        blocks += () if analysis.withheld else _parameters(analysis)
        notes.append(_arithmetic(analysis))
    if not analysis.withheld:
        blocks += _spend(analysis)
    blocks.append(Passage("Notes", notes))
    return Section(
        "Model", "For specialists: the model, and how well it fits", blocks, is_printed=False
    )


def _arithmetic(analysis: FittedAnalysis) -> str:
    check = analysis.verification
    found = (
        f"The likelihood of {check.records} records was worked out a second way, with mpmath. The "
        f"relative error is at most {max(check.error, 1e-16):.0e}."
    )
    left_out = f" That check leaves out {' and '.join(check.simplified)}."
    return found + left_out if check.simplified else found


def audit_section(audit: Audit, brand: str | None = None, books: Sales | None = None) -> Section:
    rows = [("Read", audit.rows_read, "")]
    rows += [
        (f"Left out: {group.reason}", len(group.rows), name_rows(group.rows, _MOST_ROWS_NAMED))
        for group in audit.left_out
    ]
    counts = pd.DataFrame(
        [*rows, ("Used", audit.rows_used, "")], columns=["Rows", "Count", "Which"]
    )
    columns = pd.DataFrame(audit.columns.items(), columns=["Used as", "Column"])
    blocks: list[Block] = [
        Table("rows", "Every row accounted for", counts, {"Count": WHOLE}),
        Passage("What was assumed", audit.notes),
        Table("columns", "Columns", columns),
    ]
    heading = "Entry" if audit.is_list else "Answer"
    for role in dict.fromkeys(reading.role for reading in audit.labels):
        readings = [(r.label, r.meaning, r.rows) for r in audit.labels if r.role == role]
        frame = pd.DataFrame(readings, columns=[heading, "Read as", "Rows"])
        blocks.append(
            Table(f"answers_{role}", audit.columns.get(role, role), frame, {"Rows": WHOLE})
        )
    if audit.mapping:
        blocks.append(_mapping_table("mapping", "The mapping", audit.mapping))
    if entries := getattr(books, "mapping", None):
        blocks.append(_mapping_table("books_mapping", "The books' mapping", entries))
    title = "How the data were read" + (f", for {brand}" if brand else "")
    return Section(AUDIT, title, blocks, is_printed=False)


def _mapping_table(name: str, title: str, entries: Mapping[str, Any]) -> Table:
    """Return a mapping's entries as its file has them, but for IDs, which only one sheet holds."""
    rows = [
        (key, f"{len(entries[key]):,} IDs, not shown" if key == "crowds" else value[:LONGEST_CELL])
        for key, value in entry_lines(entries)
    ]
    return Table(name, title, pd.DataFrame(rows, columns=["Entry", "Value"]))


def method_section(analysis: Analysis) -> Section:
    story = [_STATED, *_VALUED]
    if isinstance(analysis, FittedAnalysis):
        model = f"The model is the {analysis.fit.specification.published.title}. {ASSUMED[0]}"
        if process := analysis.fit.by_period:
            model = " ".join(process.assumes)
        story = [model, ASSUMED[1], *[_ANSWERED] * analysis.is_survey, *_VALUED]
    blocks: list[Block] = [
        Passage("Assumptions", story),
        record(analysis.customers.audit, report_command(analysis)),
        _constants(analysis),
    ]
    return Section("Method", "How the figures were made", blocks)


def _constants(analysis: Analysis) -> Table:
    """Return the constants of every topic that bears on these figures."""
    customers = analysis.customers
    applies: dict[Topic, object] = {
        "Periods": customers.cycle,
        "Answers": analysis.is_survey,
        "Logs": customers.history,
        "Arrivals": not customers.history,
        "Plan": not analysis.withheld and analysis.business.is_known,
        "Books": analysis.known.ledger,
        "Seasons": (customers.history or analysis.known.books) and not customers.cycle,
        "Spend": analysis.spend_model and not analysis.assumptions.spend,
        "Groups": customers.covariates or customers.segment is not None or customers.peers,
    }
    rows = [
        (each.topic, each.meaning, each.spelt, each.source)
        for each in CONSTANTS
        if applies.get(each.topic, True)
    ]
    frame = pd.DataFrame(rows, columns=["Topic", "Constant", "Value", "Source"])
    title = "The constants that may shape them"
    return Table("constants", title, frame, note=HOW_TO_READ, is_appendix=True, is_on_page=False)


def report_command(analysis: Analysis) -> str:
    """Return the `report` command, with every option, that makes an analysis again."""
    assumptions = analysis.assumptions
    options = {
        **analysis.choice.as_typed(),
        **asdict(assumptions),
        "discount": f"{100 * assumptions.discount:.12g}%",
        "horizon_days": None,
        "horizon": type_span(assumptions.horizon_days),
        **analysis.known.as_typed(),
        "retention": f"{100 * kept:.12g}%"
        if (kept := getattr(analysis, "retention", None)) is not None
        else None,
        "new_customers": analysis.new_customers,
        "targets": plan.path.name if (plan := analysis.plan) and plan.path else plan and "TARGETS",
        "seed": analysis.seed,
    }
    if analysis.market:
        options["population"] = analysis.market.known.get("population")
    return command_line("report", analysis.customers.audit, options, audits(analysis.customers))


def audits(customers: Customers) -> list[Audit]:
    """Return the audit of each file that was read: one, or one for each wave."""
    samples = customers.peers.samples.values() if customers.peers else ()
    found = [*(audit for each in samples for audit in audits(each)), customers.audit]
    return list({audit.checksum: audit for audit in found if audit}.values())


def command_line(
    command: str, audit: Audit | None, options: Mapping[str, object], files: Sequence[Audit] = ()
) -> str:
    """Return a command as it is typed, with the options of the reading and then `options`."""
    names = [Path(each.source).name for each in files or filter(None, [audit])]
    words = ["surveyclv", command, *(names or ["INPUT"])]
    reading = {"as_of": audit.as_of, **audit.options} if audit else {}
    for name, value in {**reading, **options}.items():
        if value is not None:
            text = _typed(value) if isinstance(value, float) else str(value)
            for each in text.split("\n"):  # An option that repeats has a line for each value.
                words += [flag(name), each]
    return shlex.join(words)


def record(audit: Audit | None, command: str) -> Table:
    """Return what it takes to make the same figures again."""
    facts = {
        "Input": audit and f"{Path(audit.source).name}, read as {audit.kind_name}",
        "Exported from": audit and audit.layout,
        "SHA-256 of the input": audit and audit.checksum,
        "Command": command,
        "Made with": f"surveyclv {version('surveyclv')}",
    }
    known = [(name, fact) for name, fact in facts.items() if fact]
    return Table("record", "To reproduce them", pd.DataFrame(known, columns=["Item", "Detail"]))


def _typed(number: float) -> str:
    """Return a number as text, with a fourth decimal where three would look like thousands."""
    text = f"{number:.15g}"
    return text + "0" * bool(THOUSANDS_OR_DECIMALS.fullmatch(text))


def provenance(audit: Audit | None, size: int, who: str, totals: Sequence[str] = ()) -> str:
    """Return the line under each sheet's title."""
    parts = [f"{size:,} {who}" + (f" in {Path(audit.source).name}" if audit else "")]
    if audit and (kept := audit.options.get("where")):
        parts.append(f"only where {kept}")
    if audit and audit.as_of:
        parts.append(f"as of {spell_day(audit.as_of)}")
    if audit and audit.is_simulated:
        parts.insert(0, "SIMULATED DATA")
    return " · ".join([*parts, *totals])


def _agreement(analysis: FittedAnalysis) -> Iterator[Block]:
    series = ("Observed", "Expected")
    agreement = analysis.agreement
    heading, title = _QUESTIONS[agreement.answers.question]
    frame = agreement.table().set_axis([heading, *series], axis=1)
    note = "The times are repeat buyers' only. " * (ONCE in agreement.answers.names)
    note += "Anyone who fits several rows is shared among them."
    statistic, freedom, p_value = agreement.test()
    if p_value is not None:
        p = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"
        note += f" By first purchase too, chi-squared is {statistic:,.1f} on {freedom} degrees"
        note += f" of freedom ({p})."
    formats = dict.fromkeys(series, WHOLE)
    table = Table("agreement", "Observed against expected", frame, formats, note)
    yield table
    yield Chart("agreement", title, "bar", table, series, "Customers")


def _parameters(analysis: Analysis) -> Iterator[Table]:
    fit, found = analysis.fit, analysis.parameters
    numbers = [*ENDS, "Standard error"]
    frame = found[["estimate", "low", "high", "stderr"]].set_axis(numbers, axis=1)
    meanings = {name: each.meaning for name, each in fit.specification.composed.parameters.items()}
    frame["Meaning"] = [
        meanings.get(name, _EFFECT) + " Rests on the prior." * bool(from_prior)
        for name, from_prior in zip(found.index, found["from_prior"], strict=True)
    ]
    yield Table(
        "parameters",
        f"Parameters of the {fit.specification.published.title}",
        frame.rename_axis("Parameter").reset_index(),
        {name: [PRECISE if size < 1000 else WHOLE for size in frame[name]] for name in numbers},
        f"Log-likelihood: {fit.log_likelihood:,.2f}. Prior: {fit.prior}. "
        "Low and High are the ends of a 95% range.",
    )


def _spend(analysis: Analysis) -> Iterator[Table]:
    if (spend := analysis.spend_model) and not analysis.assumptions.spend:
        rows = [("Mean spend on a purchase", spend.mean, spend.mean * spend.mean_error)]
        rows += [
            (name, value, spend.stderr.get(name, math.nan)) for name, value in spend.params.items()
        ]
        frame = pd.DataFrame(rows, columns=["Parameter", "Estimate", "Standard error"])
        formats = dict.fromkeys(["Estimate", "Standard error"], HUNDREDTHS)
        yield Table("spend", f"Spend ({spend.method})", frame, formats)
