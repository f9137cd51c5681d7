"""The brands that a survey's headings name.

They are whatever differs between headings that otherwise ask one question on buying alike:

    When did you last buy from each of these? - Aurora    Qualtrics, SurveyMonkey
    When did you last buy from each of these? [Aurora]    Google Forms, LimeSurvey
    Aurora - When did you last buy from this brand?       a Qualtrics loop
    When did you last buy from Aurora?                    a question for each
    last_purchase_aurora
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from surveyclv.ingest.apply.survey.asked import TELLING_ROLES
from surveyclv.ingest.apply.survey.samples import NUMBERING
from surveyclv.ingest.suggest.roles.catalogue import QUESTIONS
from surveyclv.ingest.suggest.roles.finding import MOST_CANDIDATES, MOST_HEADINGS, candidates
from surveyclv.ingest.suggest.roles.role import Strength
from surveyclv.ingest.suggest.survey.subjects import ASKING
from surveyclv.ingest.suggest.terms import mentions
from surveyclv.ingest.suggest.wording import wording_of
from surveyclv.ingest.table import Column, Table

_MOST_WORDS_IN_A_NAME = 8
_LONGEST_HEADING = 500
_ANY_NAME = "Acme"
_TOKEN = re.compile(r"[^\W_]+|.")
_ROW_BEGINS = re.compile(r".*(?: [-–|] |\[|: |\?\W*)")
_ROW_ENDS = re.compile(r" [-–|] |\]|: |\?")
_LAST_CAPITALS = re.compile(r"(?<= )(?:[A-Z]\w* )+$")
_FIRST_CAPITALS = re.compile(r"^(?: [A-Z]\w*)+")


class Template(NamedTuple):
    """What comes before and after the brand in a heading."""

    before: str
    after: str

    @classmethod
    def shared_by(cls, one: str, other: str) -> Template:
        ones, others = _TOKEN.findall(one), _TOKEN.findall(other)
        start = _alike(ones, others)
        end = _alike(ones[start:][::-1], others[start:][::-1])
        before, after = "".join(ones[:start]), "".join(ones[len(ones) - end :])
        # Words that two names share, as "Brand A" and "Brand B" do, are still part of each.
        is_titled = one.istitle()
        if (row := _ROW_BEGINS.match(before)) and "?" not in after:
            before = row[0]
        elif not is_titled:
            before = _LAST_CAPITALS.sub("", before)
        if not before and (row := _ROW_ENDS.search(after)):
            after = after[row.start() :]
        elif not is_titled:
            after = _FIRST_CAPITALS.sub("", after)
        return cls(before, after if "(" in before else after.removeprefix(")"))

    def name_in(self, heading: str) -> str | None:
        if not (heading.startswith(self.before) and heading.endswith(self.after)):
            return None
        name = heading[len(self.before) : len(heading) - len(self.after)].strip(" _")
        is_name = re.search(r"[^\W\d_]", name) and "?" not in name and name[0].isalnum()
        return name if is_name and len(name.split()) <= _MOST_WORDS_IN_A_NAME else None

    def __str__(self) -> str:
        return f"{self.before}{_ANY_NAME}{self.after}"


@dataclass(frozen=True, eq=False)
class Family:
    """A question on buying, as it is asked of each brand."""

    template: Template
    columns: dict[str, Column]


def brands_in_headings(table: Table, are_expected: bool) -> list[str]:
    """Return the brands, or none. Unless they `are_expected`, channels and the like are none."""
    families = {role: _family(table, role) for role in QUESTIONS}
    found = [family for family in families.values() if family]
    main = next(filter(None, map(families.get, TELLING_ROLES)), None)
    if main is None:
        return []
    names = list(main.columns)
    if are_expected:
        return names

    grouped = {column for family in found for column in family.columns.values()}
    others = [wording_of(c.heading) for c in _plain_questions(table, families) if c not in grouped]
    wording = str(main.template)
    says_so = mentions_brands(wording) or all(map(mentions_brands, names))
    is_repeated = len({f.template for f in found if len(f.columns.keys() & set(names)) > 1}) > 1
    # Beside a question about one business, a grid is only detail. One on a category is not that.
    if any(each.has("us", "plain", "name") for each in others) or _asks_about_us(wording, names):
        return []
    if (others and not (says_so or is_repeated)) or _most(names, "channel|rate bare"):
        return []
    are_names = is_repeated or 2 * sum(map(str.islower, names)) < len(names)
    # Among a list's short headings, "Last order date" and "Last order month" are no brands.
    is_worded = "?" in wording or not _most(names, "bare")
    return names if says_so or (are_names and is_worded) else []


def question_in(heading: str) -> str:
    """Return a heading without the "7." before it, or a loop's name that the question repeats."""
    heading = NUMBERING.sub("", heading[:_LONGEST_HEADING])
    name, _, question = heading.partition(" - ")
    return question if name in question and "?" not in name else heading


def mentions_brands(text: str) -> bool:
    return mentions(text, "brand") or mentions(text, "sellers")


def _asks_about_us(wording: str, names: Sequence[str]) -> bool:
    return any(
        wording_of(text).has("us")
        for text in (wording, *(f"from {n}" for n in names if n.islower()))
    )


def _family(table: Table, role: str) -> Family | None:
    """Return the largest set of columns that put one question alike, if that is several."""
    headings = {column: question_in(column.heading) for column in table.questions[:MOST_HEADINGS]}
    hinted = candidates(table, QUESTIONS[role], Strength.HINTED)
    seeds = candidates(table, QUESTIONS[role], Strength.WORDED)
    seeds += [column for column in hinted if wording_of(column.heading).has(*ASKING)]
    templates = dict.fromkeys(
        Template.shared_by(headings[seed], other)
        for seed in [seed for seed in seeds if seed in headings][:MOST_CANDIDATES]
        for other in set(headings.values()) - {headings[seed]}
        if _begin_or_end_alike(headings[seed], other)
    )
    families = []
    for template in filter(lambda each: _puts(each, role), templates):
        named = [(template.name_in(heading), column) for column, heading in headings.items()]
        columns = {name: column for name, column in named if name}
        readings = (QUESTIONS[role].read(table, c) for c in [*columns.values()][:MOST_CANDIDATES])
        if len(columns) > 1 and sum(reading.is_akin for reading in readings) > 1:
            families.append(Family(template, columns))

    def merit(family: Family) -> tuple[object, ...]:
        wording = str(family.template)
        lengths = [len(name.split()) for name in family.columns]
        # A template that is too short takes in other questions' words as part of the names.
        is_tight = not any(_has_longer(family, other) for other in families)
        return QUESTIONS[role].strength(wording), is_tight, len(lengths), -sum(lengths), wording

    return max(families, key=merit, default=None)


def _has_longer(family: Family, other: Family) -> bool:
    """Return whether another family has several of the same columns, under a fuller wording."""
    ours, theirs = (wording_of(str(each.template)).cues for each in (family, other))
    shared = set(family.columns.values()) & set(other.columns.values())
    return len(shared) > 1 and bool(theirs - ours - {"bare", "plain", "name", "indirect"})


def _alike(ones: Sequence[str], others: Sequence[str]) -> int:
    """Return how many tokens two headings begin with alike."""
    return sum(takewhile(bool, map(str.__eq__, ones, others)))


def _begin_or_end_alike(one: str, other: str) -> bool:
    return one[:8] == other[:8] or one[-8:] == other[-8:]


def _puts(template: Template, role: str) -> bool:
    """Return whether a template asks the question whatever the name. Its verb may be unknown."""
    wording, strength = str(template), QUESTIONS[role].strength(str(template))
    is_hinted = strength is Strength.HINTED and wording_of(wording).has(*ASKING)
    return strength is Strength.WORDED or (is_hinted and mentions_brands(wording))


def _plain_questions(table: Table, families: dict[str, Family | None]) -> Iterator[Column]:
    """Yield the columns that tell as much as the best of the brands' questions, or more."""
    for role in TELLING_ROLES:
        columns = candidates(table, QUESTIONS[role], Strength.NAMED, Strength.WORDED)
        yield from (
            c for c in columns[:MOST_CANDIDATES] if QUESTIONS[role].read(table, c).is_usable
        )
        if families[role]:
            return


def _most(names: Sequence[str], pattern: str) -> bool:
    return 2 * sum(wording_of(name).fits(pattern) for name in names) > len(names)
