"""The first page: the decision and its largest doubt, then the figures and what they mean."""

from __future__ import annotations

from collections.abc import Sequence

import pandas as pd

from surveyclv.report import findings, groups
from surveyclv.report.content import Glance, Passage, Table
from surveyclv.report.decision import answers
from surveyclv.report.forecast import new_customer_chart
from surveyclv.report.formats import CHANCE
from surveyclv.report.formulas import Formula, Text
from surveyclv.report.headline import ENDS, GROUPS, Line, legend, minor
from surveyclv.report.live import NEW_PURCHASES, NEW_VALUE, LiveValuation
from surveyclv.report.subject import Subject


def glance(subject: Subject) -> Glance:
    live, analysis = subject.whole, subject.analysis
    basis = findings.basis(subject.inputs, live.spend_by_all.is_number)
    has_life = live.valuation.new
    return Glance(
        answers(live),
        Passage("The largest doubt", [findings.largest_doubt(analysis, [live])]),
        _tables(subject),
        basis,
        legend(live.lines.values()),
        (findings.meaning(subject), findings.trust(subject, is_plain=True)),
        new_customer_chart(live) if has_life else next(groups.by_retention(subject).charts()),
        subject.business.glance() if subject.business else None,
    )


def _tables(subject: Subject) -> Sequence[Table]:
    live, whom = subject.whole, subject.population
    capital = Formula(
        f"UPPER(LEFT({whom.text}))&MID({whom.text},2,999)", str(whom)[0].upper() + str(whom)[1:]
    )
    titles: list[Text] = [*list(GROUPS.values())[:2], capital]
    tables = [_figures(live, group, title) for group, title in zip(GROUPS, titles, strict=True)]
    return tables if live.valuation.new else [_by_retention(subject), *tables[1:]]


def _figures(live: LiveValuation, group: str, title: Text) -> Table:
    lines = _shown(live, group)
    rows = [(live.label(line), *live.cells(line.key)) for line in lines]
    formats = dict.fromkeys(ENDS, tuple(line.format for line in lines))
    return Table(group, title, pd.DataFrame(rows, columns=["", *ENDS]), formats)


def _shown(live: LiveValuation, group: str) -> list[Line]:
    """Return a group's lines: the known ones, and then the main ones that an input would fill."""
    lines = [line for line in live.lines.values() if line.group == group]
    known = [line for line in lines if line.figure]
    has_money = any(line.is_money for line in known)
    wanted = (
        ("value_5y", "clv")
        if has_money or live.valuation.new
        else ("purchases_5y", "value", "value_5y")
    )
    known = [line for line in known if line.name not in minor(live.valuation)]
    return known + [line for line in lines if not line.figure and line.name in wanted]


def _by_retention(subject: Subject) -> Table:
    has_money, lives = subject.whole.spend.is_number.value, [r.live for r in subject.by_retention]
    lead = NEW_VALUE if has_money else NEW_PURCHASES
    rows = [
        (
            f"If you keep {row.name} each year",
            row.live.cells(lead)[0],
            row.live.decided("most_to_pay")[0],
            *row.live.decided("chance_of_paying"),
        )
        for row in subject.by_retention
    ]
    formats = {
        "Value" if has_money else "Purchases": [live.lines[lead].format for live in lives],
        "Most to pay": [live.money for live in lives],
        "Chance it pays": [CHANCE] * len(lives),
    }
    frame = pd.DataFrame(rows, columns=["", *formats])
    return Table("by_retention", "A new customer over 5 years, by retention", frame, formats)
