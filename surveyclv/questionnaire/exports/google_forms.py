"""An Apps Script that builds the questionnaire as a Google Form."""

import json

from surveyclv.questionnaire.definition import Questionnaire
from surveyclv.questionnaire.exports.form import Field, fields, resumption

_NAVIGATION = "FormApp.PageNavigationType"
_NUMBER = "FormApp.createTextValidation().requireNumberGreaterThanOrEqualTo(0).build()"


def google_forms(questionnaire: Questionnaire) -> bytes:
    body = [
        f"const form = FormApp.create({_literal(questionnaire.title or 'Customer survey')});",
        f"form.setDescription({_literal(questionnaire.introduction)});",
        "let item;",
    ]
    asked = fields(questionnaire)
    skips: list[str] = []
    for field, following in zip(asked, [*asked[1:], None], strict=True):
        if not field.options:
            body += ["", *_typed(field)]
        elif field.endings and (later := resumption(asked, field)):
            # Its choices lead to a page that is not there yet.
            body += ["", _question(field), f"const {field.name} = item;"]
            skips += _choices(field, field.name, f"page_{later.name}")
        else:
            body += ["", _question(field), *_choices(field, "item", f"{_NAVIGATION}.SUBMIT")]
        if following and following.brand != field.brand:
            body += ["", f"const page_{following.name} = form.addPageBreakItem();", *skips]
            skips = []
        elif following and field.endings:
            # A choice can lead elsewhere only at the end of a page.
            body.append("form.addPageBreakItem();")
    body += ["", 'Logger.log("Check and publish your form at " + form.getEditUrl());']
    lines = [
        "// Paste this into a new Google Apps Script project, and run createForm.",
        "function createForm() {",
        *(f"  {line}" if line else "" for line in body),
        "}",
    ]
    return ("\n".join(lines) + "\n").encode()


def _question(field: Field) -> str:
    return f"item = form.addMultipleChoiceItem().setTitle({_literal(field.text)});"


def _choices(field: Field, item: str, after_ending: str) -> list[str]:
    choices = []
    for option in field.options:
        arguments = _literal(option.label)
        if field.endings:  # Once one choice says where to go next, all must.
            step = after_ending if option in field.endings else f"{_NAVIGATION}.CONTINUE"
            arguments += f", {step}"
        choices.append(f"  {item}.createChoice({arguments}),")
    return [f"{item}.setRequired(true).setChoices([", *choices, "]);"]


def _typed(field: Field) -> list[str]:
    kind = "Date" if field.entry == "date" else "Text"
    lines = [f"item = form.add{kind}Item().setTitle({_literal(field.text)});"]
    if field.entry in ("decimal", "integer"):
        lines.append(f"item.setValidation({_NUMBER});")
    return lines


def _literal(text: str) -> str:
    """Return a JavaScript string in ASCII, which survives any editor on the way to the browser."""
    return json.dumps(text)
