"""What one label says by itself. None means that it cannot be read for certain.

Patterns here are over token symbols, which vocabulary.py lists. A label is read only if every
word in it is known, except that "never" and "don't know" may come with a few other words.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Literal, TypeAlias

from surveyclv.data.answer import Period, Phrase
from surveyclv.ingest.answers.periods import Named, read_named, read_period
from surveyclv.ingest.answers.ranges import Range, read_range
from surveyclv.ingest.answers.vocabulary import (
    Language,
    Token,
    Tokens,
    languages,
    respelled,
    rewrite,
    shape,
    without,
    words,
)

LONGEST_LABEL = 200
MOST_OTHER_WORDS = 5
LANGUAGE_SAMPLE = 30
"""The first labels, which tell a column's language."""


@dataclass(frozen=True)
class Vague:
    """A habit that states no rate, such as "sometimes"."""

    pace: float
    """Roughly the purchases a year that it suggests. 0 and infinity are a ladder's two ends."""


Claim: TypeAlias = (
    Range
    | Period
    | Named
    | Vague
    | Phrase
    | Literal["blank", "longer_ago", "before_records", "today_only"]
)
Rule: TypeAlias = Callable[[Tokens], Claim | None]

_CODE = re.compile(
    r"(?:[(\[](?:\w{1,2}|-?\d{1,3})[)\]]|-?\d{1,3} ?=|\w{1,2} ?[)=:]"
    r"|\w{1,2}\.(?!\d)|[•*]|[a-zA-Z] -) *(?=\S)"
)
_LOOSE_CODE = re.compile(r"(\d{1,2}) ?[-–—_ ] *(?=\S)")
_ASIDE = re.compile(r"[()\[\]:;]| [-–—] ")
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<=\w)\((?:s|es|e|n|en|a|i|in)\)", ""),  # year(s)
        (r"(?<=\d)(?:st|nd|rd|th|er|re|ère|ème|e|de|ste|\.?[ºª])(?!\w)", ""),  # 2nd
        (r"(?<=[^\W\d]) +\(\d{1,2}\)", ""),  # six (6)
        ("[\u2300-\u2bff\ufe0f\u200d\U0001f000-\U0001faff]", ""),  # pictures and tick boxes
        (r"(?<=\d)_(?=\d)", "-"),  # 1_3_months
        (r"(?<=\d)[ \u00a0\u202f](?=\d{3}(?!\d))", "'"),  # 1 000
        (r"(?<=\d)[.,]-(?!\d)", ""),  # 20,-
        (r"\b[A-Z]{1,3}(?=[$£¥])", ""),  # R$
    )
]


def read_labels(labels: Sequence[str], rule: Rule, topic: str | None = None) -> list[Claim | None]:
    """Read each label in the first language that can, trying the column's own language first."""
    claims = _in_best_language(labels, rule, topic)
    codes = [_LOOSE_CODE.match(label) for label in labels]
    numbers = {code[1] for code in codes if code}
    # "2 - 6 to 12 months" starts with a code and "2 - 6 months" does not. Only the column tells.
    if None in claims and len(numbers) == len(labels) > 1:
        uncoded = [_LOOSE_CODE.sub("", label, count=1) for label in labels]
        bare = _in_best_language(uncoded, rule, topic)
        if bare.count(None) < claims.count(None):
            return bare
    return claims


def is_in_vocabulary(label: str, topic: str | None = None) -> bool:
    """Return whether a label is made of known words alone, and so holds nothing personal."""
    text = words(label[:LONGEST_LABEL])
    return sum(map(str.isdigit, label)) < 9 and any(
        "X" not in shape(language.tokens(text)) for language in languages(topic)
    )


def _in_best_language(labels: Sequence[str], rule: Rule, topic: str | None) -> list[Claim | None]:
    misses = {}
    for language in languages(topic):
        sample = [_parted(label).read(language, rule) for label in labels[:LANGUAGE_SAMPLE]]
        misses[language] = sample.count(None)
        if not misses[language]:
            break
    order = sorted(languages(topic), key=lambda language: misses.get(language, len(labels)))

    def read(label: str) -> Claim | None:
        claim = next(filter(None, (_parted(label).read(each, rule) for each in order)), None)
        if claim or len(label) > LONGEST_LABEL:
            return claim
        corrected = respelled(label, order[0])
        return None if corrected == label else _parted(corrected).read(order[0], rule)

    return list(map(read, labels))


# A label is read for each role that its column might have, and most have the same tokens in
# several languages.
@lru_cache(16_384)
def _claim(rule: Rule, tokens: tuple[Token, ...]) -> Claim | None:
    return rule(list(tokens))


@lru_cache(4096)
def _parted(label: str) -> "_Label":
    return _Label(label)


class _Label:
    """A label's words: whole, and in parts where it has an aside such as a bracket."""

    def __init__(self, label: str) -> None:
        label = label if len(label) <= LONGEST_LABEL else "@"
        self.names = frozenset(words(" ".join(re.findall(r"(?<= )[A-Z]\w+", label))))
        for pattern, replacement in _RESPELLINGS:
            label = pattern.sub(replacement, label)
        code = _CODE.match(label)
        bare = label[code.end() :] if code else label
        self.wholes = [words(bare), words(label)] if code else [words(label)]
        self.parts = [words(part) for part in _ASIDE.split(bare) if part.strip(" .")]

    def read(self, language: Language, rule: Rule) -> Claim | None:
        if not self.wholes[0] or self.wholes[0] == ["-"]:
            return "blank"
        for whole in self.wholes:
            if claim := _claim(rule, tuple(language.tokens(whole, self.names))):
                return claim
        if len(self.parts) < 2:
            return None
        parts = [language.tokens(part, self.names) for part in self.parts]
        claims = [_claim(rule, tuple(part)) for part in parts]
        # A part that cannot be read may only be a name for the band, as in "New (under a year)".
        for claim, part in zip(claims, parts, strict=True):
            if claim is None and not re.fullmatch("[XPVbx,¤-]*", shape(part)):
                return None
        return _combine([claim for claim in claims if claim])


def _combine(claims: list[Claim]) -> Claim | None:
    """Return what the parts of a label say together, or None if they disagree."""
    if len(claims) < 2:
        return next(iter(claims), None)
    if "first_time" in claims:
        return "today_only" if Range(0, 1) in claims else "first_time"
    ranges = [claim for claim in claims if isinstance(claim, Range)]
    periods = [claim for claim in claims if isinstance(claim, Period)]
    others = [c for c in claims if not isinstance(c, Range | Period | Named)]
    if not set(others) <= {"dont_know", "longer_ago", "yes", "no"} or len(periods) > 1:
        return claims[0] if len(set(claims)) == 1 else None
    if periods or not ranges:
        return (periods or claims)[0]
    # In "Last month - 30 days", the number is the band's length and not a time ago.
    if any(isinstance(claim, Named) for claim in claims) and ranges[0].is_point:
        return None
    lower, upper = max(ranges, key=lambda r: r.low), min(ranges, key=lambda r: r.high)
    if lower.low >= upper.high and len(ranges) > 1:
        return None
    return replace(upper, low=lower.low, excludes_low=lower.excludes_low)


@cache
def time_rule(unit: float | None) -> Rule:
    """Return the rule for a time, where the question says that bare numbers count `unit` days."""

    def read(tokens: Tokens) -> Claim | None:
        if claim := no_answer(tokens) or first_or_never(tokens):
            return claim
        tokens = without_reply(tokens)
        # "Not bought for over a year" is over a year, but a bare "not over a year" is under.
        tokens = rewrite(tokens, "^[!N0]+b[!s]*[>≥]", lambda *run: run[-1:])
        tokens = rewrite(tokens, "^[lF]b+(?=.)", lambda *_: [])  # "I last bought ..."
        tokens = rewrite(without(tokens, "bo"), "[!N0]+", lambda *_: [Token("!")])
        tokens = rewrite(tokens, "^~|t(?=[lL])|^G(?=[lL]|n$)", lambda _: [])
        form = shape(tokens)
        if re.fullmatch("G+", form):
            return "longer_ago"
        if re.fullmatch("d(?:[-~/&]d)?", form):
            days = [token.value for token in tokens if token.symbol == "d"]
            return Range(min(days), max(days) + 1)
        if calendar := read_named(tokens) or read_period(tokens):
            return calendar
        tokens = rewrite(tokens, "d", lambda day: [Token("n", day.value), Token("U", 1, 1)])
        span = read_range(without(tokens, "sv≈"), unit)
        return None if span and span.is_point and "≈" in form else span

    return read


def read_count(tokens: Tokens) -> Claim | None:
    """Read a number of purchases. A rate, such as "once a month", is not one."""
    tokens = rewrite(without_reply(tokens), "(?<=.)≤?(?:[lL]n?[uU]|n[lL][uU])", lambda *_: [])
    form = shape(tokens)
    if re.fullmatch("[b0x]*0[bx]*|!+", form) or first_or_never(tokens) == "never":
        return Range(0, 0)
    if claim := no_answer(tokens):
        return claim
    if first_or_never(tokens):
        return Range(1, 1)
    tokens = rewrite(tokens, "c", lambda count: [count._replace(symbol="n")])
    tokens = rewrite(tokens, "^0", lambda _: [Token("n")])
    return _plain_range(without(tokens, "xbos≈"))


def read_money(tokens: Tokens) -> Claim | None:
    """Read an amount or a range of amounts, in whatever currency."""
    if shape(tokens) == "0":
        return Range(0, 0)
    if claim := no_answer(tokens):
        return claim
    if first_or_never(tokens) == "never":
        return "never"
    # An unknown name beside a number is its currency: "NGN 5,000".
    tokens = rewrite(tokens, "P(?=n)|(?<=[nk])P(?!P)", lambda _: [])
    # "... per visit" or "... a month", whose period is read with the heading's.
    tokens = rewrite(tokens, "(?<=[nk¤+_])(?:[V/][bxuX]|u|V)$", lambda *_: [])
    return _plain_range(without(tokens, "¤,s≈"))


def read_repeat(tokens: Tokens) -> Claim | None:
    """Read yes or no, or how many purchases there were, which holds however it was asked."""
    form = shape(tokens)
    if claim := no_answer(tokens):
        return claim
    if re.fullmatch("y,?b?|!+", form):
        return "yes" if form[0] == "y" else "no"
    if re.fullmatch("[bx]*S[bx]*", shape(without_reply(tokens))):
        return Range(2)
    if re.fullmatch("!,?!*b", form):
        return "no"
    count = read_count(tokens)
    if count is None and re.fullmatch("[y!],[^!N]*", form):
        return "yes" if form[0] == "y" else "no"
    return "never" if count == Range(0, 0) else count


def _plain_range(tokens: Tokens) -> Range | None:
    return None if re.search("[uUlL!]", shape(tokens)) else read_range(tokens, 1.0)


def without_reply(tokens: Tokens) -> Tokens:
    """Return the tokens without commas, or a "Yes," or "No," before the real answer."""
    return without(rewrite(tokens, "^(?:y[,-]?|![,-])&?(?=.)", lambda *_: []), ",")


def no_answer(tokens: Tokens) -> Claim | None:
    """Read "N/A" or "don't know"."""
    form = shape(tokens)
    if re.fullmatch("Z(?:[-/]Z)?|0", form):
        return "blank"
    if re.search("[nuUdMc]", form) or _other_words(form) > MOST_OTHER_WORDS:
        return None
    is_unknown = re.search("[!N].*K|K.*!", form) or re.fullmatch("[Z!/,&-]*D[DZV/,&-]*", form)
    return "dont_know" if is_unknown else None


def first_or_never(tokens: Tokens) -> Claim | None:
    """Read "my first purchase", "only once", "never" or "before records began"."""
    tokens = without_reply(tokens)
    form = shape(tokens)
    if re.fullmatch("R[XPb]{0,3}", form):
        return "before_records"
    if _other_words(form) > MOST_OTHER_WORDS or re.search("[uUMVS<>≤≥+_]", form):
        return None
    values = {token.symbol: token.value for token in tokens if token.symbol in "ncd"}
    is_single = values.get("n", 1) == values.get("c", 1) == 1 and form.count("n") < 2
    if not is_single or values.get("d") or re.search("n(?![xbo])", form):
        return None
    is_once = re.fullmatch("[bot]*(?:c|no?[xb]|o[xb])[bot]*P{0,3}", form)
    if is_once or re.fullmatch("[^!Xsl]*F[^!X]*", form):
        return "today_only" if "d" in values else "first_time"
    is_never = "N" in form or re.fullmatch("[!0]+n?b[!0bt]*P{0,3}[BG]?|b+[!0]+", form)
    return "never" if is_never and not re.search("[dFlsDK]", form) else None


def _other_words(form: str) -> int:
    return form.count("X") + form.count("P")
