"""A questionnaire as respondents meet it, which is all that the exports need to know."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from surveyclv.errors import InputError
from surveyclv.questionnaire.definition import (
    BUSINESS,
    TIME_ROLES,
    Option,
    Question,
    Questionnaire,
    exported_name,
)

Entry: TypeAlias = Literal["choice", "decimal", "integer", "date", "text"]

_NOT_ASKED = ("id", "weight")
_TYPED: dict[str, Entry] = {"count": "integer", "how_often": "decimal", "spend": "decimal"}


@dataclass(frozen=True)
class Field:
    name: str
    text: str
    entry: Entry
    options: tuple[Option, ...]
    brand: str | None = None

    @property
    def endings(self) -> list[Option]:
        """The answers after which there is nothing more to ask, about its brand if it has one."""
        return [option for option in self.options if option.meaning == "never"]


def fields(questionnaire: Questionnaire) -> list[Field]:
    """Return the questions in order. With brands, those for all come before each brand's own."""
    asked = {k: question for k, question in questionnaire.questions.items() if k not in _NOT_ASKED}
    if not asked:
        raise InputError("There is nothing to ask. Add a question such as last_purchase.")
    for name, question in asked.items():
        if not question.text.strip():
            raise InputError(f'Question {name} has no wording. Give it a line: text = "...".')
    brands = questionnaire.brands or ()
    repeated = [name for name, question in asked.items() if brands and BUSINESS in question.text]
    if brands and not repeated:
        raise InputError(f"No question has {BUSINESS} in its text, to stand for each brand.")
    found = [_field(name, question) for name, question in asked.items() if name not in repeated]
    for brand, suffix in zip(brands, _suffixes(brands), strict=True):
        own = questionnaire.for_business(brand).questions
        found += [replace(_field(n, own[n]), name=f"{n}_{suffix}", brand=brand) for n in repeated]
    return found


def resumption(asked: Sequence[Field], field: Field) -> Field | None:
    """Return where the form goes on after one of a field's `endings`: with the next brand."""
    later = asked[asked.index(field) :] if field.brand else ()
    return next((other for other in later if other.brand != field.brand), None)


def _field(name: str, question: Question) -> Field:
    return Field(exported_name(name), question.text, _entry(name, question), question.options)


def _suffixes(brands: Sequence[str]) -> list[str]:
    """Return what stands for each brand in a column's name, in plain letters and digits."""
    letters = (unicodedata.normalize("NFKD", brand.lower()) for brand in brands)
    plain = [re.sub("[^a-z0-9]", "", each) for each in letters]
    is_clear = len(set(plain)) == len(plain) and all(re.search("[a-z]", each) for each in plain)
    return plain if is_clear else [f"brand{number}" for number in range(1, len(brands) + 1)]


def code(field: Field, option: Option, *, numeric: bool = False) -> str:
    """Return the code that the platform will record. One made up could not be read back."""
    given = option.code or ""
    if not (
        given.isascii() and (given.isdecimal() if numeric else given.replace("_", "").isalnum())
    ):
        kind = "a whole number" if numeric else "letters, digits or _"
        raise InputError(
            f'Question {field.name}, option "{option.label}": this format needs a code ({kind}), '
            "as in code = 1."
        )
    return given


def _entry(name: str, question: Question) -> Entry:
    if question.options:
        return "choice"
    if name in TIME_ROLES:
        return "decimal" if question.unit else "date"
    return _TYPED.get(name, "text")
