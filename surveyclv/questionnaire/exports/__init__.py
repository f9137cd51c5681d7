"""A questionnaire in the formats that survey tools import."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from surveyclv.errors import InputError
from surveyclv.files import PathLike, refuse_existing, replacing
from surveyclv.options import option
from surveyclv.questionnaire.definition import BUSINESS, Questionnaire
from surveyclv.questionnaire.dumping import dump
from surveyclv.questionnaire.exports.google_forms import google_forms
from surveyclv.questionnaire.exports.printable import printable
from surveyclv.questionnaire.exports.qualtrics import qualtrics
from surveyclv.questionnaire.exports.xlsform import xlsform
from surveyclv.questionnaire.loading import Source, load

LONGEST_NAME = 200
MOST_BRANDS = 30


@dataclass(frozen=True)
class Format:
    render: Callable[[Questionnaire], bytes]
    suffixes: tuple[str, ...]
    next_step: str
    is_editable: bool = False
    """Whether people go on to edit it, so that the business's name can wait."""


FORMATS = {
    "text": Format(
        printable, (".txt",), "Print it, or paste it into any survey tool.", is_editable=True
    ),
    "xlsform": Format(xlsform, (".xlsx",), "Upload it to KoboToolbox or ODK Central."),
    "qualtrics": Format(
        qualtrics,
        (".txt",),
        "Import it into a new, empty Qualtrics survey. "
        'Then add a skip from each answer "Never" to the end, or to the next brand.',
    ),
    "google-forms": Format(
        google_forms,
        (".gs", ".js"),
        "Paste it into a new Google Apps Script project, and run createForm.",
    ),
    "toml": Format(
        lambda questionnaire: dump(questionnaire).encode(),
        (".toml",),
        "Edit it, then give its path in place of a questionnaire's name.",
        is_editable=True,
    ),
}


def export(
    questionnaire: Source,
    format: str = "text",
    business: str | None = None,
    brands: Sequence[str] | None = None,
) -> bytes:
    """Return the content of a file in one of `FORMATS`, for one business or for several brands."""
    name = choose_format(format)
    questionnaire = load(questionnaire)
    if business is not None and brands:
        raise InputError(
            f"Give either {option('business')}, or {option('brands')} once for each of several "
            "brands."
        )
    if business is not None:
        questionnaire = questionnaire.for_business(_checked(business, "business"))
    elif brands := brands or questionnaire.brands:
        questionnaire = questionnaire.for_brands(_checked_brands(brands))
    elif not FORMATS[name].is_editable and BUSINESS in dump(questionnaire):
        if questionnaire.brands is not None:
            raise _unnamed_brands()
        example = option("business", '"Acme"')
        raise InputError(f"Give the name that customers know you by, as in {example}.")
    return FORMATS[name].render(questionnaire)


def save(
    questionnaire: Source,
    path: PathLike,
    format: str | None = None,
    business: str | None = None,
    brands: Sequence[str] | None = None,
) -> None:
    """Export to a file. Without `format`, the file's extension decides."""
    format = choose_format(format, path)
    content = export(questionnaire, format, business, brands)
    inputs = [] if isinstance(questionnaire, Questionnaire) else [questionnaire]
    with replacing(path, inputs) as temporary:
        if FORMATS[format].is_editable:
            refuse_existing(path)
        temporary.write_bytes(content)


def choose_format(format: str | None, path: PathLike | None = None) -> str:
    """Return the key in `FORMATS` that a user's format and file name agree on."""
    suffix = ".txt" if path is None else Path(path).suffix.lower()
    fitting = [name for name, entry in FORMATS.items() if suffix in entry.suffixes]
    if format is None:
        if not fitting:
            suffixes = dict.fromkeys(entry.suffixes[0] for entry in FORMATS.values())
            raise InputError(f"{path} must end in {_either(suffixes)}, which picks the format.")
        return fitting[0]
    name = "-".join(format.lower().replace("_", " ").split())
    if name not in FORMATS:
        raise InputError(f'{option("format")} must be {_either(FORMATS)}, not "{format}".')
    if path is not None and name not in fitting:
        raise InputError(f"A file in the format {name} must end in {FORMATS[name].suffixes[0]}.")
    return name


def _either(choices: Iterable[str]) -> str:
    *others, last = choices
    return f"{', '.join(others)} or {last}"


def _checked_brands(brands: Sequence[str]) -> list[str]:
    names = [_checked(name, "brands") for name in ([brands] if isinstance(brands, str) else brands)]
    if not 2 <= len(set(map(str.casefold, names))) == len(names) <= MOST_BRANDS:
        raise _unnamed_brands()
    return names


def _unnamed_brands() -> InputError:
    example = option("brands", '"Acme"', '"Zenith"')
    return InputError(f"Name from 2 to {MOST_BRANDS} different brands, as in {example}.")


def _checked(business: str, keyword: str) -> str:
    name = " ".join(business.split())
    has_controls = any(unicodedata.category(character) in ("Cc", "Cs") for character in name)
    if has_controls or not 0 < len(name) <= LONGEST_NAME:
        raise InputError(
            f"{option(keyword)} must be a name of 1 to {LONGEST_NAME} printable characters."
        )
    return name
