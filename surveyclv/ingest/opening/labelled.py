"""SPSS and Stata files, which hold codes and keep their labels apart."""

import io
import re
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from surveyclv.errors import InputError, install, name_rows
from surveyclv.ingest.opening.frames import read_frame
from surveyclv.ingest.opening.grid import Grid
from surveyclv.ingest.text import DeclaredMissing, tidy
from surveyclv.options import option

# pyreadstat knows only the commonest spellings of each display format.
_FORMATS = {
    "extra_date_formats": re.compile(r"%-?t?d.*|(?:[AEJS]?DATE|MOYR|QYR|WKYR)\d*"),
    "extra_datetime_formats": re.compile(r"%-?t[cC].*|(?:DATETIME|YMDHMS)[\d.]*"),
}


def read_labelled(
    source: str, data: bytes, program: Literal["SPSS", "Stata"], encoding: str | None
) -> Grid:
    """Return the file's table, with the labels put in place of the codes."""
    try:
        import pyreadstat
    except ImportError:
        remedy = install("spss")
        raise InputError(f"{source} was saved by {program}. To read it, {remedy}") from None

    def read(**options: Any) -> tuple[pd.DataFrame, Any]:
        reader: Any = pyreadstat.read_sav if program == "SPSS" else pyreadstat.read_dta
        # "Don't remember" is often declared a missing value, and is an answer all the same.
        return reader(io.BytesIO(data), user_missing=True, **options)

    try:
        used = set(read(encoding=encoding, metadataonly=True)[1].original_variable_types.values())
        dates = {name: [f for f in used if f and x.fullmatch(f)] for name, x in _FORMATS.items()}
        frame, meta = read(encoding=encoding, **dates)
    except (pyreadstat.ReadstatError, UnicodeError):
        # Latin-1 takes any byte, so this fails only if the damage is not in the text.
        raise _bad_text(source, read(encoding="latin1")[0], encoding) from None

    for name, cells in frame.items():
        labels = meta.variable_value_labels.get(name, {})
        is_missing = cells.isin(meta.missing_user_values.get(name, []))
        for span in meta.missing_ranges.get(name, []):
            is_missing |= cells.between(span["lo"], span["hi"])
        if labels or is_missing.any():
            shown = cells.astype(object).mask(is_missing).to_numpy(copy=True)
            for code, label in labels.items():
                rows = (cells == code).to_numpy(bool, na_value=False)
                text = DeclaredMissing(label) if is_missing[rows].any() else label
                shown[rows] = np.array([text], object)
            frame[name] = pd.Series(shown, frame.index, object)
    return replace(
        read_frame(source, frame),
        questions={name: text for name, text in meta.column_names_to_labels.items() if text},
        options={
            name: tuple(map(tidy, labels.values()))
            for name, labels in meta.variable_value_labels.items()
        },
    )


def _bad_text(source: str, in_latin_1: pd.DataFrame, encoding: str | None) -> InputError:
    encoding = encoding or "UTF-8"
    rows = [
        number
        for number, row in enumerate(in_latin_1.to_numpy(object), 1)
        if "\ufffd" in " ".join(map(str, row)).encode("latin1").decode(encoding, "replace")
    ]
    return InputError(
        f"{source} holds text that is not valid {encoding}, in "
        f"{name_rows(rows) if rows else 'a label'}. Correct it, save the data as CSV UTF-8, or "
        f"give its {option('encoding')}, such as cp1252."
    )
