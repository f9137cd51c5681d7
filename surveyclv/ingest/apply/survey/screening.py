"""Questions that show who does not buy, and routed them past ours."""

import re
from dataclasses import dataclass

import numpy as np

from surveyclv.arrays import Bools, Floats
from surveyclv.ingest.answers.labels import claims_of
from surveyclv.ingest.apply.survey.asked import Asked, columns_for, ruling_on
from surveyclv.ingest.apply.survey.stated_dates import StatedDates
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import quote
from surveyclv.questionnaire import Question
from surveyclv.questionnaire.definition import plain

TICKS = frozenset({"1", "x", "true", "yes", "selected", "checked"})
"""What platforms write in a ticked box, if not the brand's name."""


@dataclass(frozen=True, eq=False)
class Screening:
    failed: Bools
    """Who said that they do not buy."""
    passed: Bools

    def rebalanced(self, weight: Floats, has_answered: Bools) -> Floats:
        """Return weights by which those who failed stand to the rest as they did at the screener.

        Some who passed are not asked, or give up, and leaving them out would understate buyers.
        """
        if not (self.failed.any() and (self.passed & has_answered).any()):
            return weight
        share = weight[self.passed & has_answered].sum() / weight[self.passed].sum()
        return np.where(self.failed, share * weight, weight)


def screening_of(asked: Asked, dates: StatedDates, brand: str) -> Screening:
    """Return who failed a screener. Whoever gives a last purchase all the same has not."""
    table, mapping = asked.table, asked.mapping
    failed, passed = np.zeros(len(table), bool), table.kept
    for role in ("screener", "ticks"):
        for column in columns_for(table, mapping, role):
            question, is_given = ruling_on(table, mapping, column), column.is_filled
            if role == "ticks":
                # Unless "None of these" is on offer, ticking nothing says just that.
                is_given = is_given | (not question.options)
                says_no = is_given & ~has_ticked(table, column, brand)
            else:
                says_no = _says_no(table, column, question)
            rows = says_no & ~dates.last.is_known & table.kept & ~failed
            failed, passed = failed | rows, passed & is_given & ~rows
            if rows.any():
                table.notes.append(
                    f"Those ruled out by {quote(column.heading)} ({rows.sum():,}) are counted as "
                    "not having bought."
                )
    return Screening(failed, passed)


def has_ticked(table: Table, column: Column, brand: str) -> Bools:
    """Return the rows whose cell is a tick, or a list that has the brand in it."""
    codes, labels = table.labels(column)
    return np.array([plain(x) in TICKS or lists_brand(x, brand) for x in labels])[codes]


def lists_brand(cell: str, brand: str) -> bool:
    item = rf"(?:^|[,;|] ?){re.escape(plain(brand))}(?:$| ?[,;|])"
    return bool(brand and re.search(item, plain(cell)))


def _says_no(table: Table, column: Column, question: Question) -> Bools:
    def is_no(label: str) -> bool:
        if option := question.option_for(label):
            return option.meaning == "never"
        return claims_of([label], "screener", None)[0] in ("no", "never")

    codes, labels = table.labels(column)
    return np.array(list(map(is_no, labels)))[codes]
