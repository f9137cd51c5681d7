"""Open a mapping file, and say where and how it is wrong if it is."""

import os
import tomllib
from collections.abc import Iterator
from dataclasses import fields
from functools import cache
from pathlib import Path
from typing import Any

from surveyclv.errors import InputError, inside, name_some
from surveyclv.files import PathLike
from surveyclv.ingest.mapping.base import Mapping
from surveyclv.ingest.mapping.books import BooksMapping
from surveyclv.ingest.mapping.log import LogMapping
from surveyclv.ingest.mapping.periodic import CohortsMapping, PeriodsMapping, SubscriptionsMapping
from surveyclv.ingest.mapping.summary import CustomersMapping, RfmMapping, SummaryMapping
from surveyclv.ingest.mapping.survey import SurveyMapping
from surveyclv.ingest.mapping.writing import FORMAT, UNANSWERED
from surveyclv.ingest.options import NO_COLUMN

LARGEST_FILE = 2_000_000
MAPPINGS: dict[str, type[Mapping]] = {
    "survey": SurveyMapping,
    "log": LogMapping,
    "summary": SummaryMapping,
    "rfm": RfmMapping,
    "customers": CustomersMapping,
    "periods": PeriodsMapping,
    "subscriptions": SubscriptionsMapping,
    "cohorts": CohortsMapping,
    "books": BooksMapping,
}


def load_mapping(source: Mapping | dict[str, Any] | PathLike) -> Mapping:
    """Return a mapping as it is, from its `as_data`, or from its file."""
    if isinstance(source, Mapping):
        return source
    if isinstance(source, dict):
        return _checked(source)
    with inside(os.fspath(source)):
        document = _document(Path(source))
        file_format = document.pop("format", FORMAT)
        if file_format != FORMAT:
            raise InputError(f"format {file_format} needs a later release of surveyclv.")
        return _checked(document)


def _document(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise InputError(f"over {LARGEST_FILE // 10**6} MB, so not a mapping file.")
        return tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise InputError(f"{error.strerror}.") from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"not valid TOML in UTF-8: {error}.") from None


def _checked(data: dict[str, Any]) -> Mapping:
    from pydantic import ValidationError

    if unanswered := list(_unanswered(data)):
        raise InputError(f'these still need an answer in place of "?": {name_some(unanswered, 9)}.')
    if (kind := MAPPINGS.get(str(data.get("kind")))) is None:
        raise InputError(f"kind must be one of {', '.join(MAPPINGS)}.")
    entries = [each.name for each in fields(kind) if "meaning" in each.metadata]
    if unknown := [name for name in data if name not in entries]:
        raise InputError(f"{unknown[0]} is not among the entries: {', '.join(entries)}.")
    # A question's answer is typed as one word, even where its entry is a list.
    lists = [each.name for each in fields(kind) if each.default == ()]
    data = data | {name: [data[name]] for name in lists if isinstance(data.get(name), str)}
    if isinstance(columns := data.get("columns"), dict):
        kind.check_roles(list(columns), "[columns]")
        data = data | {"columns": {r: name for r, name in columns.items() if name != NO_COLUMN}}
    try:
        mapping: Mapping = _adapter(data["kind"]).validate_python(data)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(str(part) for part in first["loc"] if "[" not in str(part))
        raise InputError(f"{place.removesuffix('.str')}: {first['msg']}.") from None
    return mapping


def _unanswered(data: dict[str, Any]) -> Iterator[str]:
    for key, value in data.items():
        if isinstance(value, dict):
            yield from (f"{key}.{inner}" for inner in _unanswered(value))
        elif value == UNANSWERED:
            yield key


@cache
def _adapter(kind: str) -> Any:
    from pydantic import TypeAdapter  # It is slow to import.

    return TypeAdapter(MAPPINGS[kind])
