"""What a heading says: its cues, its subject and the period that it covers."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from surveyclv.ingest.answers.vocabulary import Language, languages, shape, words
from surveyclv.ingest.suggest.parse import STEM, Parse, Wording
from surveyclv.ingest.suggest.terms import terms_of, uncamelled

LONGEST_QUESTION = 500
MOST_WORDS_IN_A_NAME = 4
_NUMBERING = re.compile(r"\s*[A-Za-z]{0,2}\d{1,3}(?:[._]\d+|[a-z]\b)?[.):_\s-]*(?=[^\W\d]{3}|\W*$)")


def unnumbered(heading: str) -> str:
    """Return as much of a heading as is read, without a question's number such as "Q4_"."""
    numbering = _NUMBERING.match(heading, endpos=LONGEST_QUESTION)
    return heading[numbering.end() if numbering else 0 : LONGEST_QUESTION]


@lru_cache(8192)
def wording_of(heading: str) -> Wording:
    """Return a heading's wording, in the language that accounts for most of it."""
    heading = uncamelled(unnumbered(heading)).replace("/", " per ")
    text = [word for word in words(heading) if word[0].isalnum()]
    is_name = len(text) <= MOST_WORDS_IN_A_NAME and "?" not in heading
    readings = [
        Parse(language, _spelled_out(language, text) if is_name else text)
        for language in languages("habits")
    ]
    reading = max(readings, key=Parse.coverage)
    names = frozenset(words(" ".join(re.findall(r"(?<= )[A-Z]\w+", heading))))
    wording = reading.wording(is_name, frozenset() if heading.istitle() else names)
    # An aside in brackets gives examples or instructions, and no subject.
    brief = re.sub(r"\([^()]*\)", " ", heading)
    main = {word[:STEM] for word in words(brief)}
    if wording.has("indirect") and brief != heading and not wording_of(brief).has("indirect"):
        wording = replace(wording, cues=wording.cues - {"indirect"})
    wording = replace(
        wording,
        leftover=tuple(word for word in wording.leftover if word[:STEM] in main),
        narrowing=tuple(each for each in wording.narrowing if each.split()[-1][:STEM] in main),
    )
    return wording if is_name else _with_bills(replace(wording, subject=wording.subject & main))


def _with_bills(wording: Wording) -> Wording:
    """Return a question's wording, with a compound such as "Rechnungsbetrag" known as a spend."""
    pattern = "amount|value|total order|invoice|transaction bare"
    if not (bills := {word for word in wording.leftover if terms_of(word).fits(pattern)}):
        return wording
    return replace(
        wording,
        cues=wording.cues | {"spend", "each_time"},
        subject=wording.subject - {word[:STEM] for word in bills},
        leftover=tuple(word for word in wording.leftover if word not in bills),
    )


def _spelled_out(language: Language, text: Sequence[str]) -> list[str]:
    """Return a short name's words in full, and each by itself."""
    return _unglued(language, list(map(language.completed, text)))


def _unglued(language: Language, text: Sequence[str]) -> list[str]:
    """Return the words with any such as "visitfreq" or "Kauffrequenz" parted in two."""
    parted: list[str] = []
    for word in text:
        halves = (
            (first, word[cut:])
            for cut in range(3, len(word) - 1)
            for first in (word[:cut], word[:cut].removesuffix("s"))
            if language.begins_cue(first)
        )
        found = (pair for pair in halves if _is_telling(language, pair[1]))
        parted += [word] if language.begins_cue(word) else next(found, [word])
    return parted


def _is_telling(language: Language, word: str) -> bool:
    cues = {cue.name for cue in language.cues([word])}
    return bool(cues & {"purchase", "visit", "frequency", "spend", "when"}) or word == "id"


@lru_cache(8192)
def unit_of(heading: str) -> float | None:
    """Return the days that a bare number counts, in answer to "How many months ago ...?"."""
    text = words(uncamelled(unnumbered(heading)))
    text = [word for word in text if len(word) > 1 or word.isdigit()]
    for language in languages():
        tokens = language.tokens([word for word in text if word not in ("mon", "ore")])
        found = re.finditer("(?<![nlL])(?:U|u(?=s))", shape(tokens))
        if units := {tokens[match.start()].unit for match in found}:
            return units.pop() if len(units) == 1 else None
    return None


def asks_if_only_once(heading: str) -> bool:
    """Return whether "yes" means one purchase, as it does for "Was this your first order?"."""
    return wording_of(heading).fits("is_first|first !more_than_once !before_today")


def says_first(label: str) -> bool:
    """Return whether a label for one purchase calls it the first, and not merely the only one."""
    return any("F" in shape(language.tokens(words(label))) for language in languages())


def count_period(heading: str) -> float | None:
    """Return the days that a count covers: infinite for all, and None where that is unclear."""
    wording = wording_of(heading)
    is_habit = wording.has("habitual", "typical", "frequency") and not wording.has("window")
    return None if is_habit or wording.rate else wording.window


def spend_period(heading: str) -> float | None:
    """Return the days that a spend covers: 0 for one purchase, infinite for all, or else None."""
    wording = wording_of(heading)
    if wording.has("each_time"):
        return 0.0
    if wording.rate or wording.window != math.inf:
        return wording.rate or wording.window
    return math.inf if wording.fits("in_all|spent !typical") else 0.0
