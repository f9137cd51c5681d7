"""An XLSForm workbook, for KoboToolbox, ODK and other tools built on pyxform."""

import io
import re

from surveyclv.questionnaire.definition import Questionnaire
from surveyclv.questionnaire.exports.form import code, fields

_WORD_JOINER = "\u2060"
_WIDEST_COLUMN = 70


def xlsform(questionnaire: Questionnaire) -> bytes:
    survey = [
        ["type", "name", "label", "required", "relevant", "constraint"],
        ["start", "start"],
        ["end", "end"],
    ]
    if questionnaire.introduction:
        survey.append(["note", "introduction", _literal(questionnaire.introduction)])
    choices = [["list_name", "name", "label"]]
    conditions: list[tuple[str | None, str]] = []
    for field in fields(questionnaire):
        survey.append(
            [
                f"select_one {field.name}" if field.options else field.entry,
                field.name,
                _literal(field.text),
                "yes" if field.options else "",
                " and ".join(text for brand, text in conditions if brand in (None, field.brand)),
                ". >= 0" if field.entry in ("decimal", "integer") else "",
            ]
        )
        choices += [[field.name, code(field, o), _literal(o.label)] for o in field.options]
        conditions += [
            (field.brand, f"${{{field.name}}} != '{code(field, o)}'") for o in field.endings
        ]
    title = questionnaire.title or "Customer survey"
    form_id = "_".join(["clv", *re.findall("[a-z0-9]+", title.lower())])[:64]
    settings = [
        ["form_title", "form_id", "version"],
        [_break_up(title), form_id, str(questionnaire.version)],
    ]
    return _workbook({"survey": survey, "choices": choices, "settings": settings})


def _literal(text: str) -> str:
    """Return a text as Markdown, in which a backslash turns off only four marks."""
    return _break_up(re.sub(r"[\\*_#]", r"\\\g<0>", text))


def _break_up(text: str) -> str:
    """Return a text with an invisible character in any reference, link or HTML, to defuse it."""
    marks = r"\$(?=\{)|instance(?=\()|\](?=\()|<(?=\S)|&(?=[\\#\w]+;)"
    return re.sub(marks, rf"\g<0>{_WORD_JOINER}", text)


def _workbook(sheets: dict[str, list[list[str]]]) -> bytes:
    from openpyxl import Workbook  # Slow to import, and every reader imports this package.
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    book = Workbook()
    book.remove(book.worksheets[0])
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row, texts in enumerate(rows, start=1):
            for place, text in enumerate(texts, start=1):
                if text:
                    cell = sheet.cell(row, place, ILLEGAL_CHARACTERS_RE.sub(" ", text))
                    cell.data_type = "s"  # Even if it starts with "=".
                    column = sheet.column_dimensions[cell.column_letter]
                    column.width = min(max(column.width, len(text) + 2), _WIDEST_COLUMN)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()
