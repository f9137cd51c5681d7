"""A mapping as entries that a person can retype one at a time."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from dataclasses import fields
from typing import Any, NamedTuple

from surveyclv.ingest.mapping.base import Mapping
from surveyclv.ingest.mapping.loading import load_mapping
from surveyclv.ingest.mapping.questions import Key
from surveyclv.ingest.options import DECLARED, PLUS

ANSWERS = "answers"
_ELSEWHERE = (*DECLARED, "ignored", "levels", "statuses", "overlaps", ANSWERS, "crosstab")
_YES_NO = {"yes": True, "no": False}


class Entry(NamedTuple):
    key: Key
    meaning: str
    text: str
    is_yes_or_no: bool


def entries(mapping: Mapping) -> Iterator[Entry]:
    """Yield the entries that have no reading option. Those that are tables give each of theirs."""
    data = mapping.as_data()
    for each in fields(mapping):
        if (meaning := each.metadata.get("meaning")) and each.name not in _ELSEWHERE:
            for key, value in _leaves(
                data.get(each.name, {} if "dict" in str(each.type) else ""), (each.name,)
            ):
                yield Entry(key, meaning, _as_text(value), "bool" in str(each.type))


def edited(mapping: Mapping, edits: dict[Key, str]) -> Mapping:
    """Return the mapping with some entries retyped, or raise `InputError`.

    The key ("answers", question, label) rewords an answer, or says how a source was recruited.
    """
    data, kinds = copy.deepcopy(mapping.as_data()), {f.name: str(f.type) for f in fields(mapping)}
    for (*tables, name), text in edits.items():
        if tables[:1] == [ANSWERS]:
            _reword(data.get(ANSWERS, {}).get(tables[1], {}), tables[1], name, text)
            continue
        place, kind = data, kinds.get([*tables, name][0], "")
        for table in tables:
            place = place.setdefault(table, {})
        is_list = kind.startswith("tuple") or ("tuple" in kind and PLUS in text)
        place[name] = (
            text.split(PLUS) if is_list else _YES_NO.get(text, text) if "bool" in kind else text
        )
        if not text:
            del place[name]
    return load_mapping(data)


def _reword(question: dict[str, Any], role: str, label: str, text: str) -> None:
    """Make the answer an option's code, and the text its label, from which it is then read."""
    for option in question.get("options", ()):
        if label in (option["label"], str(option.get("code"))):
            if role == "source":
                option["recruited"] = text
            else:
                code = option.get("code", label)
                option.clear()
                option |= {"code": code, "label": text}


def _leaves(value: Any, key: Key) -> Iterator[tuple[Key, Any]]:
    if not isinstance(value, dict):
        yield key, value
        return
    for name, each in value.items():
        yield from _leaves(each, (*key, name))


def _as_text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return PLUS.join(map(str, value)) if isinstance(value, list) else str(value)
