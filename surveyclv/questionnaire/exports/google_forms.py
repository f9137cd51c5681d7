"""An Apps Script that builds the questionnaire as a Google Form."""

import json

from surveyclv.questionnaire.definition import Questionnaire
from surveyclv.questionnaire.exports.form import Field, fields

_NUMBER = "FormApp.createTextValidation().requireNumberGreaterThanOrEqualTo(0).build()"


def google_forms(questionnaire: Questionnaire) -> bytes:
    body = [
        f"const form = FormApp.create({_literal(questionnaire.title or 'Customer survey')});",
        f"form.setDescription({_literal(questionnaire.introduction)});",
        "let item;",
    ]
    asked = fields(questionnaire)
    for field in asked:
        body += ["", *(_choice(field) if field.options else _typed(field))]
        if field.endings and field is not asked[-1]:
            # A choice can end the form only at the end of a page.
            body.append("form.addPageBreakItem();")
    body += ["", 'Logger.log("Check and publish your form at " + form.getEditUrl());']
    lines = [
        "// Paste this into a new Google Apps Script project, and run createForm.",
        "function createForm() {",
        *(f"  {line}" if line else "" for line in body),
        "}",
    ]
    return ("\n".join(lines) + "\n").encode()


def _choice(field: Field) -> list[str]:
    choices = []
    for option in field.options:
        arguments = _literal(option.label)
        if field.endings:  # Once one choice says where to go next, all must.
            step = "SUBMIT" if option in field.endings else "CONTINUE"
            arguments += f", FormApp.PageNavigationType.{step}"
        choices.append(f"  item.createChoice({arguments}),")
    return [
        f"item = form.addMultipleChoiceItem().setTitle({_literal(field.text)});",
        "item.setRequired(true).setChoices([",
        *choices,
        "]);",
    ]


def _typed(field: Field) -> list[str]:
    kind = "Date" if field.entry == "date" else "Text"
    lines = [f"item = form.add{kind}Item().setTitle({_literal(field.text)});"]
    if field.entry in ("decimal", "integer"):
        lines.append(f"item.setValidation({_NUMBER});")
    return lines


def _literal(text: str) -> str:
    """In ASCII, which survives any editor on the way to the browser."""
    return json.dumps(text)
