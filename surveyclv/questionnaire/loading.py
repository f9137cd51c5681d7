"""Open a questionnaire file, and say where and how it is wrong if it is.

The schema is imported only when a file is checked, since pydantic is slow to import.
"""

import os
import tomllib
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeAlias

from surveyclv.errors import InputError, inside
from surveyclv.questionnaire.definition import (
    FOR_ONE_BUSINESS,
    FORMAT,
    SHIPPED,
    Option,
    Questionnaire,
)

LARGEST_FILE = 2_000_000

Source: TypeAlias = Questionnaire | str | os.PathLike[str]


def load(source: Source) -> Questionnaire:
    """Return the questionnaire in a TOML file, or a shipped one by its name."""
    if isinstance(source, Questionnaire):
        return source
    with inside(os.fspath(source)):
        return loads(_text(source))


def loads(text: str) -> Questionnaire:
    """Return the questionnaire in the text of a TOML file."""
    from surveyclv.questionnaire.schema import questionnaire

    return questionnaire(_document(text))


def shipped_sources() -> list[Option]:
    """Return the ways of coming to one business's survey in the shipped files, without codes."""
    sources = (tomllib.loads(_text(n))["questions"].get("source", {}) for n in FOR_ONE_BUSINESS)
    ways = {way["label"]: way for source in sources for way in source.get("options", ())}
    return [Option(**way | {"code": None}) for way in ways.values()]


def _text(source: str | os.PathLike[str]) -> str:
    name = os.fspath(source).lower()
    if name in SHIPPED:
        return (files("surveyclv.questionnaires") / f"{name}.toml").read_text("utf-8")
    try:
        with Path(source).open("rb") as file:
            content = file.read(LARGEST_FILE + 1)
        if len(content) > LARGEST_FILE:
            raise InputError(f"over {LARGEST_FILE // 10**6} MB, so not a questionnaire file.")
        return content.decode("utf-8-sig")
    except OSError as error:
        raise InputError(
            f"{error.strerror}. Give the path of a questionnaire file, "
            f"or one of these names: {', '.join(SHIPPED)}."
        ) from None
    except UnicodeDecodeError:
        raise InputError("a questionnaire file is TOML text. Save it as UTF-8.") from None


def _document(text: str) -> dict[str, Any]:
    """Return a file's tables, laid over those of the questionnaire that it extends."""
    from surveyclv.questionnaire.schema import HEADER, checked

    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid TOML: {error}.") from None
    # The format comes first: a later one may have keys and names that this release lacks.
    file_format = checked(HEADER, {"format": document.get("format", 0)})["format"]
    if file_format < 1:
        raise InputError(f'a questionnaire file starts with the line "format = {FORMAT}".')
    if file_format > FORMAT:
        raise InputError(f"format {file_format} needs a later release of surveyclv. Upgrade it.")
    if "extends" not in document:
        return document
    name = checked(HEADER, {"extends": document["extends"]})["extends"]
    base = _document(_text(name))
    if file_format == 1:
        _restore_exclusions(name, base)
    return _overlay(base, document)


def _restore_exclusions(name: str, shipped: dict[str, Any]) -> None:
    """Make a shipped questionnaire leave out whoever answered as they bought, as in format 1."""
    when = {"visit": "during a visit", "donation": "while donating"}.get(name, "while buying")
    for option in shipped["questions"].get("source", {}).get("options", ()):
        if option.pop("recruited", None) == "purchase":
            option["leave_out"] = f"recruited {when if option['code'] == 3 else 'from a receipt'}"


def _overlay(base: Any, top: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(top, dict)):
        return top
    return base | {key: _overlay(base.get(key), value) for key, value in top.items()}
