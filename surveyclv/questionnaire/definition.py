"""A questionnaire: what is asked, and what each answer means.

`surveyclv.questionnaire.load` and `dump` turn it from and into its TOML file.
"""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from surveyclv.data.answer import Meaning, Recruitment
from surveyclv.units import YEAR, parse_span

FORMAT = 2
FOR_ONE_BUSINESS = (
    *("ordinary", "fast", "slow", "minimal", "visit", "donation"),
    *("post-purchase", "current"),
)
SHIPPED = (*FOR_ONE_BUSINESS, "brands")
BUSINESS = "{business}"
TIME_ROLES = ("first_purchase", "last_purchase")
MAIN_ROLES = (*TIME_ROLES, "how_often", "count")
"""The questions of which a survey needs at least one."""
ANSWER_ROLES = (*MAIN_ROLES, "repeat", "spend")
NAMED_PERIODS = {0.0: "purchase", math.inf: "all"}
"""How a file writes the periods that are no span of time."""

_RESERVED_NAMES = ("start", "end", "today", "introduction", "meta", "data", "key", "status")
# Curly apostrophes, and what an XLSForm needs to keep text from being markup.
_ALTERED = str.maketrans("’", "'", "\\\u2060")
_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0+")


@dataclass(frozen=True)
class Option:
    """One answer on offer. A file of responses may hold its label or its code."""

    label: str
    code: str | None = None
    meaning: Meaning | None = None
    """In days for a time. None leaves it to be read from the label."""
    leave_out: str | None = None
    """The reason why whoever gives this answer is left out."""
    recruited: Recruitment | None = None
    """For the question `source`, the kind of sample that whoever gives this answer is in."""


@dataclass(frozen=True)
class Question:
    """One question. With no options, the answer is typed in."""

    text: str = ""
    """The wording, in which "{business}" stands for the business's name."""
    options: tuple[Option, ...] = ()
    column: str | None = None
    """The question's heading in the responses, where that is neither its name nor its wording."""
    unit: str | None = None
    """What a bare number counts in an answer about time: a key of `units.DAYS_IN`."""
    leave_out_others: str | None = None
    """The reason why whoever gives an answer that is not listed is left out."""
    before_today: bool = False
    """Whether someone who answers as they buy is to leave that purchase out."""

    @property
    def leaves_out(self) -> bool:
        return bool(self.leave_out_others) or any(option.leave_out for option in self.options)

    @property
    def has_codes(self) -> bool:
        return any(option.code for option in self.options)

    @property
    def has_numbers(self) -> bool:
        """Whether a bare number in the responses may stand for an option."""
        return any(key.isdecimal() for key in self._by_key)

    def option_for(self, answer: str) -> Option | None:
        """Return the option with this label or code, whatever its letter case and spacing."""
        key = plain(answer)
        with_name = (option for option in self._with_name if _fits(option.label, key))
        return self._by_key.get(key) or next(with_name, None)

    @cached_property
    def _by_key(self) -> dict[str, Option]:
        return {plain(key): o for o in self.options for key in (o.label, o.code) if key}

    @cached_property
    def _with_name(self) -> list[Option]:
        return [option for option in self.options if BUSINESS in option.label]

    def is_worded(self, heading: str) -> bool:
        """Return whether a heading is this question's wording, for a business of any name."""
        return bool(self.text) and _fits(self.text, plain(heading))


@dataclass(frozen=True)
class Questionnaire:
    """Questions by name, in the order in which they are asked.

    The names `first_purchase`, `last_purchase`, `repeat`, `count`, `how_often`, `spend`, `source`,
    `id` and `weight` give a question that role. One with any other name can only rule people out.
    """

    questions: Mapping[str, Question]
    title: str = ""
    introduction: str = ""
    """What respondents read before the first question."""
    suits: str = ""
    """The businesses that it is meant for."""
    version: int = 1
    count_days: float = YEAR
    """How far back the `count` question reaches. Infinite for all purchases."""
    spend_days: float | None = None
    """The period of `spend`: 0 for one purchase, infinite for all. None leaves it to the words."""
    recruited: Recruitment | None = None
    """Who is invited. None leaves it to be told from the questions."""
    brands: tuple[str, ...] | None = None
    """The brands for which each question with "{business}" is repeated. Empty until named."""

    @property
    def sample(self) -> Recruitment:
        """Who is invited, or failing that, whom a survey with these questions suits."""
        return reach_of(self.recruited, "last_purchase" in self.questions)

    def for_business(self, name: str) -> Questionnaire:
        """Return the same questionnaire with the business's name filled in."""

        def fill(text: str) -> str:
            return text.replace(BUSINESS, name)

        questions = {
            key: replace(
                question,
                text=fill(question.text),
                options=tuple(replace(o, label=fill(o.label)) for o in question.options),
            )
            for key, question in self.questions.items()
        }
        return replace(
            self,
            questions=questions,
            title=fill(self.title),
            introduction=fill(self.introduction),
            brands=None,
        )

    def for_brands(self, names: Sequence[str]) -> Questionnaire:
        """Return the same questionnaire, to be asked about each of several brands."""
        title, introduction = (
            t.replace(BUSINESS, "these brands") for t in (self.title, self.introduction)
        )
        return replace(self, brands=tuple(names), title=title, introduction=introduction)


def reach_of(recruited: Recruitment | None, asks_last: bool) -> Recruitment:
    """Return who can be in a sample: the whole "list", "current" customers or a "purchase"."""
    if recruited is None or recruited == "mailing":
        return "list" if asks_last else "current"
    return "list" if recruited == "records" else recruited


def parse_period(role: str, text: str, place: str) -> float:
    """Return the days that a count or a spend covers. `place` names the text in errors."""
    named = {name: days for days, name in NAMED_PERIODS.items() if days or role == "spend"}
    return named[text] if text in named else parse_span(text, place)


def exported_name(name: str) -> str:
    """Return a question's name in a form, where the form has its own use for the plain one."""
    return f"q_{name}" if name in _RESERVED_NAMES else name


def plain(text: str) -> str:
    """Return a text less what platforms and spreadsheets alter: case, spacing, quotes, "3.0"."""
    words = " ".join(text.translate(_ALTERED).casefold().split())
    return whole[1] if (whole := _WHOLE_NUMBER.fullmatch(words)) else words


def _fits(template: str, text: str) -> bool:
    before, has_name, rest = plain(template).partition(BUSINESS)
    if not has_name:
        return text == before
    return text.startswith(before) and text[len(before) :].endswith(rest.rpartition(BUSINESS)[2])
