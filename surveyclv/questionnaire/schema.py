"""The tables of a questionnaire file: the keys that each may hold, and what they mean."""

import math
import re
from dataclasses import replace
from datetime import date
from difflib import get_close_matches
from typing import Annotated, Any, Literal, TypeAlias, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, create_model

from surveyclv.data.answer import Band, Habit, Meaning, Period, Recruitment
from surveyclv.errors import InputError, inside
from surveyclv.questionnaire.definition import (
    SHIPPED,
    TIME_ROLES,
    Option,
    Question,
    Questionnaire,
    parse_period,
    plain,
)
from surveyclv.units import DAYS_IN, parse_span

Table: TypeAlias = dict[str, Any]


def _key(kind: Any, wanted: str, default: Any = None, **limits: Any) -> Any:
    """Return a field, whose `wanted` ends the sentence "KEY must be ..."."""
    return Annotated[kind, Field(description=wanted, **limits)], default


def _choice(noun: str, *words: str) -> Any:
    return _key(Literal[words], noun)


def _means(*phrases: str) -> Any:
    return _choice("a meaning", *phrases, "never", "dont_know")


def _table(base: type[BaseModel] | None = None, **keys: Any) -> type[BaseModel]:
    config = None if base else ConfigDict(strict=True, extra="forbid")
    return create_model("Table", __base__=base, __config__=config, **keys)


def _days_ago(span: Any, key: Any) -> float:
    return 0.0 if re.fullmatch(r"0\s*[a-z]*", str(span)) else parse_span(span, key.field_name)


_TEXT = _key(str, "text in quotes")
_REASON = _key(str, 'the reason in quotes, such as "failed the check"', pattern=r"\S")
_FLAG = _key(bool, "true or false")
_WHOLE = _key(int, "a whole number")
_COUNT = _key(int, "a whole number, 0 or more, without quotes", ge=0, lt=10**15)
_NUMBER = _key(float, "a number, 0 or more, without quotes", ge=0, lt=1e15)
_AGO = _key(Annotated[float, BeforeValidator(_days_ago)], "a span of time")
_DAY = _key(date, "a date without quotes, such as 2024-03-01")
_UNIT = _choice("a unit", *DAYS_IN)
_SAMPLE = _choice("a kind of sample", *get_args(Recruitment))

HEADER = _table(format=_WHOLE, extends=_choice("a shipped questionnaire to extend", *SHIPPED))
_FILE = _table(
    HEADER,
    version=_WHOLE,
    **dict.fromkeys(("title", "suits", "introduction"), _TEXT),
    recruited=_SAMPLE,
    brands=_key(list[str], 'names in quotes, as in brands = ["Acme", "Zenith"]'),
    questions=_key(dict[str, Table], "tables, each under a line such as [questions.count]"),
)
_QUESTION = _table(
    text=_TEXT, column=_TEXT, options=_key(list, "a list in [ ]"), leave_out_others=_REASON
)
_QUESTIONS = {
    "first_purchase": _table(_QUESTION, unit=_UNIT),
    "last_purchase": _table(_QUESTION, unit=_UNIT, before_today=_FLAG),
    "count": _table(_QUESTION, period=_TEXT, before_today=_FLAG),
    "how_often": _table(_QUESTION, unit=_UNIT),
    "spend": _table(_QUESTION, period=_TEXT),
}
_OPTION = _table(
    label=_key(str, 'text in quotes, as in { label = "Never" }', default=..., pattern=r"\S"),
    code=_key(int | str, "a whole number, or text in quotes"),
    leave_out=_REASON,
)
_TIME = {"exactly": _AGO, "at_least": _AGO, "under": _AGO, "since": _DAY, "before": _DAY}
_RANGE = {"at_least": _NUMBER, "under": _NUMBER}
_OPTIONS = {
    **dict.fromkeys(TIME_ROLES, _table(_OPTION, means=_means("first_time"), **_TIME)),
    "repeat": _table(_OPTION, means=_means("yes", "no")),
    "count": _table(
        _OPTION, means=_means("first_time"), exactly=_COUNT, at_least=_COUNT, at_most=_COUNT
    ),
    "how_often": _table(_OPTION, means=_means("first_time", "lapsed"), per_year=_NUMBER, **_RANGE),
    "spend": _table(_OPTION, means=_means(), exactly=_NUMBER, **_RANGE),
    "source": _table(_OPTION, recruited=_SAMPLE),
}
_RULING = _table(_OPTION, means=_choice("a meaning", "never"))
# Format 1 allowed any name that is not like one of these.
_GUARDED_NAMES = (*TIME_ROLES, "repeat", "count", "spend")


def checked(model: type[BaseModel], table: Table) -> Table:
    """Return a table's values, or raise an `InputError` for a mistake in them."""
    try:
        return model.model_validate(table).model_dump(exclude_unset=True)
    except ValidationError as errors:
        error = errors.errors()[-1]  # Unknown keys come last, and may explain a missing one.
    key, known = str(error["loc"][0]), model.model_fields
    if key not in known:
        raise InputError(f'"{key}" is not a key here. Use one of: {", ".join(known)}.')
    wanted = known[key].description
    if choices := error["type"] == "literal_error" and ", ".join(get_args(known[key].annotation)):
        raise InputError(f'"{error["input"]}" is not {wanted} here. Use one of: {choices}.')
    if error["type"] == "missing":
        raise InputError(f"needs a {key}: {wanted}.")
    raise error.get("ctx", {}).get("error") or InputError(f"{key} must be {wanted}.")


def questionnaire(document: Table) -> Questionnaire:
    """Return the questionnaire that a file's tables describe."""
    keys = {k: v for k, v in checked(_FILE, document).items() if k not in HEADER.model_fields}
    if not keys.get("questions"):
        raise InputError("no questions. Start each with a line such as [questions.last_purchase].")
    for name in keys["questions"]:
        with inside(f"question {name}"):
            _check_name(name)
    asked, brands = questions(keys.pop("questions")), keys.pop("brands", None)
    return replace(asked, **keys, brands=None if brands is None else tuple(brands))


def questions(tables: dict[str, Table]) -> Questionnaire:
    """Return a questionnaire of the questions that a file's or a mapping's tables describe."""
    found, periods = {}, dict[str, Any]()
    for name, table in tables.items():
        with inside(f"question {name}"):
            own = checked(_QUESTIONS.get(name, _QUESTION), table)
            if "period" in own:
                periods[f"{name}_days"] = parse_period(name, own.pop("period"), "period")
            found[name] = Question(options=_options(name, own.pop("options", [])), **own)
    return Questionnaire(found, **periods)


def _check_name(name: str) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
        raise InputError("a name has small letters, digits and _ only, and starts with a letter.")
    if name not in _OPTIONS and (meant := get_close_matches(name, _GUARDED_NAMES, cutoff=0.85)):
        raise InputError(f"did you mean {meant[0]}? If not, choose a name less like it.")


def _options(role: str, entries: list[Any]) -> tuple[Option, ...]:
    options: list[Option] = []
    owners: dict[str, int] = {}
    for number, entry in enumerate(entries, start=1):
        with inside(f"option {number}"):
            table = entry if isinstance(entry, dict) else {"label": entry}
            keys = checked(_OPTIONS.get(role, _RULING), table)
            label, code = keys.pop("label"), str(keys.pop("code", "")) or None
            sample = {key: keys.pop(key, None) for key in ("leave_out", "recruited")}
            options.append(Option(label, code, _meaning(role, keys) if keys else None, **sample))
        # A cell may hold a label or a code, so neither may stand for two options.
        for name in filter(None, (label, code)):
            if (owner := owners.setdefault(plain(name), number)) != number:
                raise InputError(
                    f'"{name}" is a label or code of both option {owner} and option {number}. '
                    "Change or remove one of them."
                )
    return tuple(options)


def _meaning(role: str, given: Table) -> Meaning:
    keys = given.keys()
    if keys == {"means"}:
        return given["means"]
    if keys == {"exactly"}:
        return Band(float(given["exactly"]), float(given["exactly"]))
    if keys <= {"since", "before"}:
        if len(keys) == 2 and given["since"] >= given["before"]:
            raise InputError("since must be earlier than before.")
        return Period(given.get("since"), given.get("before"))
    if not keys <= {"per_year", "at_least", "at_most", "under"}:
        raise InputError(f"{' and '.join(keys)} do not go together. Give it one meaning.")
    upper = "at_most" if role == "count" else "under"
    band = Band(float(given.get("at_least", 0)), float(given.get(upper, math.inf)))
    if band.low > band.high or (band.low == band.high and upper == "under"):
        raise InputError(f"nothing lies between its at_least and its {upper}.")
    if (pace := given.get("per_year")) is not None and not (pace and band.low <= pace <= band.high):
        raise InputError("per_year must be above 0, and within any at_least and under.")
    return Habit(pace, None if keys == {"per_year"} else band) if role == "how_often" else band
