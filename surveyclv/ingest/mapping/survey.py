"""The reading of a survey or a customer list."""

# ruff: noqa: RUF009 - `entry` returns a dataclass's `field`

import json
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from typing import Annotated, Any, ClassVar, Self, cast

from surveyclv.data.answer import Meaning, Recruitment
from surveyclv.errors import InputError
from surveyclv.ingest.mapping.base import (
    CLOSED,
    IDS,
    TAX,
    CycleMapping,
    Ids,
    Mapping,
    entry,
    names_in,
)
from surveyclv.ingest.mapping.writing import UNANSWERED
from surveyclv.ingest.options import NO_COLUMN, DateOrder, ReadOptions
from surveyclv.ingest.text import quote
from surveyclv.options import option
from surveyclv.questionnaire import Question, Questionnaire, load
from surveyclv.questionnaire.definition import ANSWER_ROLES, parse_period
from surveyclv.questionnaire.dumping import LEGEND, question_tables
from surveyclv.units import LONGEST_SPAN, YEAR

EVERYONE = "everyone"
"""Among the presumed ages, the key for any brand or wave that has none of its own."""
UNKNOWN_MEANING = cast(Meaning, UNANSWERED)
"""Marks an option whose meaning is an open question."""
SEVERAL_COLUMNS = (*ANSWER_ROLES, "date", "screener", "ticks", "exclusion", "disposition")


@dataclass(frozen=True)
class Crosstab:
    """Which table of results is read. Its questions become columns, under these names."""

    down: str
    across: str | None = None
    table: int = 1
    """Its place among the file's tables, from 1."""
    banner: int = 1
    """The place of the question `across` among those in the banner, from 1."""


class _AsInAQuestionnaire:
    """Tells pydantic that the answers are written as a questionnaire's questions are."""

    def __get_pydantic_core_schema__(self, source: object, handler: object) -> Any:
        from pydantic_core import core_schema

        return core_schema.no_info_plain_validator_function(_parse_answers)


@dataclass(frozen=True, kw_only=True)
class SurveyMapping(CycleMapping):
    ROLES: ClassVar[dict[str, str]] = {
        "customer": "the respondent's ID",
        "date": "the day of the response; of several, the first that is filled",
        "first_purchase": "when they first bought",
        "last_purchase": "when they last bought",
        "repeat": "whether they bought more than once",
        "count": "how many times they bought",
        "how_often": "how often they buy",
        "spend": "what they spend",
        "currency": "the currency of the spend",
        "weight": "the survey weight",
        "respondents": "how many people a row stands for",
        "source": "how they came to the survey",
        "screener": "an answer that can show that they do not buy",
        "ticks": "the brands that they have bought, in one cell or in a box for each",
        "exclusion": "an answer that can leave them out",
        "disposition": "the same, once those who do not buy have been counted",
        "brand": "the brand that a row is about",
        "wave": "the wave that a row belongs to",
    }

    opened: date | None = entry("The first day that anyone could buy.")
    records_start: date | None = entry("The first day of a list's records.")
    closed: tuple[str, ...] = entry(CLOSED, ())
    screened: str | None = entry('Everyone has bought within this, such as "12m".')
    recruited: Recruitment | None = entry(
        "Who could answer: list, mailing, current or purchase. Or records, if nobody was asked."
    )
    is_panel: bool | None = entry("It asks the whole market, so its buyers are a fair sample.")
    brand: str | None = entry("The brand that is yours.")
    ids: Ids = entry(IDS, "codes")
    stamp_order: DateOrder | None = entry("The date order of the responses, where it differs.")
    whole_months: tuple[str, ...] = entry("The roles in which a date stands for its month.", ())
    is_list: bool | None = entry("The dates come from your records, and nobody was asked.")
    first_placeholder: date | None = entry("A first purchase on this day means then or earlier.")
    last_placeholder: date | None = entry("A last purchase on this day means then or earlier.")
    blank_last_is_first: bool | None = entry("On a list, no last purchase means one purchase.")
    scale: float | None = entry("The spend is multiplied by this, such as 0.01 for cents.")
    tax: str | float | None = entry(TAX)
    largest_spend: float | None = entry("A typed spend above this is a slip, and is not known.")
    totals: tuple[str, ...] = entry("Among counted rows, the labels of those that sum others.", ())
    filled_down: tuple[str, ...] = entry("The columns in which a gap repeats the label above.", ())
    crosstab: Crosstab | None = entry(
        "The table of results to read, by its place in the file, with names for the questions "
        "down its side and across its top, and the place of the latter in the banner. Its "
        'figures become the column "(people)".'
    )
    presumed_age: dict[str, float] = entry(
        "Without an opening date, the years for which the business has been open.", {}
    )
    brands: dict[str, dict[str, str | tuple[str, ...]]] = entry(
        "In a grid, each brand's own column for each role.", {}
    )
    answers: Annotated[Questionnaire, _AsInAQuestionnaire()] = entry(
        "What the answers mean, as in a questionnaire file: under their role or, for a screener or "
        'an exclusion, under their column. The period of a count or a spend is such as "12m", '
        f'"all" or "purchase". A source has recruited = "purchase" for the till, "mailing" for a '
        f'newsletter, or "list" for a fair sample.\n{LEGEND}',
        Questionnaire({}),
    )

    def __post_init__(self) -> None:
        if not all(
            0 < each < 1e18 for each in (self.scale, self.largest_spend) if each is not None
        ):
            raise InputError("scale and largest_spend must be positive numbers.")
        if not all(0 < years * YEAR <= LONGEST_SPAN for years in self.presumed_age.values()):
            raise InputError("presumed_age must be a number of years, above 0 and at most 200.")
        for columns in (self.columns, *self.brands.values()):
            for role, names in columns.items():
                if role not in self.ROLES:
                    raise InputError(f"{quote(role)} is not among {', '.join(self.ROLES)}.")
                if role not in SEVERAL_COLUMNS and not isinstance(names, str):
                    raise InputError(f"{role} takes one column, and no list.")

    def as_data(self) -> dict[str, Any]:
        data = Mapping.as_data(replace(self, answers=cast(Questionnaire, None)))
        tables = {name: table for name, table in question_tables(self.answers).items() if table}
        return data | ({"answers": json.loads(json.dumps(tables, default=str))} if tables else {})

    @property
    def used(self) -> list[str]:
        own = (self.for_brand(brand).used for brand in self.brands)
        return [*super().used, *(name for names in own for name in names)]

    @property
    def is_from_records(self) -> bool:
        """Whether nobody was asked, as the dates show or the user says."""
        return bool(self.is_list) or self.recruited == "records"

    def has(self, role: str) -> bool:
        """Return whether a role has a column, for everyone or for some brand."""
        return any(role in columns for columns in (self.columns, *self.brands.values()))

    def question(self, name: str) -> Question:
        """Return what is said of the answers under a role or a column, which may be nothing."""
        return self.answers.questions.get(name) or Question()

    def with_question(self, name: str, question: Question) -> Self:
        questions = {**self.answers.questions, name: question}
        return replace(self, answers=replace(self.answers, questions=questions))

    def for_brand(self, brand: str) -> Self:
        """Return the mapping of one brand in a grid, as if it were the only one."""
        own = {role: names for role, names in self.brands[brand].items() if names != NO_COLUMN}
        for role in own.keys() & self.columns.keys() - {*ANSWER_ROLES} & {*SEVERAL_COLUMNS}:
            own[role] = (*names_in(self.columns[role]), *names_in(own[role]))
        return replace(self, columns=self.columns | own, brands={})

    def overridden_by(self, options: ReadOptions) -> Self:
        mapping = super().overridden_by(options)
        brands = {
            brand: {r: name for r, name in own.items() if options.column_for(r) != NO_COLUMN}
            for brand, own in self.brands.items()
        }
        # Any brand's column stands for its whole grid.
        in_grids = {role for own in brands.values() for role in own if options.column_for(role)}
        columns = {role: name for role, name in mapping.columns.items() if role not in in_grids}
        if options.mapping is None and self.answers.questions:  # The suggestion has obeyed them.
            beside = {role: name for role, name in columns.items() if role not in ANSWER_ROLES}
            columns = beside | {r: name for r, name in self.columns.items() if r in columns}
        ids = "shown" if options.id_column else self.ids
        mapping = replace(mapping, columns=columns, brands=brands, ids=ids)
        if options.mapping is not None and options.questionnaire is not None:
            mapping = mapping._corrected_by(load(options.questionnaire))
        return replace(mapping, answers=replace(mapping.answers, **stated_periods(options)))

    def _corrected_by(self, given: Questionnaire) -> Self:
        """Return the mapping with each meaning that a questionnaire gives in place of its own."""
        mapping = self
        for name in given.questions.keys() & self.answers.questions.keys():
            ours, theirs = self.question(name), given.questions[name]
            meant = tuple(o for o in theirs.options if o.meaning or o.leave_out or o.recruited)
            others = (o for o in ours.options if not Question(options=meant).option_for(o.label))
            mapping = mapping.with_question(name, replace(ours, options=(*meant, *others)))
        return mapping


def stated_periods(options: ReadOptions) -> dict[str, Any]:
    """Return the `Questionnaire` fields for the periods that the user's options give."""
    typed = {"count": options.count_period, "spend": options.spend_period}
    return {
        f"{role}_days": parse_period(role, text, option(f"{role}_period"))
        for role, text in typed.items()
        if text
    }


def _parse_answers(tables: object) -> Questionnaire:
    from surveyclv.questionnaire.schema import questions

    if not (isinstance(tables, dict) and all(isinstance(each, dict) for each in tables.values())):
        raise InputError("each needs a line such as [answers.count]")
    tables = json.loads(json.dumps(tables, default=str), object_hook=_checked_option)
    try:
        return questions(cast(dict[str, Any], tables))
    except InputError as error:
        raise InputError(str(error).removesuffix(".")) from None


def _checked_option(table: dict[str, Any]) -> dict[str, Any]:
    """Return a table with its days as dates, since JSON has only text."""
    if UNANSWERED in (table.get("means"), table.get("leave_out")):
        raise InputError(f'{quote(table.get("label"))} still needs a meaning in place of "?"')
    for key in table.keys() & {"since", "before"}:
        with suppress(ValueError, TypeError):
            table[key] = date.fromisoformat(table[key])
    return table
