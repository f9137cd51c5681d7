"""Scores for each pair of answers and for each customer."""

from collections.abc import Iterator

import pandas as pd

from surveyclv.analysis.analysis import Analysis
from surveyclv.report.content import Block, Passage, Section, Table
from surveyclv.report.findings import unchanging_note
from surveyclv.report.formats import PLAIN, SHARE, Format, priced, suiting
from surveyclv.report.headline import label, money_word, worth

FIRST_PURCHASE = "First purchase down, last across"
_SCORES = ("value_5y", "clv", "value", "revenue", "purchases", "purchases_5y", "p_alive", "p_new")
_HOW_TO_SCORE = (
    "Find how long ago a customer first bought down the side, and how long ago they last did along "
    "the top. Empty cells are impossible pairs. Scores count future purchases only."
)


def grid_section(analysis: Analysis) -> Section:
    blocks: list[Block] = [
        Passage("", [_HOW_TO_SCORE, unchanging_note(analysis)]),
        *_grids(analysis),
    ]
    return Section("Score grid", "Score any customer from two dates", blocks, is_printed=False)


def customers_table(analysis: Analysis) -> Table:
    scores, customers = analysis.scores, analysis.customers
    frame = pd.DataFrame({"ID": scores["id"]})
    formats: dict[str, Format] = {}
    if customers.segment is not None:
        frame["Segment"] = customers.segment
    for name in _SCORES:
        if name in scores:
            heading, formats[heading] = _score(analysis, name, scores[name])
            frame[heading] = scores[name]
    if "weight" in scores:
        frame["Weight"], formats["Weight"] = scores["weight"], suiting(scores["weight"].mean())
    for name, values in customers.covariates.items():
        heading = name + " (in the data)" * (name.casefold() in map(str.casefold, frame.columns))
        frame[heading] = values
        if values.dtype != object:
            formats[heading] = PLAIN
    return Table("customers", "Customers", frame, formats, unchanging_note(analysis))


def _grids(analysis: Analysis) -> Iterator[Table]:
    grid = analysis.grid
    for key, name in (("grid_value", worth(analysis)), ("grid_active", "p_alive")):
        title, kind = _score(analysis, name, grid[name])
        frame = grid.pivot_table(name, "first_purchase", "last_purchase", sort=False)
        formats = dict.fromkeys(map(str, frame), kind)
        frame = frame.rename_axis(index=FIRST_PURCHASE, columns=None).reset_index()
        yield Table(key, title, frame, formats, "", True)


def _score(analysis: Analysis, name: str, values: "pd.Series[float]") -> tuple[str, Format]:
    chances = {"p_alive": "Chance of being active", "p_new": "Chance of being new in the log"}
    if name in chances:
        return chances[name], SHARE
    assumptions, kind = analysis.assumptions, suiting(values.median())
    heading = label(assumptions, "per_customer", name, money_word(assumptions))
    return heading, kind if name.startswith("purchases") else priced(kind, assumptions.currency)
