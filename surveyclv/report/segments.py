"""Each segment's figures side by side."""

from collections.abc import Iterator

import pandas as pd

from surveyclv.report.content import Block, Passage, Table
from surveyclv.report.formats import AMOUNT, SHARE, WHOLE
from surveyclv.report.headline import ENDS, GROUPS, ends, has_money, label, money_word
from surveyclv.valuation.analysis import Analysis


def segment_tables(analysis: Analysis) -> Iterator[Table]:
    """One table for each figure, with a row for each segment that has it."""
    assert analysis.segments
    worth = "value_5y" if has_money(analysis) else "purchases_5y"
    shown = [(group, worth) for group in GROUPS]
    shown += [("per_customer", "purchases"), ("per_customer", "p_alive")]
    for group, name in shown:
        rows = [
            (segment.name or "(blank)", segment.size, *ends(figure))
            for segment in analysis.segments.each
            if (figure := segment.figures.get(group, {}).get(name))
        ]
        if rows:
            what = label(analysis, group, name, money_word(analysis)).lower()
            yield Table(
                f"segments_{group}_{name}",
                f"{GROUPS[group]}: {what}",
                pd.DataFrame(rows, columns=["Segment", "In the data", *ENDS]),
                {"In the data": WHOLE}
                | dict.fromkeys(ENDS, SHARE if name == "p_alive" else AMOUNT),
            )


def segment_verdict(analysis: Analysis) -> Block:
    assert analysis.segments
    skipped = [f"{s.name or '(blank)'}: {s.note}" for s in analysis.segments.each if s.note]
    return Passage("Segments", [analysis.segments.verdict, *skipped])
