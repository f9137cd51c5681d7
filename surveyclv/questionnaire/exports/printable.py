"""Plain text, to print or to paste into any survey tool."""

import textwrap

from surveyclv.questionnaire.definition import Questionnaire
from surveyclv.questionnaire.exports.form import fields

_WIDTH = 79


def printable(questionnaire: Questionnaire) -> bytes:
    blocks = [questionnaire.title, textwrap.fill(questionnaire.introduction, _WIDTH)]
    for number, field in enumerate(fields(questionnaire), start=1):
        answers = [
            f"[ ] {option.label}{'  (stop here)' if option in field.endings else ''}"
            for option in field.options
        ]
        blocks.append("\n   ".join([f"{number}. {field.text}", *(answers or ["_" * 20])]))
    return ("\n\n".join(filter(None, blocks)) + "\n").encode()
