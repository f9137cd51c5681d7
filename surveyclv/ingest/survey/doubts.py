"""Notes on the questions that were used or set aside in doubt, each with the option to type."""

from collections.abc import Collection, Mapping
from itertools import takewhile

from surveyclv.ingest.answers.column import Answers
from surveyclv.ingest.answers.wording import wording_of
from surveyclv.ingest.roles.catalogue import QUESTIONS
from surveyclv.ingest.roles.finding import Match
from surveyclv.ingest.roles.role import Strength
from surveyclv.ingest.survey.hints import unbacked
from surveyclv.ingest.survey.lookalikes import note_lookalikes
from surveyclv.ingest.survey.scope import MEASURES, words_left_over
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import quote


def note_unused(table: Table, name: str, column: Column, reason: str) -> None:
    role = QUESTIONS[name]
    table.notes.append(
        f"{quote(column.heading)} is not used as the {role.title}: {reason}. "
        f"To use it, give {role.option(_number(table, column))}."
    )


def note_doubts(
    table: Table, matches: Mapping[str, Match[Answers]], set_aside: Collection[Column]
) -> None:
    """Note each question that is used on weak evidence, and each that may have been missed."""
    taken = [*set_aside, *(match.column for match in matches.values())]
    for name, role in QUESTIONS.items():
        if name in matches:
            if doubt := _doubt(table, name, matches):
                table.notes.append(
                    f"{quote(matches[name].column.heading)} is taken for the {role.title}. "
                    f"{doubt}, give {role.option('none')}."
                )
        elif table.options.column_for(name) is None and (column := unbacked(table, name, taken)):
            table.notes.append(
                f"{quote(column.heading)} is not used, as it may not be about buying. If it "
                f"is, give {role.option(_number(table, column))}."
            )
    note_lookalikes(table, matches, taken)


def _doubt(table: Table, name: str, matches: Mapping[str, Match[Answers]]) -> str:
    """Return the case in which a column is the wrong one, or "" if there is no doubt."""
    match = matches[name]
    if match.strength is Strength.NAMED or match.reading.objection:
        return ""
    is_hinted = match.strength is Strength.HINTED
    # A short name that is only hinted at may be nothing but unknown words, such as "Nb cdes".
    is_asked = name in MEASURES and not (is_hinted and wording_of(match.column.heading).has("name"))
    # The questions that set the survey's subject. The first of all has none to differ from.
    earlier = [each.column for each in takewhile(lambda m: m is not match, matches.values())]
    if is_asked and earlier and (left := words_left_over(table, match.column, earlier)):
        return f"It also says {left}. If that makes it about something else"
    return "If it is about something else" if is_hinted else ""


def _number(table: Table, column: Column) -> int:
    """Return a column's number. One that was joined from several has that of the first."""
    return next(n for n, each in enumerate(table.columns, 1) if each.code == column.code)
