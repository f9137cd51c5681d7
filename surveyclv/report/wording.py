"""A report in its reader's words: donors and gifts, or subscribers and renewals."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from surveyclv.data.audit import Audit
from surveyclv.data.customers import Customers
from surveyclv.report.content import Block, Chart, Passage
from surveyclv.report.formulas import Formula, literal

_DONORS = {
    "customer": "donor",
    "buyer": "donor",
    "purchase": "gift",
    "order": "gift",
    "buy": "give",
    "buying": "giving",
    "bought": "gave",
    "have bought": "have given",
    "had bought": "had given",
    "revenue": "income",
    "the spend on a purchase": "the size of a gift",
    "the spend on one purchase": "the size of one gift",
    "sales cost nothing": "gifts cost nothing to raise",
    "win": "recruit",
    "winning": "recruiting",
}
_SUBSCRIBERS = {
    "customer": "subscriber",
    "buyer": "subscriber",
    "purchase": "payment",
    "order": "payment",
    "repeat purchase": "renewal",
    "buy": "pay",
    "buying": "paying",
    "bought": "paid",
    "buy again within a year": "renew at least once",
    "not gone for good": "still subscribed",
    "may yet buy": "still subscribe",
    "lapsed": "cancelled",
}
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')


class Wording:
    """Puts a reader's words in place of ours, except in options, file names and the user's text."""

    def __init__(self, words: Mapping[str, str] | None = None, own: Iterable[str] = ()) -> None:
        self._words = words or {}
        phrases = "|".join(sorted(self._words, key=len, reverse=True))
        ours = rf"(?i:(?<![\w-])({phrases})(s?)(?![\w-]|\.\w))"
        # A heading such as "customer" is itself one of the words, and cannot be told from them.
        theirs = {text for text in own if re.search(ours, text) and not re.fullmatch(ours, text)}
        kept = map(re.escape, sorted(theirs, key=len, reverse=True))
        self._pattern = re.compile("|".join([*kept, ours]))
        self._labels = set(own)

    @classmethod
    def of(
        cls, audit: Audit | None, customers: Customers | None = None, *names: str | None
    ) -> Wording:
        if not (audit and (cycle := audit.cycle) and (cycle.are_donors or cycle.is_contract)):
            return cls()
        own = [audit.source, *audit.columns.values(), *audit.options.values(), *filter(None, names)]
        if customers is not None:
            own += [
                *customers.covariates,
                *set(() if customers.segment is None else customers.segment),
            ]
            own += [level for levels in customers.trait_levels.values() for level in levels]
        words = (_SUBSCRIBERS if cycle.is_contract else {}) | (_DONORS if cycle.are_donors else {})
        return cls(words, [text for text in own if isinstance(text, str)])

    def __call__(self, cell: Any) -> Any:
        """Return a text or a formula reworded, and anything else as it is."""
        if not self._words:
            return cell
        if isinstance(cell, Formula):
            text = _QUOTED.sub(
                lambda quoted: literal(self(quoted[1].replace('""', '"'))).text, cell.text
            )
            return replace(cell, text=text, value=self(cell.value))
        is_ours = isinstance(cell, str) and cell not in self._labels
        return self._pattern.sub(self._replaced, cell) if is_ours else cell

    def block(self, block: Block) -> Block:
        if not self._words:
            return block
        title = self(block.title)
        if isinstance(block, Passage):
            return replace(block, title=title, sentences=list(map(self, block.sentences)))
        if isinstance(block, Chart):
            table, series = self.block(block.table), list(map(self, block.series))
            return replace(block, title=title, table=table, series=series, axis=self(block.axis))  # type: ignore[arg-type]
        frame, formats = block.frame.map(self), {self(name): f for name, f in block.formats.items()}
        frame = frame.rename(columns=self)
        return replace(block, title=title, frame=frame, formats=formats, note=self(block.note))

    def _replaced(self, found: re.Match[str]) -> str:
        if (said := found[1]) is None:
            return found[0]
        word = self._words[said.lower()] + found[2]
        return word[0].upper() + word[1:] if said[0].isupper() else word
