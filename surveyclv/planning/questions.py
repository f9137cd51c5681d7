"""The sets of questions that a plan compares with a questionnaire's own."""

from dataclasses import replace

from surveyclv.errors import InputError
from surveyclv.questionnaire import Questionnaire, load
from surveyclv.questionnaire.definition import MAIN_ROLES, TIME_ROLES

_ROLES = (*TIME_ROLES, "how_often", "repeat", "count")


def name_of(asked: Questionnaire) -> str:
    """Return the questions that bear on the fit, in words."""
    words = ", ".join(role.replace("_", " ") for role in _ROLES if role in asked.questions)
    return words.replace("first purchase, last purchase", "dates")


def includes_today(asked: Questionnaire, role: str) -> bool:
    """Return whether answers to a question take in the purchase at which they are given."""
    return asked.sample == "purchase" and not asked.questions[role].before_today


def alternatives(asked: Questionnaire) -> dict[str, Questionnaire]:
    """Return a questionnaire and its neighbours by name, with lacking questions as shipped."""
    own = {role for role in _ROLES if role in asked.questions}
    if own.isdisjoint(MAIN_ROLES):
        raise InputError(f"To plan, ask at least one of {', '.join(MAIN_ROLES)}.")
    if own & set(MAIN_ROLES) == {"last_purchase"} and includes_today(asked, "last_purchase"):
        raise InputError(
            "For people who answer as they buy, the last purchase is today's, which says nothing. "
            "Ask about the one before: `surveyclv questionnaire post-purchase`."
        )
    is_buying, dates = asked.sample == "purchase", set(TIME_ROLES)
    if own >= dates and "how_often" not in own and not is_buying:
        sets = [dates, dates | {"repeat"}, dates | {"count"}, dates | {"repeat", "count"}]
    else:
        optional = (*TIME_ROLES, *["repeat"] * (own >= dates and not is_buying), "count")
        sets = [own, *(own | {role} for role in optional)]
    ordinary = load("ordinary")
    questions = {**ordinary.questions, **(load("post-purchase").questions if is_buying else {})}
    questions |= asked.questions
    base = replace(asked if "count" in own else ordinary, recruited=asked.sample)
    chosen = (replace(base, questions={role: questions[role] for role in roles}) for roles in sets)
    return {name_of(each): each for each in chosen}
