"""Which series are totals of others. The arithmetic shows that, in any language."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.ingest.apply.books.amounts import ROUNDING, Books
from surveyclv.ingest.apply.books.layout import Series
from surveyclv.ingest.mapping.books import WITHIN
from surveyclv.ingest.suggest.books.words import is_plain, said_in
from surveyclv.ingest.suggest.parse import Wording

DEDUCTIONS = ("tax", "discount", "refund", "refunded")
_AGREEING = 0.8
"""The share of periods in which a total must add up, as a cell may be mistyped. It is assumed."""
_LONG_LIST = 100
"""After so many series, only one that is called a total is tried as one, to save time."""


@dataclass(eq=False)
class Account:
    """A series of the books, with the total that holds it and the parts that it adds up."""

    series: Series
    values: Floats
    """For every period of the books, with 0 for none."""
    section: str
    """Empty once a total has closed it."""
    parts: list[Account] = field(default_factory=list)
    whole: Account | None = None
    is_subtracted: bool = False
    """Whether its `whole` takes it off, though it is written as positive."""

    @property
    def heading(self) -> str:
        return "".join(self.series.headings[:1])

    @cached_property
    def said(self) -> Wording:
        return said_in(*self.series.headings)

    @cached_property
    def size(self) -> float:
        return float(self.values.sum())

    def wholes(self) -> Iterator[Account]:
        """Yield the totals that hold this account, from the nearest."""
        if self.whole:
            yield self.whole
            yield from self.whole.wholes()


def accounts_in(books: Books) -> list[Account]:
    """Return an account for each series that has periods and is no budget."""
    series = [each for each in books.series if not _is_budget(each)]
    series = [each for each in series if books.amounts(each)] or series
    periods = sorted({period for each in series for period in books.amounts(each)})
    accounts, closed = [], None
    for each in series:
        amounts = books.amounts(each)
        values = np.nan_to_num([amounts[p].value if p in amounts else 0.0 for p in periods])
        place = (each.sheet, each.section)
        accounts.append(Account(each, values, "" if place == closed else each.section))
        closed = place if accounts[-1].said.has("total") or place == closed else None
    # A total follows its parts, or else heads them.
    _nest(_nest(accounts)[::-1])
    return accounts


def names_of(books: Books, chosen: Sequence[Account]) -> list[str]:
    """Return the shortest names that pick out these accounts alone."""
    wanted = {account.series for account in chosen}

    def name_of(series: Series) -> str:
        own, *around = series.names
        wider = [f"{text}{WITHIN}{own}" for text in around]
        number = f"{series.sheet.name}{WITHIN}" * bool(series.sheet.workbook)
        for name in (own, *wider, WITHIN.join(series.names[::-1]), series.heading):
            found = books.matching(name)
            if series in found and wanted.issuperset(found) and books.joined(found) is not None:
                return name
        return number + books.number_of(series)

    return list(dict.fromkeys(name_of(account.series) for account in chosen))


def _is_budget(series: Series) -> bool:
    for text in (*series.headings, series.section, *series.titles):
        if said_in(text).has("actual"):
            return False
        if said_in(text).has("budget") and (text in series.headings or is_plain(text, "budget")):
            return True
    return False


def _nest(accounts: Sequence[Account]) -> list[Account]:
    """Put each account that is the sum of those just before it over them, and return the rest."""
    stack: list[Account] = []
    for account in accounts:
        is_total = account.said.has("total", "subtotal")
        if account.size and not account.parts and (is_total or len(stack) < _LONG_LIST):
            _take_parts(account, stack, fewest=1 if is_total else 2)
        stack.append(account)
    return stack


def _take_parts(whole: Account, stack: list[Account], fewest: int) -> None:
    nearest = stack[::-1]
    for is_netted in (False, True) if len(stack) >= fewest else ():
        flips = [is_netted and each.size > 0 and each.said.has(*DEDUCTIONS) for each in nearest]
        signed = np.where(flips, -1, 1)[:, None] * np.array([each.values for each in nearest])
        gaps = np.abs(signed.cumsum(axis=0) - whole.values)
        parts = nearest[: fewest + int(gaps[fewest - 1 :].sum(axis=1).argmin())]
        agrees = gaps[len(parts) - 1] <= ROUNDING * np.abs(whole.values)
        # Revenue is also the sum of the costs and the profit.
        has_profit = any(each.said.has("cost", "profit") for each in parts)
        if agrees[whole.values != 0].mean() >= _AGREEING and not has_profit:
            for part, is_flipped in zip(parts, flips, strict=False):
                part.whole, part.is_subtracted = whole, is_flipped
            whole.parts = parts
            del stack[-len(parts) :]
            return
