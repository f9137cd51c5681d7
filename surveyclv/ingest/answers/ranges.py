"""The grammar of a range of times, purchases or money: "at least 6 months but under a year".

Patterns here are over token symbols, which vocabulary.py lists.
"""

import math
import re
from dataclasses import dataclass
from typing import Literal, TypeAlias

from surveyclv.ingest.answers.vocabulary import Token, Tokens, rewrite, shape

_Side: TypeAlias = Literal["low", "high", "plain"]
_CLAUSES = re.compile(r"([!<>≤≥→+lLB]{0,4})q([+_e]?)(?:([-~→&/]{0,2})([!<>≤≥→lL]{0,4})q([+_e]?))?")
_SIDES: dict[_Side, re.Pattern[str]] = {
    "plain": re.compile("q"),
    "high": re.compile(r"(?:[<≤→]+[lL]?|[lL]<?)q_?|q_"),
    "low": re.compile(r"[>≥+]l?q[+e]?|q[+e]|B[lL]q|!≤?[lL]?q\+?"),
}


@dataclass(frozen=True)
class Range:
    """Bounds as one label states them, before its neighbours are taken into account."""

    low: float
    high: float = math.inf
    step: float = 1.0
    """The unit in which `high` is stated."""
    excludes_low: bool = False
    """Worded "more than", and not "at least"."""
    excludes_high: bool = False

    @property
    def is_point(self) -> bool:
        return self.low == self.high


def read_range(tokens: Tokens, unit: float | None) -> Range | None:
    """Return the range that tokens spell, in days if they hold units. `unit` is a bare number's."""
    tokens = _quantities(tokens)
    match = _CLAUSES.fullmatch(shape(tokens))
    if not match:
        return None
    amounts = [token for token in tokens if token.symbol == "q"]
    step = amounts[-1].unit or amounts[0].unit or unit
    if step is None:
        return None
    values = [amount.value * (amount.unit or step) for amount in amounts]
    first = f"{match[1]}q{match[2]}"
    if len(values) == 1:
        return _one_bound(first, values[0], step)
    second = f"{match[4]}q{match[5]}"
    if _side(first) == "high" and _side(second) == "low" and match[3] in ("", "&"):
        return _between(second, first, values[1], values[0], amounts[0].unit or step)
    return _between(first, second, values[0], values[1], step) if _joins(match) else None


def _side(clause: str) -> _Side | None:
    return next((side for side, form in _SIDES.items() if form.fullmatch(clause)), None)


def _one_bound(clause: str, value: float, step: float) -> Range | None:
    match _side(clause):
        case "plain":
            return Range(value, value, step)
        case "high" if value > 0:
            return Range(0.0, value, step, excludes_high=_is_strict(clause, "<"))
        case "low":
            return Range(value, math.inf, step, excludes_low=_is_strict(clause, ">"))
    return None


def _joins(match: re.Match[str]) -> bool:
    """Return whether two clauses are the ends of one range."""
    first, join, second = f"{match[1]}q{match[2]}", match[3], f"{match[4]}q{match[5]}"
    if not join:
        return _side(first) != "high" and _side(second) == "high" and "l" not in second.lower()
    if "/" in join:
        return _side(first) != "low" and "<" not in first and _side(second) != "low"
    is_start = _side(first) in ("plain", "low") or re.fullmatch("≤?[lL]?q", first)
    return bool(is_start) and (_side(second) in ("plain", "high") or second == "q+")


def _between(lower: str, upper: str, low: float, high: float, step: float) -> Range | None:
    if low >= high or _side(lower) is None or _side(upper) is None:
        return None
    high = math.inf if upper == "q+" else high
    return Range(low, high, step, _is_strict(lower, ">"), _is_strict(upper, "<"))


def _is_strict(clause: str, sign: str) -> bool:
    return sign in clause and clause.endswith("q")


def _quantities(tokens: Tokens) -> Tokens:
    """Gather each number, its fractions and its unit into one token, q."""
    half = Token("n", 0.5)
    # The "and under" of "over 1 and under 5" is not that of "5 and under".
    tokens = rewrite(tokens, "_(?=[nh])|(?<=[uU])_(?=u)", lambda _: [Token("&"), Token("<")])
    tokens = rewrite(tokens, "(?<=[nuU])[&/]?>$", lambda *_: [Token("+")])  # "5 years & above"
    tokens = rewrite(tokens, "n[-~&→]nk", _share_multiple)
    tokens = rewrite(tokens, "n?k", lambda *run: [Token("n", math.prod(t.value for t in run))])
    tokens = rewrite(tokens, "n&?h", lambda n, *_: [Token("n", n.value + 0.5)])
    tokens = rewrite(tokens, "n[uU]&h(?!u)", lambda n, u, *_: [Token("n", n.value + 0.5), u])
    tokens = rewrite(tokens, "u&h(?!u)", lambda u, *_: [Token("n", 1.5), u])
    tokens = rewrite(tokens, "h(?!U)", lambda _: [half])
    tokens = rewrite(tokens, "n[+_][uU]", lambda n, mark, u: [n, u, mark])
    tokens = rewrite(tokens, "^≤?n[lL][uU]|^≤?n[uU][lL]", lambda *run: _last_first(list(run)))
    tokens = rewrite(tokens, "n[uU]", lambda n, u: [Token("q", n.value, u.unit)])
    tokens = rewrite(tokens, "n|(?<!L)u", lambda token: [token._replace(symbol="q")])
    tokens = rewrite(tokens, "q/?q", _without_restatement)
    # Lookahead, so that "5 years and 5 years and 11 months" tries both pairs.
    for start in reversed([m.start() for m in re.finditer("(?=q&?q)", shape(tokens))]):
        end = shape(tokens).index("q", start + 1) + 1
        tokens[start:end] = _compound(tokens[start:end])
    return tokens


def _share_multiple(low: Token, join: Token, high: Token, multiple: Token) -> Tokens:
    """Return "5-10k" with both ends in thousands, and "500-1k" as it is."""
    return [low, *([multiple] if low.value < high.value else []), join, high, multiple]


def _last_first(run: Tokens) -> Tokens:
    """Put "les 3 derniers mois" in the order of "the last 3 months"."""
    return sorted(run, key=lambda token: token.symbol in "nuU")


def _without_restatement(*run: Token) -> Tokens:
    """Return one quantity for "a month (4 weeks)", but both for "1 year 11 months"."""
    one, other = run[0], run[-1]
    if not (one.unit and other.unit) or one.unit == other.unit:
        return list(run)
    is_same = math.isclose(one.value * one.unit, other.value * other.unit, rel_tol=0.082)
    return [one] if is_same else list(run)


def _compound(run: Tokens) -> Tokens:
    """Return one quantity for "1 year and 6 months"."""
    large, small = run[0], run[-1]
    if large.unit and small.unit and small.value * small.unit < large.unit:
        return [Token("q", large.value * large.unit / small.unit + small.value, small.unit)]
    return run
