"""The grammar of a habit: "2-3 times a month", "every other week", "less often than monthly".

Patterns here are over token symbols, which vocabulary.py lists. A `Range` is in purchases a year.
"""

import math
import re
from functools import cache

from surveyclv.ingest.answers.grammar import (
    Claim,
    Rule,
    Vague,
    first_or_never,
    no_answer,
    without_reply,
)
from surveyclv.ingest.answers.ranges import Range
from surveyclv.ingest.answers.vocabulary import Token, Tokens, rewrite, shape, without
from surveyclv.units import MONTH, WEEK, YEAR

SLOWEST, FASTEST = 0.02, 50 * YEAR
RARELY, ALWAYS = Vague(0.0), Vague(math.inf)
_ALMOST = 0.75
_NUMBERS = "[nf](?:[xU]?[-~→/&]<?[nf])?"
_RATE = re.compile(
    rf"(?P<lead>[<>≤≥→]?)m?(?:(?P<times>{_NUMBERS})[+_]?(?:x[+_]?p*|p+|(?=w)))?"
    rf"(?P<every>p*)(?P<span>{_NUMBERS})?[+_]?(?P<unit>[uUw])[+_]?"
)


@cache
def habit_rule(unit: float | None) -> Rule:
    """Return the rule for a habit, where the question makes bare numbers per `unit` days."""

    def read(tokens: Tokens) -> Claim | None:
        form = shape(tokens)
        if "Q" in form and "X" not in form.partition("Q")[0]:
            return "lapsed"
        if re.fullmatch("[!0]+", form):
            return RARELY if unit else "never"
        if re.fullmatch("D[Xbi]*", form):  # "Depends on my needs"
            return "dont_know"
        if claim := no_answer(without(tokens, "i")):
            return claim
        if not re.search("[uUw]", form) and (claim := _without_period(tokens, unit)):
            return claim
        tokens = _normalised(tokens, unit)
        claim = _rate(tokens) or _two_rates(tokens)
        return claim if claim is None or _is_plausible(claim) else None

    return read


def _without_period(tokens: Tokens, unit: float | None) -> Claim | None:
    """Read a label that names no period: "rarely", "less often", "never", "first visit"."""
    tokens = without(tokens, "i")
    form = shape(without(tokens, "boP≈,"))
    paces = [token.value for token in tokens if token.symbol == "W"]
    if re.fullmatch("!W", form):
        return RARELY if paces[0] else None
    if re.fullmatch("(?:[N0][-/&])?W[-/&WN0X]*", form):
        return RARELY if re.search("[N0]", form) else Vague(paces[0])
    if form in ("<", ">"):
        return RARELY if form == "<" else ALWAYS
    if re.fullmatch("[!0]+b[bXP]*", shape(without_reply(tokens))):
        return "never"
    claim = first_or_never(tokens)
    return None if unit and claim == "first_time" and "F" not in form else claim


def _normalised(tokens: Tokens, unit: float | None) -> Tokens:
    """Return the tokens with every count as "n x", and p between it and its period."""
    # Beside a rate, a vague word is only its name, as in "Often (once a week)".
    tokens = rewrite(without(without_reply(tokens), "boP≈"), "^W[-/]?|[-/]?W$", lambda *_: [])
    tokens = rewrite(tokens, "c", lambda count: [count._replace(symbol="n"), Token("x")])
    tokens = rewrite(tokens, "-(?=[→/])", lambda _: [])  # "ein- bis zweimal"
    tokens = rewrite(tokens, "h", lambda _: [Token("n", 0.5)])
    tokens = rewrite(tokens, "(?<=[nfxuU+_])(?:[i~]|/(?![uw].))(?=[uw])", lambda _: [Token("p")])
    tokens = rewrite(without(tokens, "i"), "^p(?=[nf]x)", lambda _: [])
    if unit and not re.search("p|w", shape(tokens)):
        tokens = [*tokens, Token("p"), Token("u", 1, unit)]
    # In "3 days a week", days are times.
    return rewrite(
        tokens, "(?<=[nf+_])[uU](?=[+_]?[pw])", lambda day: [Token("x") if day.unit == 1 else day]
    )


def _rate(tokens: Tokens) -> Range | Vague | None:
    form = shape(tokens)
    match = _RATE.fullmatch(form)
    if not match or (match["unit"] == "U" and not match["span"]):
        return None
    unit = tokens[match.start("unit")].unit
    if unit is None or unit < 1:
        return None
    fewest, most = _numbers(tokens[slice(*match.span("times"))], unit)
    shortest, longest = _numbers(tokens[slice(*match.span("span"))], unit)
    if not (0 < shortest <= longest and fewest <= most):
        return None
    step = YEAR / unit / longest * (_ALMOST if "m" in form else 1)
    low, high = fewest * step, most * step * longest / shortest

    is_more, is_less = bool(re.search("^[>≥]|[+]", form)), bool(re.search("^[<≤→]|_", form))
    # "More than 6 months" and "every 6 months or more" are of the gap, so they mean less often.
    is_gap = not match["times"] and match["unit"] != "w"
    if is_gap and (not match["every"] or (match["span"] and not match["lead"])):
        is_more, is_less = is_less, is_more
    is_strict = match["lead"] in ("<", ">")
    if is_more and is_less:
        return None
    if is_more:
        return Range(high if is_strict else low, math.inf, step, excludes_low=is_strict)
    if is_less:
        return Range(0.0, low if is_strict else high, step, excludes_high=is_strict)
    return Range(low, high, step) if high else RARELY


def _numbers(tokens: Tokens, unit: float) -> tuple[float, float]:
    """Return the first number and the last, which are both 1 where there is none."""
    values = [_few(unit) if t.symbol == "f" else t.value for t in tokens if t.symbol in "nf"]
    return (values[0], values[-1]) if values else (1.0, 1.0)


def _few(unit: float) -> float:
    """Return how many "a few" are in a period: for a year, halfway in logs from 1 to 12."""
    finer = max((days for days in (1.0, WEEK, MONTH) if days < unit), default=1.0)
    return max(math.sqrt(unit / finer), 2.5)


def _two_rates(tokens: Tokens) -> Range | None:
    """Read "weekly to monthly", or "less than weekly but at least monthly"."""
    for cut in re.finditer("(?<=[uUw])[-~→/&]*(?=.)", shape(tokens)):
        one, other = _rate(tokens[: cut.start()]), _rate(tokens[cut.end() :])
        if not (isinstance(one, Range) and isinstance(other, Range)):
            continue
        step = min(one.step, other.step)
        low, high = max(one.low, other.low), min(one.high, other.high)
        if 0 < low < high < math.inf and not (one.low and other.low):
            return Range(low, high, step, excludes_low=True, excludes_high=True)
        return Range(min(one.low, other.low), max(one.high, other.high), step)
    return None


def _is_plausible(claim: Range | Vague) -> bool:
    if isinstance(claim, Vague):
        return True
    ends = [end for end in (claim.low, claim.high) if 0 < end < math.inf]
    return bool(ends) and all(SLOWEST <= end <= FASTEST for end in ends)
