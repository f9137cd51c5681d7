"""Checks on a fit, in plain words. Each says what was found and, if it matters, what to do."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from surveyclv.inference.limits import LIMITS, NO_DROPOUT
from surveyclv.inference.resolution import Resolution
from surveyclv.inference.result import Fit
from surveyclv.valuation.agreement import Agreement, band_names
from surveyclv.valuation.counts import CountComparison
from surveyclv.valuation.prospects import Prospects

Status: TypeAlias = Literal["ok", "caution", "stop"]
"""At "stop", the figures would be badly wrong, and are withheld."""

_FEW, _ENOUGH = 100, 300
_SURPRISING = 0.01
_MISPLACED = 0.03
_UNRESOLVED = 0.2
_SPIKE_ERRORS, _SPIKE_RATIO = 3.5, 1.25
_NEARLY_ALL = 0.9
_NOT_AT_THE_TILL = (
    "Survey customers from a list, by e-mail or post, and leave out any who answered at the till, "
    "from a receipt or just after ordering."
)


@dataclass(frozen=True)
class Check:
    topic: str
    status: Status
    finding: str
    advice: str = ""


def checks_of(
    prospects: Prospects, agreement: Agreement, counts: CountComparison | None, is_survey: bool
) -> tuple[Check, ...]:
    """The gravest first."""
    fit = prospects.fit
    found = [
        _size(fit, is_survey),
        _fit_to_answers(agreement, is_survey),
        *_lapsing(prospects, is_survey),
        *((_resolution(fit), *_spike(agreement)) if is_survey else ()),
        *((_counts(counts),) if counts else ()),
    ]
    if fit.limit not in (None, NO_DROPOUT):
        advice = "The forecast stands, but read nothing into the parameters."
        found.append(Check("Fit at a limit", "caution", LIMITS[fit.limit or ""], advice))
    return tuple(sorted(found, key=lambda check: ("stop", "caution", "ok").index(check.status)))


def _size(fit: Fit, is_survey: bool) -> Check:
    effective = round(fit.require_evidence().likelihood.customers.weight.sum())
    who = "responses" if is_survey else "customers"
    finding = f"There are {fit.size:,} {who}"
    if effective < 0.95 * (fit.size or 0):
        finding += f", whose weights make them worth {effective:,}"
    if effective >= _ENOUGH:
        return Check("Sample size", "ok", f"{finding}.")
    finding += ", which is too few to budget on." if effective < _FEW else ", which is few."
    advice = "Go by the ranges, and not the single figures."
    if is_survey:
        advice += " `surveyclv plan` shows how many responses a narrower range needs."
    return Check("Sample size", "caution", finding, advice)


def _fit_to_answers(agreement: Agreement, is_survey: bool) -> Check:
    topic, what = "Goodness of fit", "answers" if is_survey else "last-purchase dates"
    statistic, freedom, p_value = agreement.test()
    if p_value is None:
        finding = f"There are too few different {what} to test the model against."
        advice = "Offer at least five bands for each question." if is_survey else ""
        return Check(topic, "caution", finding, advice)
    p = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"
    test = f"(chi-squared {statistic:,.1f} on {freedom} degrees of freedom, {p})"
    if p_value >= _SURPRISING:
        return Check(topic, "ok", f"The {what} match what the model expects {test}.")
    finding = f"{agreement.misplaced:.1%} of the {what} fall where the model does not expect them"
    if agreement.misplaced < _MISPLACED:
        return Check(topic, "ok", f"Only {finding} {test}.")
    advice = (
        "Compare the observed and expected counts. Seasons, promotions and buying on a schedule "
        "all do this, and the ranges do not allow for them."
    )
    return Check(topic, "caution", f"{finding} {test}.", advice)


def _lapsing(prospects: Prospects, is_survey: bool) -> Iterator[Check]:
    topic, fit = "Lapsed customers", prospects.fit
    advice = (
        "Check that lapsed customers were invited too. If only recent buyers were, say so with "
        "--screened."
        if is_survey
        else "Check that the records still hold customers who stopped buying."
    )
    if fit.limit == NO_DROPOUT:
        yield Check(topic, "caution", LIMITS[NO_DROPOUT], advice)
    elif fit.model == "bg-nbd" or np.isfinite(prospects.customers.screened_days).all():
        return
    elif (active := prospects.p_alive[0]) > _NEARLY_ALL:
        finding = (
            f"Hardly anyone seems to have lapsed: {active:.0%} look active. Value beyond the next "
            "year or two then rests on little evidence."
        )
        yield Check(topic, "caution", finding, advice)
    else:
        yield Check(topic, "ok", "The data hold both active and lapsed customers.")


def _resolution(fit: Fit) -> Check:
    topic = "Bands"
    resolution = Resolution.of(fit.params, fit.require_evidence().likelihood.customers)
    if resolution.unresolved <= _UNRESOLVED:
        return Check(topic, "ok", "The bands are fine enough for how often people buy.")
    advice = (
        f"{_NOT_AT_THE_TILL} If people really buy that often, ask again with shorter bands and a "
        "count: `surveyclv questionnaire fast`."
    )
    return Check(topic, "stop" if resolution.is_poor else "caution", resolution.warning, advice)


def _spike(agreement: Agreement) -> Iterator[Check]:
    """More people in the most recent band than any mix of buying rates can account for."""
    observed, expected = agreement.observed[:, 0].sum(), agreement.expected[:, 0].sum()
    if observed > max(_SPIKE_RATIO * expected, expected + _SPIKE_ERRORS * np.sqrt(expected + 3)):
        finding = (
            f"{observed * agreement.size:,.0f} respondents last bought "
            f"{band_names(agreement.last_edges)[0].lower()} ago, where the other answers suggest "
            f"{expected * agreement.size:,.0f}. People recruited as they bought would do that, and "
            "inflate every figure."
        )
        yield Check("Just-bought respondents", "stop", finding, _NOT_AT_THE_TILL)


def _counts(counts: CountComparison) -> Check:
    topic = "Purchase counts"
    if not counts.conflict:
        return Check(topic, "ok", "The counts agree with the dates, and sharpen the figures.")
    change = f"{abs(counts.ratio - 1):.0%} {'higher' if counts.ratio > 1 else 'lower'}"
    finding = (
        f"The counts contradict the dates, and would make next year's purchases {change}. People "
        "remember dates better, so the figures leave the counts out."
    )
    return Check(topic, "caution", finding, "Give --orders-last-year to settle the level.")
