"""A heading's words in one language, and what their order says.

Beside those in the language files, a heading may have these cues:

    buy       any of purchase, visit, use and us
    name      a few words that are no question, such as VisitFreq
    dated     it begins with a unit of time, as "Month of your last purchase" does
    bare      every word is known, so it has no subject of its own
    plain     it has no subject but a name, such as a brand's
    indirect  its verb is unknown, as in "How often do you read reviews before buying?"
    supposed  it opens with a condition, as "If we opened on Sundays" does
    hearsay   it asks what someone else does, such as "your partner"
    window    a span up to now, as in "in the last 6 months"
    rate      a recurring period, as in "per month"
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from surveyclv.ingest.answers.ranges import read_range
from surveyclv.ingest.answers.vocabulary import Cue, Language, Token, shape

_LONGEST_HEDGE = 7
STEM = 4
"""The letters by which "send" and "sending" are one subject."""
DEEDS = frozenset({"purchase", "visit", "use"})
_BUYING = DEEDS | {"us"}
_ASKING = frozenset({"often", "how_many", "when", "how_long"})
_OF_GRAMMAR = ("at", "if", "someone", "beside", "during", "narrowing", "widening")
"""Cues that count only by their place, and do not make a word known."""
_OF_OUR_QUESTIONS = (_BUYING | _ASKING).union(
    ("frequency", "number", "purchases", "how_much", "spend", "spent", "budget", "typical"),
    ("each_time", "in_all", "habitual", "ever", "last", "before_today", "this_purchase"),
    ("previous", "light_verb", "verb_last", "guess", "at", "if", "beside", "during"),
)
"""The cues that a plain question on pace, count or spend is made of."""
_UNKNOWN_OR_VAGUE = "XVW"
_QUALIFYING = "FM!0N<>"
"""The symbols of "first", months, negations and comparisons."""
_WINDOW = re.compile("[lL][nh]?[uU]|n[lL][uU]|n?[uU][lL]")
_RATE = re.compile("(?<=[pi~])n?u|(?<=[pi])nU|w")


@dataclass(frozen=True)
class Wording:
    cues: frozenset[str]
    words: tuple[str, ...]
    subject: frozenset[str] = frozenset()
    """The stems of its unknown words, such as a brand or a product."""
    verb: str = ""
    """The stem of its first word for buying or using, if it has one."""
    has_object: bool = False
    """Whether an unknown word soon follows that verb."""
    window: float | None = math.inf
    """The days that it looks back over: infinite if it names no period, None if that is unclear."""
    rate: float | None = None
    """The days in a period that recurs."""
    sellers: frozenset[str] = frozenset()
    """The stems of the names that follow a word such as "at"."""
    leftover: tuple[str, ...] = ()
    """The words that a plain question on pace, count or spend would not have."""
    narrowing: tuple[str, ...] = ()
    """The phrases that confine it to some purchases, or to a share of each."""

    def has(self, *cues: str) -> bool:
        """Return whether the text has any of these cues."""
        return not self.cues.isdisjoint(cues)

    def fits(self, pattern: str) -> bool:
        """Return whether the text fits a pattern such as "when first|last !name".

        Each term must hold: one of its cues is there or, after a "!", none is.
        """
        return _fits(self.cues, pattern)


@lru_cache(65_536)
def _fits(cues: frozenset[str], pattern: str) -> bool:
    terms = pattern.split()
    return all(cues.isdisjoint(x.lstrip("!").split("|")) == x.startswith("!") for x in terms)


class Parse:
    """A heading's words in one language."""

    def __init__(self, language: Language, text: Sequence[str]) -> None:
        self.language, self.text = language, text
        cues = language.cues(text)
        self.cues = [cue for cue in cues if cue.name not in _OF_GRAMMAR]
        self._by_name: defaultdict[str, list[Cue]] = defaultdict(list)
        for cue in cues:
            self._by_name[cue.name].append(cue)
        self.tokens = [self._token(place) for place in range(len(text))]
        in_cues = _places(self.cues)
        self.unknown = [
            place
            for place, token in enumerate(self.tokens)
            if token.symbol == "X" and place not in in_cues
        ]

    def _token(self, place: int) -> Token:
        """Return a word's own token. The "m" of "I'm" is no month, but that of "12m" is."""
        word = self.text[place]
        token = _token_of(self.language, word)
        follows_number = place > 0 and self.text[place - 1].isdigit()
        is_stray = token.symbol in "uU" and len(word) == 1 and not follows_number
        return Token(" ") if is_stray else token

    def coverage(self) -> tuple[int, int]:
        return -sum(len(self.text[place]) for place in self.unknown), len(self.cues)

    def wording(self, is_name: bool, names: frozenset[str]) -> Wording:
        # "In the last year, when did you first buy?" is not about the last purchase.
        windows = [match.span() for match in _WINDOW.finditer(shape(self.tokens))]
        cues = {
            cue.name
            for cue in self.cues
            if not any(start <= cue.start and cue.end <= end for start, end in windows)
        }
        if _places(self._named("when")) <= _places(self._named("in_all")):
            cues.discard("when")  # "Orders to date" asks for no date.
        subject = frozenset(self.text[i][:STEM] for i in self.unknown if len(self.text[i]) > 2)
        window, rate = self._periods(is_name)
        is_supposed = self._is_supposed()
        if not is_supposed and all(map(self._is_polite, self._named("hypothetical"))):
            cues.discard("hypothetical")
        # "Online or in store" is no single way of buying.
        if self._joins_channels():
            cues.discard("channel")
        derived = {
            "buy": bool(cues & _BUYING),
            "name": is_name,
            "dated": shape(self.tokens).startswith("u "),
            "bare": not subject,
            "plain": subject <= {name[:STEM] for name in names},
            "indirect": self._is_indirect(names),
            "supposed": is_supposed,
            "hearsay": not is_name and self._is_hearsay(names),
            "window": window is not None and math.isfinite(window),
            "rate": rate is not None,
        }
        cues |= {cue for cue, holds in derived.items() if holds}
        deeds = [cue for cue in self.cues if cue.name in DEEDS][:1]
        has_object = any(0 <= i - cue.end < 4 for cue in deeds for i in self.unknown)
        verb = self.text[deeds[0].start][:STEM] if deeds else ""
        after_at = (self.text[cue.end] for cue in self._named("at") if cue.end in self.unknown)
        sellers = frozenset(word[:STEM] for word in after_at if word in names)
        leftover = self._leftover("channel" in cues)
        return Wording(
            frozenset(cues),
            tuple(self.text),
            subject=subject,
            verb=verb,
            has_object=has_object,
            window=window,
            rate=rate,
            sellers=sellers,
            leftover=tuple(self.text[place] for place in leftover),
            narrowing=self._narrowing(leftover),
        )

    def _named(self, *names: str) -> list[Cue]:
        return [cue for name in names for cue in self._by_name[name]]

    def _with_symbol(self, symbols: str) -> set[int]:
        return {place for place, token in enumerate(self.tokens) if token.symbol in symbols}

    def _is_supposed(self) -> bool:
        """Return whether the text opens with a condition, other than "if you had to guess"."""
        if not any(cue.start == 0 for cue in self._named("if")):
            return False
        telling = [cue.start for cue in self._named(*_BUYING, *_ASKING, "how_much", "hypothetical")]
        first = min(telling, default=len(self.text))
        return not any(cue.start < min(first, _LONGEST_HEDGE) for cue in self._named("guess"))

    def _is_polite(self, would: Cue) -> bool:
        """Return whether a word such as "would" is that of "would you say"."""
        return any(0 <= cue.start - would.end <= 1 for cue in self._named("guess"))

    def _joins_channels(self) -> bool:
        starts = [cue.start for cue in self._named("channel")]
        between = shape(self.tokens[min(starts) : max(starts)]) if starts else ""
        return "&" in between or "/" in between

    def _leftover(self, has_channel: bool) -> list[int]:
        """Return the places of the words that a plain question would not have."""
        channels = _places(self._named("channel"))
        plain = _places(self._named(*_OF_OUR_QUESTIONS)) | channels
        plain |= _places(filter(self._is_polite, self._named("hypothetical")))
        strange = self._with_symbol(_UNKNOWN_OR_VAGUE) - _places(self._named("common", "widening"))
        strange = (strange | self._with_symbol(_QUALIFYING)) - plain
        if self._named("purchase", "visit"):  # Beside these, "gifts" or "drinks" is what is bought.
            own = _places(self._named("purchase", "visit", "person", "each_time", "spend"))
            strange |= _places(self._named("use")) - own
        if has_channel:
            strange |= channels - _places(self._named("us"))
        return [place for place in sorted(strange) if len(self.text[place]) > 2]

    def _narrowing(self, leftover: Sequence[int]) -> tuple[str, ...]:
        """Return the listed phrases, or "during" and an occasion that is no purchase."""
        spans = [(cue.start, cue.end) for cue in self._named("narrowing")]
        usual = _places(self._named("typical", "last", "each_time", *DEEDS))
        usual |= self._with_symbol("nipuU")
        for cue in () if spans else self._named("during"):
            ends = (place + 1 for place in leftover if 0 <= place - cue.end <= 1)
            spans += [(cue.start, end) for end in ends if usual.isdisjoint(range(cue.end, end))]
        widened = min((cue.start for cue in self._named("widening")), default=len(self.text))
        return tuple(" ".join(self.text[start:end]) for start, end in spans if start < widened)

    def _is_hearsay(self, names: frozenset[str]) -> bool:
        """Return whether someone else is named alone, and not as in "you and your partner"."""
        links = self._named("beside", "at")
        # Only German writes its nouns as it does a brand's name.
        brands = () if self.language.code == "de" else names
        return any(
            self.text[cue.start] not in brands
            and not any(0 <= cue.start - link.end <= 2 for link in links)
            for cue in self._named("someone")
        )

    def _is_indirect(self, names: frozenset[str]) -> bool:
        """Return whether an unknown word comes between what is asked and the first known verb."""
        asking = [cue for cue in self.cues if cue.name in _ASKING]
        if not asking or any(cue.name == "verb_last" for cue in self.cues):
            return False
        start = max(cue.end for cue in asking if cue.start == asking[0].start)
        verb = next((c.start for c in self.cues if self._is_verb(c, start)), len(self.text))
        return any(
            start <= place < verb and self.text[place] not in names and len(self.text[place]) > 2
            for place in self.unknown
        )

    def _is_verb(self, cue: Cue, start: int) -> bool:
        # The "do" of "how often do you" is not yet the verb.
        is_light = cue.name == "light_verb" and cue.start > start
        return cue.end > start and (cue.name in _BUYING or is_light)

    def _periods(self, is_name: bool) -> tuple[float | None, float | None]:
        """Return the window and the rate."""
        typical = _places(self._named("typical"))
        tokens = [t for i, t in enumerate(self.tokens) if t.symbol != " " and i not in typical]
        form = shape(tokens)
        rate = None
        if match := _RATE.search(form) or (is_name and re.search("(?<![nlLt])u(?![lL])", form)):
            run = tokens[slice(*match.span())]
            rate = math.prod(token.value for token in run) * (run[-1].unit or 0) or None
        if match := _WINDOW.search(form) or (is_name and re.search("n[uU]", form)):
            run = sorted(tokens[slice(*match.span())], key=lambda token: token.symbol in "nhuU")
            span = read_range(run, None)
            return span.high if span else None, rate
        is_dated = any(t.symbol == "n" and t.value > 1900 for t in tokens) or any(
            token.symbol in "Ms" and word not in ("may", "from")
            for token, word in zip(self.tokens, self.text, strict=True)
        )
        return None if is_dated or re.search("[uUw]", form) else math.inf, rate


def _places(cues: Iterable[Cue]) -> set[int]:
    return {place for cue in cues for place in range(cue.start, cue.end)}


@lru_cache(8192)
def _token_of(language: Language, word: str) -> Token:
    return next(iter(language.tokens([word])), Token(" "))
