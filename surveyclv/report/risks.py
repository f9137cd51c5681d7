"""The Risks sheet: what the ranges allow for, and how far each doubt would move the headline."""

import math
from functools import partial

import pandas as pd

from surveyclv.analysis.analysis import Analysis
from surveyclv.report.content import Block, Chart, Passage, Section, Table
from surveyclv.report.doubts import in_plain_words, remedy
from surveyclv.report.findings import next_steps
from surveyclv.report.formats import CHANGE, SHARE
from surveyclv.report.headline import compared
from surveyclv.report.subject import Subject

_WHAT_IFS = (
    "Each line fits the model again as if one doubt were certainly true, and shows how far the "
    "figures would move. These are tests, and not findings: a range weighs each doubt by how "
    "likely it is, so a line here may reach beyond it."
)
_SLIGHT = 0.005


def section(subject: Subject, what_ifs: list[Block]) -> Section:
    analysis = subject.analysis
    cautions = [f"{c.topic}: {c.finding}" for c in analysis.checks if c.status != "ok"]
    blocks = [
        _doubts_table(analysis),
        *what_ifs,
        Passage("Cautions", cautions),
        next_steps(subject),
    ]
    return Section("Risks", "What could make the figures wrong", blocks)


def what_ifs(analysis: Analysis) -> list[Block]:
    """Return a table and a chart of how each doubt changes two figures, the gravest first."""
    if not analysis.sensitivity:
        return []
    frame = pd.DataFrame(
        {
            heading: [
                figures[group][name] / max(analysis.figures[group][name].estimate, 1e-300) - 1
                for figures in analysis.sensitivity.values()
            ]
            for heading, (group, name) in compared(analysis).items()
        },
        index=pd.Index(analysis.sensitivity, name="If it turned out that"),
    )
    gravest = frame.abs().max(axis=1).sort_values(ascending=False, kind="stable").index
    frame, series = frame.loc[gravest].reset_index(), list(map(str, frame))
    formats = dict.fromkeys(series, CHANGE)
    table = Table("sensitivity", "What if one doubt were true?", frame, formats, _WHAT_IFS)
    title = "How far the figures would move"
    return [table, Chart("sensitivity", title, "bar", table, series, "Change")]


def _doubts_table(analysis: Analysis) -> Table:
    """Return each source's share of the uncertainty in the main figures, the largest first."""
    shares = pd.DataFrame(
        {heading: analysis.sources(*figure) for heading, figure in compared(analysis).items()}
    )
    shares = (shares**2 / ((shares**2).sum() + math.ulp(1))).fillna(0)
    largest = shares.max(axis=1).sort_values(ascending=False, kind="stable")
    shares = shares.loc[largest.index[largest > _SLIGHT]]
    frame = shares.assign(**{"What would narrow it": [remedy(analysis, s) for s in shares.index]})
    frame = (
        frame.rename(index=partial(in_plain_words, analysis))
        .rename_axis("Source of doubt")
        .reset_index()
    )
    note = "Each source's share of the uncertainty in a figure."
    note += " No range allows for retention, which is unknown." * (
        analysis.by_retention is not None
    )
    return Table(
        "doubts", "What the ranges allow for", frame, dict.fromkeys(map(str, shares), SHARE), note
    )
