"""Qualtrics' Advanced Format TXT, which cannot express skips or required answers."""

import html
import re
from itertools import pairwise

from surveyclv.questionnaire.definition import Questionnaire
from surveyclv.questionnaire.exports.form import code, fields


def qualtrics(questionnaire: Questionnaire) -> bytes:
    lines = ["[[AdvancedFormat]]", "", "[[Block:Questions]]"]
    if introduction := questionnaire.introduction:
        lines += ["", "[[Question:DB]]", "[[ID:introduction]]", _literal(introduction)]
    asked = fields(questionnaire)
    for field, following in pairwise([*asked, asked[-1]]):
        kind = "MC:SingleAnswer:Vertical" if field.options else "TE:SingleLine"
        lines += ["", f"[[Question:{kind}]]", f"[[ID:{field.name}]]", _literal(field.text)]
        if field.options:
            lines.append("[[AdvancedChoices]]")
        for option in field.options:
            lines += [f"[[Choice:{code(field, option, numeric=True)}]]", _literal(option.label)]
        if field.endings or following.brand != field.brand:
            # The skip that users add after importing belongs at the end of a page.
            lines += ["", "[[PageBreak]]"]
    return ("\n".join(lines) + "\n").encode()


def _literal(text: str) -> str:
    """Return a text as HTML on one line, in which nothing is a [[tag]] or ${piped text}."""
    escaped = html.escape(" ".join(text.split()), quote=False)
    return re.sub(r"[\[\]{}]", lambda mark: f"&#{ord(mark[0])};", escaped)
