"""The questions and answers that every kind of input shares."""

from collections.abc import Mapping

from surveyclv.ingest.mapping.questions import Choice, Question
from surveyclv.ingest.options import DECLARED, DateOrder, column_option
from surveyclv.ingest.table import Column
from surveyclv.ingest.text import quote


def column_choice(role: str, name: str, effect: str = "") -> Choice:
    """Return the answer that gives a role to a column."""
    if (keyword := column_option(role)) in DECLARED:
        return Choice(name, keyword, name, effect)
    return Choice(name, "columns", f"{role}={name}", effect)


def date_order_question(column: Column, examples: Mapping[DateOrder, str]) -> Question:
    """Return the question of which order a column's dates are in, with an example of each."""
    text = f"The dates in {quote(column.heading)} are ambiguous. Which part comes first?"
    choices = (Choice(order, "date_order", order, said) for order, said in examples.items())
    return Question(("date_order",), text, tuple(choices))
