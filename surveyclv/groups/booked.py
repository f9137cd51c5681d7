"""Each segment's share of sales, where the books have a line for it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.data.sales import Line, Sales
from surveyclv.errors import name_some
from surveyclv.groups.conditioned import ConditionedContrast, conditioned
from surveyclv.groups.parts import Parts
from surveyclv.inference.posterior import DRAWS
from surveyclv.ingest.answers.vocabulary import words
from surveyclv.ingest.text import name_key, quote
from surveyclv.ingest.traits.segments import CROSSED
from surveyclv.model import priors
from surveyclv.options import option

_MOST_NAMED = 8


@dataclass(frozen=True, eq=False)
class BookedShares:
    """The levels of one column that have lines in the books."""

    books: Sales
    lines: dict[str, list[Line]]
    levels: list[str]
    """Each segment's level of the matched column."""

    @classmethod
    def of(cls, books: Sales, names: Sequence[str]) -> BookedShares:
        """Return the matches for the column of `--by` that has the most."""
        crossed = zip(*(name.split(CROSSED) for name in names), strict=False)
        is_crossed = all(CROSSED in name for name in names)
        columns = map(list, crossed if is_crossed else [names])
        each = (cls(books, _matches(books, levels), levels) for levels in columns)
        return max(each, key=lambda one: len(one.lines))

    @cached_property
    def sales(self) -> dict[str, float]:
        """Each level's share of sales, in the latest year or since the newest level opened."""
        by_period = {
            level: amounts
            for level, lines in self.lines.items()
            for amounts in [np.nansum([line.amounts for line in lines], axis=0)]
            if amounts[self.books.latest_year].sum() > 0
        }
        since = max((np.argmax(each > 0) for each in by_period.values()), default=0)
        periods = self.books.latest_year & (np.arange(len(self.books.end)) >= since)
        sums = {level: total for level, x in by_period.items() if (total := x[periods].sum()) > 0}
        return {level: float(x / sum(sums.values())) for level, x in sums.items() if len(sums) > 1}

    def applied_to(self, parts: Parts) -> Parts:
        """Return the parts with the figures and the sizes at which their sales follow the books.

        A customer's figures move as far as chance in them explains a gap, and sizes take the rest.
        """
        if not self.sales:
            return parts
        members = np.equal.outer(np.array(list(self.sales), object), self.levels)
        is_money = bool(np.isfinite(self.books.revenue).any())
        noise = parts.whole.forecast.errors.random(4).standard_normal((2, len(members), 1 + DRAWS))
        noise[..., 0] = 0
        # A customer of one site sometimes buys at another.
        booked = np.log(list(self.sales.values()))[:, None] + priors.LEVEL_ERROR * noise[0]

        def gaps(of: Parts) -> Floats:
            found = booked - np.log(members @ (of.shares * of.sales(is_money)))
            return found - found.mean(axis=0)

        first = gaps(parts)
        # Gaps beyond chance show that some segments were asked far more than others.
        beyond = first[:, 0].var(ddof=1) - first[:, 1:].var(axis=1).sum() / (len(members) - 1)
        uneven = max(beyond, priors.UNEVEN_ASKING**2) ** 0.5 * (noise[1] - noise[1].mean(axis=0))
        own = members.T @ (first + uneven)
        contrast, spends = ConditionedContrast(parts.contrast, own), conditioned(parts.spends, own)
        parts = replace(parts, contrast=contrast, spends=spends)
        shares, rows = parts.shares * np.exp(members.T @ gaps(parts)), members.any(axis=0)
        shares[rows] *= parts.shares[rows].sum(axis=0) / shares[rows].sum(axis=0)
        return replace(parts, shares=shares)

    def notes(self) -> Iterator[str]:
        sales = self.sales
        if sales:
            each = name_some(sales, _MOST_NAMED, lambda level: self._matched(level, sales[level]))
            yield f"Sizes and values are set so that the segments' sales follow the books: {each}."
        elif self.lines:
            found = name_some(self.lines, _MOST_NAMED, quote)
            yield f"The books have a line for {found}, but shares need two with recent sales."
        matched = sales or self.lines
        if others := [level for level in dict.fromkeys(self.levels) if level not in matched]:
            yield (
                f"The books show no recent sales under {name_some(others, _MOST_NAMED, quote)}, so "
                "the answers set the size there. If they use another name, give "
                f"{option('books_settings', f'segments.{others[0]}=NAME')}."
            )

    def _matched(self, level: str, share: float) -> str:
        names = dict.fromkeys(" > ".join(line.names[::-1]) for line in self.lines[level])
        return f"{level} {share:.0%} (from {name_some(names, 2, quote)})"


def _matches(books: Sales, levels: Sequence[str]) -> dict[str, list[Line]]:
    """Return each level's lines: those whose name holds its own, or is held in it.

    Words that all lines share, or all levels, need not be in both. A line goes to the closest
    level, and to none in a tie.
    """
    given = {name_key(level): name for level, name in books.segments.items()}
    called = {level: _words(given.get(name_key(level), level)) for level in levels}
    named = [_words(*line.names) for line in books.lines]
    of_levels, of_lines = set.intersection(*called.values()), set.intersection(*named or [set()])
    found = defaultdict(list)
    for line, its in zip(books.lines, named, strict=True):
        closeness = {
            level: len(own & its) / len(own | its)
            for level, own in called.items()
            if set() < own - of_levels <= its or set() < its - of_lines <= own
        }
        closest = [level for level in closeness if closeness[level] == max(closeness.values())]
        if len(closest) == 1:
            found[closest[0]].append(line)
    return {level: found[level] for level in called if level in found}


def _words(*texts: str) -> set[str]:
    return {word for text in texts for word in words(text) if any(map(str.isalnum, word))}
