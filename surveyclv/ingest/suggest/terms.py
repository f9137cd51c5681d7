"""The terms in a business's own records, by the [records] tables of the language files.

Such headings mix languages and run words together, as "KundenID" and "ORDERDATE" do, so all
languages are read at once. Beside those in the tables, a text may have these cues:

    bare   every word is known
    alone  it is a single term, apart from fillers and a currency
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import TypeAlias

from surveyclv.ingest.answers.vocabulary import fold, phrases_in
from surveyclv.ingest.suggest.parse import Wording

Cues: TypeAlias = frozenset[str]

_WORD = re.compile(r"[^\W\d_]+|[^\w\s]")
_CASE_CHANGE = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_CONTRACTION = re.compile(r"\b[a-z]{1,3}\.[a-z]{2,3}\b")
_FILLER = frozenset({"filler"})
_IDLE = (_FILLER, frozenset({"currency_code"}))
_ONLY_LISTED = (
    *("nobody", "doubtful_code", "another", "seller", "rival", "these"),
    *("brand", "sellers", "wave", "season", "none_of_them"),
    *("giving", "began", "ended", "how_long", "still", "surviving", "interval", "aside"),
    *("yearly", "quarterly", "monthly", "unpaid", "recurring"),
)
_LONGEST_TEXT, _LONGEST_SEARCHED = 300, 2_000
_LONGEST_WORD = 40
_SHORTEST_HEAD, _SHORTEST_TAIL, _SHORTEST_TAIL_ALONE = 3, 2, 6


class Lexicon:
    """Phrases and their cues. One that ends in * stands for any word that begins so."""

    def __init__(self, meanings: Mapping[str, Cues]) -> None:
        self._meanings = meanings
        self._reach = max(len(phrase.split()) for phrase in meanings)

    def __contains__(self, phrase: str) -> bool:
        return phrase in self._meanings

    def read(self, words: Sequence[str]) -> Iterator[tuple[str, Cues | None]]:
        """Return the longest phrases, and the parts of compounds, each with its meaning or None."""
        start = 0
        while start < len(words):
            for end in range(min(start + self._reach, len(words)), start, -1):
                if (phrase := " ".join(words[start:end])) in self._meanings:
                    yield phrase, self._meanings[phrase]
                    break
            else:
                yield from self._unlisted(words[start])
            start = end

    def _unlisted(self, word: str) -> list[tuple[str, Cues | None]]:
        if len(word) > _LONGEST_WORD:
            return [(word, None)]
        if parts := self._parts(word):
            return parts
        for cut in range(_SHORTEST_HEAD, len(word) - _SHORTEST_TAIL_ALONE + 1):
            if meaning := self._telling(word[cut:]):
                return [(word[:cut], self._by_stem(word[:cut])), (word[cut:], meaning)]
        return [(word, self._by_stem(word))]

    def _parts(self, word: str, most: int = 3) -> list[tuple[str, Cues | None]]:
        """Return the known words that make up a compound, which an "s" may join."""
        for cut in range(len(word) - _SHORTEST_TAIL, _SHORTEST_HEAD - 1, -1):
            head, tail = word[:cut], word[cut:]
            if first := self._telling(head) or self._telling(head.removesuffix("s")):
                if last := self._telling(tail):
                    return [(head, first), (tail, last)]
                if most > 2 and (rest := self._parts(tail, most - 1)):
                    return [(head, first), *rest]
        return []

    def _telling(self, word: str) -> Cues | None:
        meaning = self._meanings.get(word)
        return None if meaning == _FILLER else meaning

    def _by_stem(self, word: str) -> Cues | None:
        stems = (f"{word[:end]}*" for end in range(len(word), _SHORTEST_HEAD, -1))
        return next((self._meanings[stem] for stem in stems if stem in self._meanings), None)


@cache
def listed(cue: str, table: str = "records") -> frozenset[str]:
    """Return the folded phrases for a cue in a table of the language files, in every language."""
    phrases = {phrase for key, phrase in phrases_in(table) if key == cue}
    if cue == "currency_code":
        phrases |= {phrase for phrase in listed("currency", "answers") if len(phrase) > 2}
    return frozenset(phrases)


def mentions(text: str, cue: str, table: str = "records") -> bool:
    """Return whether a text has one of the phrases that are `listed` for a cue."""
    return bool(_pattern(cue, table).search(_spaced(text)))


def is_listed(text: str, cue: str, table: str) -> bool:
    """Return whether a whole text is one of the phrases that are `listed` for a cue."""
    return bool(_pattern(cue, table).fullmatch(_spaced(text)))


def uncamelled(text: str) -> str:
    """Return a text with spaces between the words of names such as "OrderID"."""
    return _CASE_CHANGE.sub(" ", text)


@lru_cache(8192)
def _spaced(text: str) -> str:
    return " ".join(re.findall(r"[^\W\d_]+", fold(uncamelled(text[:_LONGEST_SEARCHED]))))


@cache
def _pattern(cue: str, table: str) -> re.Pattern[str]:
    phrases = (phrase.replace("*", r"\w*") for phrase in sorted(listed(cue, table)))
    return re.compile(rf"\b(?:{'|'.join(phrases)})\b")


@lru_cache(8192)
def terms_of(text: str, topic: str = "records") -> Wording:
    """Return the cues in a heading or a status. A `topic` is a table to lay over [records]."""
    folded = fold(uncamelled(text[:_LONGEST_TEXT]))
    found = _WORD.findall(_CONTRACTION.sub(_undotted, folded))
    words = ["eur" if unicodedata.category(word[0]) == "Sc" else word for word in found]
    terms = dict(_lexicon(topic).read([word for word in words if word.isalpha() or word in "#%"]))
    cues = {cue for meanings in terms.values() for cue in meanings or ()}
    telling = tuple(term for term, meanings in terms.items() if meanings not in _IDLE)
    derived = {"bare": None not in terms.values(), "alone": len(telling) == 1}
    cues |= {cue for cue, holds in derived.items() if holds}
    return Wording(frozenset(cues), telling)


def _undotted(contraction: re.Match[str]) -> str:
    """Return a contraction such as "q.tà" as one word, if that is a term."""
    word = contraction[0].replace(".", "")
    return word if word in _lexicon("records") else contraction[0]


@cache
def _lexicon(topic: str) -> Lexicon:
    cues = defaultdict(set)
    codes = (("currency_code", code) for code in listed("currency_code"))
    for cue, phrase in (*phrases_in("records"), *codes):
        if cue not in _ONLY_LISTED:
            cues[phrase].add(cue)
    if topic != "records":
        cues.update({phrase: {cue} for cue, phrase in phrases_in(topic)})
    return Lexicon({phrase: frozenset(each) for phrase, each in cues.items()})
