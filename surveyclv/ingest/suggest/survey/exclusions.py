"""Columns that set some rows apart: failed checks, tests, and other sellers' customers."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

import numpy as np

from surveyclv.ingest.answers.labels import claims_of
from surveyclv.ingest.answers.vocabulary import words
from surveyclv.ingest.apply.survey.exclusions import leave_out_answers
from surveyclv.ingest.conditions import Condition
from surveyclv.ingest.mapping.questions import Choice
from surveyclv.ingest.mapping.writing import UNANSWERED
from surveyclv.ingest.suggest.log.fates import names_a_test_account
from surveyclv.ingest.suggest.log.values import MOST_TESTS
from surveyclv.ingest.suggest.roles.catalogue import CHECK, DISPOSITION, FAULT
from surveyclv.ingest.suggest.roles.finding import candidates
from surveyclv.ingest.suggest.roles.role import Strength
from surveyclv.ingest.suggest.roles.values import is_ladder
from surveyclv.ingest.suggest.stakes import Size
from surveyclv.ingest.suggest.survey.draft import FEWEST_CHOOSERS, Draft
from surveyclv.ingest.suggest.terms import mentions, terms_of
from surveyclv.ingest.suggest.wording import wording_of
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import quote
from surveyclv.options import option
from surveyclv.questionnaire import Option, Question
from surveyclv.questionnaire.definition import MAIN_ROLES

_MOST_COLUMNS, _MOST_MARKS, _MOST_KINDS = 100, 60, 12


def find_checks(draft: Draft) -> None:
    """Enter the columns that mark responses as invalid, and leave those out of the judged rows."""
    table = draft.table
    if (named := draft.named("exclusion")) is not None:
        found = [(column, True) for column in named]
    else:
        found = [
            (c, r is FAULT) for r in (CHECK, FAULT) for c in candidates(table, r, Strength.WORDED)
        ]
    for column, is_fault in found:
        marks = partial(_is_invalid, heading=column.heading, names_a_fault=is_fault)
        _enter_marks(draft, "exclusion", column, marks, "invalid")


def find_strangers(draft: Draft) -> None:
    """Enter or raise the other columns by which some rows may be no responses of customers."""
    table, named = draft.table, draft.named("disposition")
    _enter_questionnaire(draft)
    if named is None:
        named = [] if draft.mapping.is_list else candidates(table, DISPOSITION, Strength.WORDED)
    for column in named:
        _enter_marks(
            draft, "disposition", column, lambda x: terms_of(x).has("disqualified"), "invalid"
        )
        _note_doubtful_endings(draft, column)
    used = draft.used
    for column in table.questions[:_MOST_COLUMNS] if draft.named("exclusion") is None else ():
        groups = _groups(table, column) if column not in used and is_ladder(column) else {}
        if not 1 < len(groups) <= _MOST_KINDS:
            continue
        tests = list(filter(names_a_test_account, groups))
        if 0 < sum(map(groups.__getitem__, tests)) < MOST_TESTS * table.kept.sum():
            _enter_marks(draft, "exclusion", column, tests.__contains__, "a test")
        else:
            _weigh_outsiders(draft, column, groups)


def _enter_marks(
    draft: Draft, role: str, column: Column, marks: Callable[[str], bool], what: str
) -> None:
    """Enter a column, with each label that `marks` a row. If the user named it, some must."""
    groups, heading = _groups(draft.table, column), quote(column.heading)
    labels = [label for label, rows in groups.items() if rows >= FEWEST_CHOOSERS or marks(label)]
    reason = f"marked as {what} by {heading}"
    options = [Option(label, leave_out=reason if marks(label) else None) for label in labels]
    if 0 < sum(rows for label, rows in groups.items() if marks(label)) < draft.table.kept.sum():
        draft.take_ruling(role, column, options)
        if role == "exclusion":
            leave_out_answers(draft.table, column, Question(options=tuple(options)))
    elif draft.named(role):
        draft.take_ruling(role, column, [Option(label, leave_out=UNANSWERED) for label in labels])
        draft.ask(
            ("answers", draft.names(column)[0], "options"),
            f"Which answers to {heading} leave a response out? Give those a reason in a mapping, "
            f"and delete leave_out from the others. Or else use {option('where')}.",
        )
    elif role == "exclusion" and len(labels) == len(groups) == 1:
        # All passed, but in the next file some may not.
        draft.take_ruling(role, column, [Option(labels[0])], leave_out_others=reason)


def _enter_questionnaire(draft: Draft) -> None:
    """Enter the questionnaire's questions that are asked only to rule respondents out."""
    table = draft.table
    for name, question in draft.given.questions.items():
        is_screener = any(each.meaning == "never" for each in question.options)
        if name in (*draft.answers, "source") or not (
            question.leaves_out or (is_screener and name not in draft.mapping.ROLES)
        ):
            continue
        if len(columns := draft.columns_asking(name)) != 1:
            raise table.error(
                f"the questionnaire's question {name} matches {len(columns) or 'no'} columns. "
                f'Give it a line: column = "its heading". {table.list_columns()}'
            )
        labels = list(filter(None, table.labels(columns[0]).values))
        lists_passes = any(not each.leave_out for each in question.options)
        if labels and lists_passes and not any(map(question.option_for, labels)):
            problem = f"no answer is a label or code of the questionnaire's question {name}"
            raise table.error(problem, columns[0])
        options = [
            Option(x.label, x.code, "never" if x.meaning == "never" else None, x.leave_out)
            for x in question.options
        ]
        for role in ["exclusion"] * question.leaves_out + ["screener"] * is_screener:
            draft.take_ruling(role, columns[0], options, question.leave_out_others)


def _groups(table: Table, column: Column) -> dict[str, int]:
    """Return the rows in use that have each label, commonest first. Free text has none.

    Nor has a column on which `--where` has a condition, since the user has dealt with it.
    """
    is_filtered = any(column in table.called(each.column) for each in table.options.where or ())
    if is_filtered or len(column.distinct.values) > _MOST_MARKS:
        return {}
    codes, labels = table.labels(column)
    rows = np.bincount(codes[table.kept], minlength=len(labels)) * (labels != "")
    return {labels[i]: int(rows[i]) for i in np.argsort(-rows, kind="stable") if rows[i]}


def _is_invalid(label: str, heading: str, names_a_fault: bool) -> bool:
    """Return whether a label under a check of quality, or under a fault, marks a bad response."""
    (claim,) = claims_of([label], "screener", None)
    truth = {"true": "yes", "false": "no"}.get(label.lower(), claim)
    if truth not in ("yes", "no"):
        return terms_of(label).fits("failed !not")
    # A bare 1 under "Attention check" could mean either.
    if names_a_fault or terms_of(heading).has("failed"):
        return truth == "yes"
    return truth == "no" and terms_of(heading).has("done")


def _note_doubtful_endings(draft: Draft, column: Column) -> None:
    """Name the statuses that are used beside "Complete", and may mark responses to discard."""
    answered = draft.table.draft()
    answered.leave_out(draft.asked.skipped(*MAIN_ROLES), "no answer")
    groups = _groups(answered, column)
    groups = {label: n for label, n in groups.items() if not terms_of(label).has("disqualified")}
    complete = [label for label in groups if terms_of(label).fits("done !not !partial")]
    if complete and (others := {x: rows for x, rows in groups.items() if x not in complete}):
        _note_kept(draft, column, others, option("where", f'"{column.heading}={complete[0]}"'))


def _weigh_outsiders(draft: Draft, column: Column, groups: dict[str, int]) -> None:
    """Ask about many suppliers, or purchases made from another seller. Note staff, who do buy."""
    heading, vouched = column.heading, draft.table.options.accepts("sellers")
    # Beside no "Customer", a supplier or an employee is a respondent's job.
    commonest = terms_of(next(iter(groups)))
    if terms_of(heading).fits("customer|holder type") or commonest.fits("customer alone"):
        outsiders = [x for x in groups if terms_of(x).fits("supplier alone bare") and not vouched]
        doubtful = [x for x in groups if terms_of(x).fits("staff bare")]
    elif wording_of(heading).fits("buy !habitual !typical !hypothetical") and not vouched:
        doubtful = list(filter(_is_another_seller, groups))
        outsiders = doubtful if _points_back(heading) else []
    else:
        return
    everyone, rows = int(draft.table.kept.sum()), sum(map(groups.__getitem__, outsiders))
    if effect := Size(everyone, 0, 0).effect_of(Size(everyone - rows, 0, 0)):
        without = " and ".join(str(Condition(heading, "!=", label)) for label in outsiders)
        draft.take_ruling("exclusion", column, [Option(x, leave_out=UNANSWERED) for x in outsiders])
        draft.ask(
            ("answers", draft.names(column)[0], "options"),
            f"{rows:,} rows say {' or '.join(map(quote, outsiders))} under {quote(heading)}. Are "
            "they your customers?",
            (
                Choice("no customer", "where", without, f"leave them out: {effect}"),
                Choice("", "accept", "sellers", "those are your sales too"),
            ),
        )
    elif kept := {label: groups[label] for label in (*outsiders, *doubtful)}:
        _note_kept(draft, column, kept, option("where", *(f'"{heading}!={x}"' for x in kept)))


def _is_another_seller(label: str) -> bool:
    return mentions(label, "rival") or (mentions(label, "another") and mentions(label, "seller"))


def _points_back(heading: str) -> bool:
    """Return whether a question is about "these purchases", and not about any others."""
    return any(
        mentions(a, "these") and wording_of(b).has("buy") for a, b in pairwise(words(heading))
    )


def _note_kept(draft: Draft, column: Column, groups: dict[str, int], without: str) -> None:
    named = ", ".join(f"{quote(label)} ({rows:,})" for label, rows in groups.items())
    draft.note(
        f"Rows whose {quote(column.heading)} is {named} are used. To leave them out, give "
        f"{without}."
    )
