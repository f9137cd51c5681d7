"""Words to tokens. Each language is a table in languages/, and nothing else knows any word."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import get_close_matches
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple, TypeAlias

from surveyclv.units import DAYS_IN, MONTH, WEEK, YEAR

LANGUAGES = ("en", "es", "de", "fr", "pt", "it", "nl")
UNIT_DAYS = DAYS_IN | {
    "hour": 1 / 24,
    "fortnight": 2 * WEEK,
    "quarter": 3 * MONTH,
    "half_year": 6 * MONTH,
    "decade": 10 * YEAR,
}

# A token's symbol is one character, so that the grammar can be regular expressions over them.
# Besides those below, X is an unknown word, P an unknown name and q a number with its unit.
_VALUED = {"numbers": "n", "occasions": "c", "multiples": "k", "months": "M", "days_ago": "d"}
_VALUED |= {"vague_paces": "W"}
_UNITS = {"unit": "u", "units": "U", "adverbs": "w"}
_SYMBOLS = {
    "less": "<",
    "more": ">",
    "at_most": "≤",
    "at_least": "≥",
    "or_more": "+",
    "or_less": "_",
    "dash": "-",
    "to": "~",
    "until": "→",
    "and": "&",
    "or": "/",
    "half": "h",
    "times": "x",
    "last": "l",
    "last_several": "L",
    "before_last": "2",
    "this": "t",
    "earlier_this": "T",
    "before": "B",
    "before_or_ago": "v",
    "after": "A",
    "since": "s",
    "or_earlier": "e",
    "or_later": "a",
    "longer_ago": "G",
    "before_records": "R",
    "yes": "y",
    "not": "!",
    "never": "N",
    "none": "0",
    "know": "K",
    "dont_know": "D",
    "blank": "Z",
    "first": "F",
    "only": "o",
    "several": "S",
    "buy": "b",
    "vague": "V",
    "about": "≈",
    "currency": "¤",
    "routing": "»",  # an instruction, such as "skip to Q12", that runs to the end
    "filler": " ",
    # The rest occur only in habits.
    "every": "p",
    "each": "i",  # as the "a" of "once a week", which means nothing by itself
    "few": "f",
    "almost": "m",
    "no_longer": "Q",
    "ago": "g",
}

_WORD = re.compile(r"\d+(?:[.,']\d+)*|[^\W\d_]+|[<>]=|=[<>]|->|[^\w\s.'\"!?¿¡*:;()\[\]«»“”…°\\]")
_ACCENT = re.compile("[\u0300-\u036f]")
_RESPELLED = str.maketrans(
    dict.fromkeys("‐‑‒–—―−", "-") | dict.fromkeys("’‘´`", "'") | {"½": " 1/2 ", "〜": "~"}
)
_SHORTEST_ABBREVIATION = 5
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:([.,'])\d{2,3})*([.,'])\d{3}")
_CORRECTABLE = "uUwWcx<>N"
"""The symbols whose words are respelled: units, habits and comparisons, but never a number."""
_LIKENESS = 0.8


class Token(NamedTuple):
    symbol: str
    value: float = 0.0
    unit: float | None = None
    """Days."""


class Cue(NamedTuple):
    """A phrase from a language's table for questions, and the words of a heading that it spans."""

    name: str
    start: int
    end: int


Tokens: TypeAlias = list[Token]


def fold(text: str) -> str:
    """Return a text in lower case, without accents, and with one kind of dash and apostrophe."""
    if not text.isascii():
        text = _ACCENT.sub("", unicodedata.normalize("NFKD", text.translate(_RESPELLED)))
    return text.casefold()


def words(text: str) -> list[str]:
    """Return the folded words, numbers and signs of a text."""
    return _WORD.findall(fold(text))


def shape(tokens: Iterable[Token]) -> str:
    """Return the tokens' symbols as one text, for a pattern to match."""
    return "".join([token.symbol for token in tokens])


def without(tokens: Tokens, symbols: str) -> Tokens:
    return [token for token in tokens if token.symbol not in symbols]


def rewrite(tokens: Tokens, pattern: str, build: Callable[..., Iterable[Token]]) -> Tokens:
    """Replace each run of tokens whose shape fits the pattern with `build(*run)`."""
    result, done = [], 0
    for match in re.finditer(pattern, shape(tokens)):
        result += [*tokens[done : match.start()], *build(*tokens[match.start() : match.end()])]
        done = match.end()
    return result + tokens[done:]


class Language:
    def __init__(self, code: str, topic: str | None = None) -> None:
        """A `topic` names the tables whose phrases are laid over the language's usual ones."""
        self.code = code
        self.topic = topic

    def tokens(self, text: list[str], names: frozenset[str] = frozenset()) -> Tokens:
        """Return the tokens for some `words`, less fillers. `names` were written with capitals."""
        tokens, start = [], 0
        while start < len(text):
            word = text[start]
            for end in range(start + self._reach.get(word, 0), start, -1):
                if token := self.phrases.get(tuple(text[start:end])):
                    break
            else:
                end, token = start + 1, _unlisted(word, names)
            tokens.append(token)
            start = end
        return without(tokens[: len(shape(tokens).partition("»")[0])], " ")

    @cached_property
    def phrases(self) -> dict[tuple[str, ...], Token]:
        usual = languages()[LANGUAGES.index(self.code)].phrases if self.topic else {}
        return usual | dict(self.entries())

    def entries(self) -> Iterator[tuple[tuple[str, ...], Token]]:
        for file in (_tables("signs"), _tables(self.code)):
            tables = file.get(self.topic, {}) if self.topic else file
            for name in tables.keys() & {"answers", *_VALUED, *_UNITS}:
                for key, listed in tables[name].items():
                    token = _token(name, key)
                    for phrase in fold(listed).split(","):
                        yield tuple(_WORD.findall(phrase)), token

    @cached_property
    def _reach(self) -> dict[str, int]:
        """The length of the longest phrase that each word begins."""
        return {phrase[0]: len(phrase) for phrase in sorted(self.phrases, key=len)}

    def cues(self, text: Sequence[str]) -> list[Cue]:
        """Return every cue among some `words`, in their order. Cues may overlap."""
        found = []
        for start, word in enumerate(text):
            for size in range(1, len(word) + 1):
                for name, phrase, is_stem in self._cues.get(word[:size], ()):
                    run = tuple(text[start : start + len(phrase)])
                    if is_stem and len(run) == len(phrase):
                        run = (*run[:-1], run[-1][: len(phrase[-1])])
                    if run == phrase:
                        found.append(Cue(name, start, start + len(phrase)))
        return found

    def begins_cue(self, word: str) -> bool:
        """Return whether a cue begins with exactly this word or stem."""
        return word in self._cues

    def completed(self, word: str) -> str:
        """Return the word for buying that one such as "purch" is short for, or else itself."""
        if len(word) < _SHORTEST_ABBREVIATION or self.cues([word]):
            return word
        deeds = {Cue("purchase", 0, 1), Cue("use", 0, 1)}
        longer = (start for start in self._cues if start.startswith(word))
        return next((start for start in longer if deeds & set(self.cues([start]))), word)

    @cached_property
    def _cues(self) -> dict[str, list[tuple[str, tuple[str, ...], bool]]]:
        """By its first word, each cue's name, its words, and whether the last is a stem."""
        cues = defaultdict(list)
        for name, listed in _tables(self.code)["questions"].items():
            for phrase in map(str.strip, fold(listed).split(",")):
                text = tuple(phrase.removesuffix("*").split())
                cues[text[0]].append((name, text, phrase.endswith("*")))
        return dict(cues)


@cache
def languages(topic: str | None = None) -> tuple[Language, ...]:
    """Return every language. A table is read only when it is first needed."""
    return tuple(Language(code, topic) for code in LANGUAGES)


@cache
def phrases_in(table: str, spell: Callable[[str], str] = fold) -> tuple[tuple[str, str], ...]:
    """Return each key of a table with each of its phrases, in every language."""
    return tuple(
        (key, phrase.strip())
        for name in ("signs", *LANGUAGES)
        for key, listed in _tables(name).get(table, {}).items()
        for phrase in spell(listed).split(",")
    )


@cache
def _tables(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "languages" / f"{name}.toml").read_text("utf-8"))


def _token(table: str, key: str) -> Token:
    if table in _VALUED:
        return Token(_VALUED[table], float(key))
    if table in _UNITS:
        return Token(_UNITS[table], 1.0, UNIT_DAYS.get(key) or float(key))
    return Token(_SYMBOLS[key])


def _unlisted(word: str, names: frozenset[str]) -> Token:
    if word[0].isdecimal():
        return _number(word)
    if word == ",":
        return Token(",")
    if unicodedata.category(word[0]) == "Sc":
        return Token("¤")
    return Token("P" if word in names else "X")


def _number(digits: str) -> Token:
    """Return a number's token. Three digits after a mark are thousands, and no decimals."""
    whole, fraction = digits, "0"
    grouped = _GROUPED.fullmatch(digits)
    if not (grouped and grouped[1] in (None, grouped[2])) and not digits.isdecimal():
        whole, fraction = re.split(r"[.,'](?=\d+$)", digits)
    if len(digits) > 20 or not (whole.isdecimal() or _GROUPED.fullmatch(whole)):
        return Token("X")
    return Token("n", float(f"{''.join(filter(str.isdecimal, whole))}.{fraction}"))


def respelled(label: str, language: Language) -> str:
    """Return a label with its slips of spelling corrected, as in "2-3 yaers"."""
    return re.sub(r"[^\W\d_]{4,20}", lambda word: _nearest(word[0], language), label)


@lru_cache(4096)
def _nearest(word: str, language: Language) -> str:
    plain = fold(word)
    if plain in _known_words():
        return word
    alike = [each for each in _correctable(language) if each[0] == plain[0]]
    return next(iter(get_close_matches(plain, alike, 1, _LIKENESS)), word)


@cache
def _correctable(language: Language) -> list[str]:
    phrases = language.phrases.items()
    return sorted({w for words, token in phrases if token.symbol in _CORRECTABLE for w in words})


@cache
def _known_words() -> frozenset[str]:
    return frozenset(
        w for language in languages("habits") for words in language.phrases for w in words
    )
