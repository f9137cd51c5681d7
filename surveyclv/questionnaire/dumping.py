"""Write a questionnaire as a TOML file that a person can edit."""

import math
import re
import textwrap
from collections.abc import Collection, Mapping
from decimal import Decimal
from typing import Any

from surveyclv.data.answer import Band, Habit, Period
from surveyclv.questionnaire.definition import (
    FORMAT,
    NAMED_PERIODS,
    TIME_ROLES,
    Option,
    Questionnaire,
)
from surveyclv.units import DAYS_IN

LEGEND = """\
Each option has a label, perhaps a code, and one of these:
  time ago     at_least = "3m", under = "6m"    (d, w, m or y; leave one out for an open end)
  calendar     since = 2024-03-01, before = 2024-04-01
  count        at_least = 3, at_most = 5
  money        at_least = 20, under = 50
  one value    exactly = 2
  how often    per_year = 12
  a phrase     means = "never", "first_time", "lapsed", "dont_know", "yes" or "no"
  exclusion    leave_out = "the reason"
An option with none of them is read from its label.
"""


def dump(questionnaire: Questionnaire, unread: Mapping[str, Collection[str]] | None = None) -> str:
    """Return the text of a file that stands alone and loads as the same questionnaire.

    `unread` gives, for each question, the labels to mark as needing a meaning.
    """
    import tomlkit

    top = {
        "format": FORMAT,
        "version": questionnaire.version,
        "title": questionnaire.title or None,
        "suits": questionnaire.suits or None,
        "introduction": questionnaire.introduction or None,
        "recruited": questionnaire.recruited,
        "brands": questionnaire.brands,
    }
    questions = question_tables(questionnaire)
    for name, table in questions.items():
        options, marked = tomlkit.array(), set((unread or {}).get(name, ()))
        for option in table.get("options", ()):
            line = tomlkit.inline_table().add(tomlkit.ws(" "))
            line.update(option)
            mark = "NOT UNDERSTOOD: add its meaning" if option["label"] in marked else None
            options.add_line(line.add(tomlkit.ws(" ")), comment=mark)
        options.add_line(indent="")
        table |= {"options": options} if options else {}
    return (
        f"{textwrap.indent(LEGEND, '# ')}\n{tomlkit.dumps(_given(top) | {'questions': questions})}"
    )


def question_tables(questionnaire: Questionnaire) -> dict[str, dict[str, Any]]:
    """Return each question's keys and values, as a questionnaire file or a mapping holds them."""
    periods = {"count": questionnaire.count_days, "spend": questionnaire.spend_days}
    return {
        name: _given(
            {
                "text": question.text or None,
                "column": question.column,
                "unit": question.unit,
                "period": _period(periods.get(name)),
                "before_today": question.before_today or None,
                "leave_out_others": question.leave_out_others,
                "options": [_given(_option(name, each)) for each in question.options] or None,
            }
        )
        for name, question in questionnaire.questions.items()
    }


def _option(role: str, option: Option) -> dict[str, object]:
    code = option.code or ""
    table: dict[str, object] = {
        "code": int(code) if re.fullmatch("0|[1-9][0-9]{0,8}", code) else option.code,
        "label": option.label,
    }
    match option.meaning:
        case Band() as band:
            table |= _band(role, band)
        case Habit(per_year, limits):
            table["per_year"] = per_year and _number(per_year)
            table |= _band(role, limits) if limits else {}
        case Period(None, None):
            table["means"] = "dont_know"
        case Period(start, before):
            table |= {"since": start, "before": before}
        case phrase:
            table["means"] = phrase
    return table | {"recruited": option.recruited, "leave_out": option.leave_out}


def _band(role: str, band: Band) -> dict[str, object]:
    amount = _span if role in TIME_ROLES else _number
    if band.low == band.high:
        return {"exactly": amount(band.low)}
    high = amount(band.high) if math.isfinite(band.high) else None
    return {"at_least": amount(band.low), "at_most" if role == "count" else "under": high}


def _period(days: float | None) -> str | None:
    return None if days is None else NAMED_PERIODS.get(days) or _span(days)


def _span(days: float) -> str:
    for unit in ("year", "month", "week"):
        number = days / DAYS_IN[unit]
        if number >= (2 if unit == "year" else 1) and number.is_integer():
            return f"{number:.0f}{unit[0]}"
    return f"{Decimal(repr(_number(days))):f}d"


def _number(value: float) -> float:
    return int(value) if float(value).is_integer() else float(value)


def _given(table: Mapping[str, object]) -> dict[str, Any]:
    return {key: value for key, value in table.items() if value is not None}
