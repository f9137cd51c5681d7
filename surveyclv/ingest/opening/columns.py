"""Columns from a header and the cells below it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle, pairwise

import numpy as np
import pandas as pd

from surveyclv.ingest.opening.grid import Cells, Grid, is_blank
from surveyclv.ingest.opening.header import Header
from surveyclv.ingest.table import Column
from surveyclv.ingest.text import mask, name_key, tidy

# Matched against a heading's letters and digits, in lower case and without accents.
_PERSONAL = re.compile(
    r"(?:whatis|whats|please(?:enter|give|provide|leave)|enter)?"
    r"(?:your|recipient|respondent|submitter|customer|client|contact|billing|shipping|location)?"
    r"(?:(?:first|last|full|sur|given|family|user|vor|nach|voor|achter)?(?:name|naam)"
    r"|nom|prenom|nombre|apellidos?|nome|cognome|sobrenome"
    r"|(?:adressee?|direccionde|enderecode|indirizzo)?"
    r"(?:e?mail|courriel|correo(?:electronico)?|ip|demessagerie)(?:addr|address|adresse|adres)?"
    r"|(?:tele)?phone(?:number)?|address\d?|street"
    r"|lat|lon|lng|gps|geopoint|coordinates|.*latitude|.*longitude)(?:optional)?"
)
_OPEN_OPTION = re.compile(r"(?:open-ended )?response$|other\b|.*\(please specify\)", re.IGNORECASE)


def build_columns(grid: Grid, header: Header, cells: Sequence[Cells]) -> list[Column]:
    layout, metadata = header.layout, header.layout.metadata_keys if header.is_export else set()
    columns = []
    for name, question, values, options in _questions(grid, header, cells):
        heading, code = question or name, name
        if match := re.fullmatch(layout.heading_pattern, name):
            heading, code = match.groupdict().get("text", heading), match["code"]
        keys = {name_key(code), name_key(heading)}
        if layout.blanks and (is_unanswered := values.isin(layout.blanks)).any():
            values = values.mask(is_unanswered)
        columns.append(
            Column(
                mask(heading),
                mask(code),
                values,
                tuple(map(mask, options)),
                is_metadata=name_key(name) in metadata,
                is_personal=any(map(_PERSONAL.fullmatch, keys)),
            )
        )
    return columns


def _questions(
    grid: Grid, header: Header, cells: Sequence[Cells]
) -> Iterator[tuple[str, str, Cells, Sequence[str]]]:
    """Return each column's name, question text, cells and listed options."""
    names = header.names[: len(cells)]
    if header.options is None:
        for i, name in enumerate(names):
            text = header.questions[i] if header.questions else tidy(grid.questions.get(name))
            yield name, text, cells[i], grid.options.get(name, ())
        return
    starts = [i for i, name in enumerate(names) if name]
    for start, end in pairwise([*starts, len(names)]):
        name = names[start]
        parts = [
            Column(option, option, values)
            for option, values in zip(header.options[start:end], cells[start:end], strict=True)
            if option or values is cells[start]
        ]
        choices = [part for part in parts if not _OPEN_OPTION.match(part.heading)]
        if len(parts) == 1:
            yield name, "", cells[start], ()
        elif choices and (rows := _matrix_rows(choices)):
            for row, own in rows.items():
                yield f"{name} - {row}", "", _merged(own, own), [each.heading for each in own]
        elif all(map(_is_one_choice, choices)):
            yield name, "", _merged(parts, choices), [choice.heading for choice in choices]
        else:
            for part in parts:
                yield f"{name} - {part.heading}", "", part.cells, ()


def _matrix_rows(parts: Sequence[Column]) -> dict[str, list[Column]]:
    """Return a matrix's options by row, given a column for each "row - option". Else nothing."""
    for dash in re.finditer(" - ", parts[0].heading):
        first = parts[0].heading[: dash.end()]
        options = [p.heading.removeprefix(first) for p in parts if p.heading.startswith(first)]
        rows = defaultdict(list)
        for part, option in zip(parts, cycle(options)):
            row = part.heading.removesuffix(f" - {option}")
            rows[row].append(replace(part, heading=option))
        is_regular = 1 < len(rows) == len(parts) / len(options) < len(parts)
        if is_regular and all(_is_one_choice(part) for own in rows.values() for part in own):
            return rows
    return {}


def _is_one_choice(part: Column) -> bool:
    """Return whether a column only marks one option as chosen, by its label or by its position."""
    values = {tidy(value) for value in part.distinct.values} - {""}
    return values <= {part.heading} or (len(values) == 1 and values.pop().isdecimal())


def _merged(parts: Sequence[Column], choices: Sequence[Column]) -> Cells:
    """Return each row's answer, given a column for each option. Several are joined."""
    answers = np.full(len(parts[0].cells), "", object)
    for part in parts:
        is_given = ~is_blank(part.cells)
        if part in choices:
            earlier = answers[is_given]
            answers[is_given] = np.where(earlier == "", part.heading, earlier + f"; {part.heading}")
        else:
            is_given &= answers == ""
            answers[is_given] = part.cells.to_numpy(object)[is_given]
    return pd.Series(answers, dtype=object)
