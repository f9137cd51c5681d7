"""Columns that are used or set aside in doubt: a question where it matters, and else a note."""

from collections.abc import Collection, Iterator, Mapping
from datetime import date
from itertools import takewhile

import numpy as np

from surveyclv.errors import InputError
from surveyclv.ingest.answers.column import Answers
from surveyclv.ingest.apply.survey.asked import TELLING_ROLES
from surveyclv.ingest.suggest.ladders import guess_answers
from surveyclv.ingest.suggest.roles import values
from surveyclv.ingest.suggest.roles.catalogue import QUESTIONS
from surveyclv.ingest.suggest.roles.finding import Match, candidates
from surveyclv.ingest.suggest.roles.role import Strength
from surveyclv.ingest.suggest.stakes import Size
from surveyclv.ingest.suggest.survey.draft import Draft, thinned
from surveyclv.ingest.suggest.survey.subjects import ASKING, MEASURES, words_left_over
from surveyclv.ingest.suggest.terms import terms_of
from surveyclv.ingest.suggest.wording import spend_period, wording_of
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import quote
from surveyclv.options import option
from surveyclv.questionnaire.definition import TIME_ROLES
from surveyclv.units import describe_roughly

_MOST_COLUMNS = 100
_ROWS_TRIED = 2_000
_LOOSE_WORDINGS = {
    "last_purchase": "buy|last !first !how_long !number",
    "first_purchase": "buy|first !last !number",
    "how_often": "!often|frequency|how_many",
    "spend": "!weight",
    "count": "number|purchases|window buy|window !each_time",
}
"""Headings under which answers that suit a role are worth pointing out."""
_OTHER_MONEY = "balance|tax|discount|refund|profit|measure|trait|year_to_date !lifetime"
_WHAT_TO_ASK = (
    'Ask "When did you last buy?" or "How often do you buy?", and with either, "When did you first '
    'buy?".'
)


def note_unused(draft: Draft, name: str, column: Column, reason: str) -> None:
    draft.note(
        f"{quote(column.heading)} is not used as the {QUESTIONS[name].title}: {reason}. "
        f"To use it, give {draft.choice(name, column, '').option}."
    )


def weigh_ties(draft: Draft) -> None:
    """Ask which of several columns with an equal claim has a role, if their answers differ."""
    for name, match in draft.matches.items():
        role = QUESTIONS[name]
        others = [guess_answers(draft.table, column, name) for column in match.ties[:4]]
        if any(_size(match.reading.values).effect_of(_size(each)) for each in others):
            choices = (
                draft.choice(name, each.column, f"{quote(each.column.heading)}: {_summary(each)}")
                for each in (match.reading.values, *others)
            )
            draft.ask(
                ("columns", name), f"Several columns could be the {role.title}. Which is?", choices
            )
        else:
            draft.note(*match.note_on_runner_up(role))


def weigh_doubts(
    draft: Draft, matches: Mapping[str, Match[Answers]], passed_over: Collection[Column]
) -> None:
    """Note each column that is used on weak evidence, and raise each that may have been missed.

    The dates decide who is still a customer, so one of those is asked about. So is any question
    without which there would be nothing to go on.
    """
    table, taken = draft.table, {*passed_over, *(match.column for match in matches.values())}
    has_enough = bool(draft.matches.keys() & set(TELLING_ROLES))
    if "spend" not in draft.matches and draft.named("spend") is None:
        taken |= _ask_about_money(
            draft, {*passed_over, *(m.column for m in draft.matches.values())}
        )
    for name, role in QUESTIONS.items():
        if name in matches:
            if caveat := _caveat(table, name, matches):
                draft.note(
                    f"{quote(matches[name].column.heading)} is taken for the {role.title}. "
                    f"{caveat}, give {role.option('none')}."
                )
        elif draft.named(name) is None and (
            column := hinted_column(table, name, taken, not has_enough)
        ):
            taken.add(column)
            if name in (TIME_ROLES if has_enough else TELLING_ROLES):
                _ask_about(draft, guess_answers(table, column, name), has_enough)
                has_enough |= name in TELLING_ROLES
            else:
                note_unused(draft, name, column, "it may not be about buying")
    if not has_enough:
        _ask_for_any(draft)
    taken |= draft.used
    for name in _LOOSE_WORDINGS:
        if name in matches or draft.named(name) is not None:
            continue
        if column := next(_loose_candidates(table, name, taken), None):
            taken.add(column)
            if name in TIME_ROLES and has_enough and "?" in column.heading:
                _ask_about(draft, guess_answers(table, column, name), has_enough)
            else:
                note_unused(draft, name, column, "its heading does not say that it is")


def hinted_column(
    table: Table, name: str, taken: Collection[Column] = (), by_values: bool = False
) -> Column | None:
    """Return a column whose wording and values suit a role, though its subject is in doubt."""
    role = QUESTIONS[name]
    for column in candidates(table, role, Strength.HINTED)[: values.MOST_CHOICES]:
        is_ladder = by_values and name == "how_often" and values.is_ladder(column)
        may_ask = is_ladder or name == "spend" or wording_of(column.heading).has(*ASKING)
        if column not in taken and may_ask:
            reading = role.read(table, column)
            is_akin = reading.is_akin or (
                name == "spend" and values.are_like_amounts(table, column)
            )
            if is_akin and not reading.objection:
                return column
    return None


def mean_answer(answers: Answers) -> float:
    """Return the mean of the bands' middles. An open band is assumed to lie half as far again."""
    low, high = bounds = answers.bounds(np.full(len(answers.codes), date.today(), "datetime64[D]"))
    middles = np.where(np.isfinite(high), (low + high) / 2, 1.5 * low)[
        bounds.is_known & answers.table.kept
    ]
    return float(middles.mean()) if len(middles) else 0.0


def _ask_about(draft: Draft, answers: Answers, has_enough: bool) -> None:
    role, without = answers.role, "do without it" if has_enough else _WHAT_TO_ASK
    if not has_enough:  # The rest of the survey is judged as if the answer were yes.
        draft.answers[role] = answers
    draft.ask(
        ("columns", role),
        f"{quote(answers.column.heading)} may not be about buying. Is it the "
        f"{QUESTIONS[role].title}?",
        (draft.choice(role, answers.column, _summary(answers)), draft.choice(role, None, without)),
    )


def _ask_about_money(draft: Draft, taken: Collection[Column]) -> set[Column]:
    """Ask whether any unused sums of money are the spend, and return their columns."""
    money = [
        column
        for column in _loose_candidates(draft.table, "spend", taken)
        if not (terms := terms_of(column.heading)).fits(_OTHER_MONEY)
        and spend_period(column.heading) is not None
        and (values.looks_like_money(column) or terms.has("price", "fee", "cost"))
    ]
    if money:
        choices = (draft.choice("spend", column, quote(column.heading)) for column in money[:6])
        without = draft.choice("spend", None, "do without money")
        draft.ask(("columns", "spend"), "Which column says what they spend?", (*choices, without))
    return set(money)


def _ask_for_any(draft: Draft) -> None:
    only = "says only how long people have been customers" * ("first_purchase" in draft.matches)
    draft.ask(
        ("columns", "last_purchase"),
        f"This survey {only or 'has none of the questions that are needed'}. {_WHAT_TO_ASK} If it "
        f"does ask one, give its name or number with {option('last_column')}, "
        f"{option('how_often_column')} or {option('count_column')}. If it is no survey, give its "
        f"{option('kind')}. {draft.whole.list_columns()}",
    )


def _caveat(table: Table, name: str, matches: Mapping[str, Match[Answers]]) -> str:
    """Return the "If ..." under which a role's column is the wrong one, or "" if it is sure."""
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


def _loose_candidates(table: Table, name: str, taken: Collection[Column]) -> Iterator[Column]:
    """Yield the free columns whose values suit a role, under headings that do not rule it out."""
    for column in table.columns[:_MOST_COLUMNS]:
        heading = column.heading
        if column in taken or column.is_metadata or column.is_personal:
            continue
        is_start = name == "first_purchase" and terms_of(heading).has("signup", "created")
        may_ask = is_start or wording_of(heading).fits(_LOOSE_WORDINGS[name])
        if may_ask and not QUESTIONS[name].is_ruled_out(heading):
            alone = table.draft()
            alone.columns = [column]
            sample = thinned(alone, _ROWS_TRIED)
            if _suits(name, sample, *sample.columns):
                yield column


def _suits(name: str, table: Table, column: Column) -> bool:
    role, wording = QUESTIONS[name], wording_of(column.heading)
    if name == "spend":
        may_ask = wording.fits("how_much|typical|each_time|in_all !how_many !purchases")
        return values.looks_like_money(column) or (
            may_ask and values.are_like_amounts(table, column)
        )
    if name == "how_often":
        return values.is_ladder(column) and role.read(table, column).is_usable
    try:
        answers = guess_answers(table, column, name)
    except InputError:
        return False
    return answers.is_readable and bool(len(answers.rungs) > 1 or answers.is_typed.any())


def _size(answers: Answers) -> Size:
    """Return how many answer, and their mean answer, as the measure that it bears on."""
    if answers.role == "repeat":
        return Size(answers.answered, answers.said("yes").sum(), 0)
    buyers, mean = answers.answered - answers.said("never").sum(), mean_answer(answers)
    return Size(buyers, 0, mean) if answers.role == "spend" else Size(buyers, mean, 0)


def _summary(answers: Answers) -> str:
    """Return what a column would say in a role, as in "412 answers, on average 7 months ago"."""
    answered, mean, money = _size(answers)
    averages = {
        "how_often": f"on average {mean:,.1f} purchases a year",
        "count": f"on average {mean:,.1f} purchases",
        "spend": f"on average {money:,.2f}",
        "repeat": f"of which {mean:,.0f} say more than once",
    }
    return f"{answered:,.0f} answers, " + averages.get(
        answers.role, f"on average {describe_roughly(mean)} ago"
    )
