"""How far each part of the model, and the books, move the headline."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from surveyclv.data.log_start import as_complete
from surveyclv.errors import SurveyCLVError
from surveyclv.forecast.fitted import ScoredSample
from surveyclv.forecast.uncertain import Uncertain
from surveyclv.inference.estimation import refit
from surveyclv.inference.known import Known
from surveyclv.inference.result import FittedModel
from surveyclv.model.arrivals.trend import Trend
from surveyclv.model.clocks.seasons import Seasons
from surveyclv.model.clocks.unknown import UnknownSeasons
from surveyclv.model.part import Part
from surveyclv.model.processes.regular import RegularParetoNBD
from surveyclv.model.recall.guesswork import Guesswork
from surveyclv.model.recall.miscount import Miscount
from surveyclv.model.recall.telescoping import Telescoping
from surveyclv.model.response.silence import Silence
from surveyclv.model.response.till import Till
from surveyclv.model.response.volunteers import Volunteers
from surveyclv.model.shrinkage import NOTABLE
from surveyclv.valuation.valuation import Valuation
from surveyclv.valuation.what_if import what_if

_ALLOWANCES: dict[type[Part], str] = {
    Seasons: "seasons",
    UnknownSeasons: "a busy or quiet spell before the survey",
    RegularParetoNBD: "regular buying",
    Till: "answers that seem to have been given at the till",
    Volunteers: "regulars being likelier to join a mailing list and answer it",
    Miscount: "miscounted purchases",
    Guesswork: "counts that are guesses",
}
# A standard deviation so large that the books say nothing.
_MUTED = 1e3


@dataclass(frozen=True, eq=False)
class Influences:
    notes: tuple[str, ...]
    books_gap: Uncertain | None = None
    """The orders in the books over those that the data alone imply, where the fit used both."""

    @classmethod
    def of(cls, sample: ScoredSample, valuation: Valuation) -> Influences:
        """Return notes on what moves the headline, by refitting without each part in turn."""
        fit, notes, gap = sample.estimation.marginal, [], None
        for cause, without in _omissions(fit):
            with suppress(SurveyCLVError):
                notes += _notes(f"Allowing for {cause}", valuation, what_if(valuation, without()))
        if abs(np.log(latest := sample.drift.latest_cohorts.value)) > np.log1p(NOTABLE):
            notes.append(
                f"The latest customers buy again {abs(latest - 1):.0%} "
                f"{'more' if latest > 1 else 'less'} than all of them would at the same age, and a "
                "new customer is taken to be like them."
            )
        if valuation.known.ledger:
            with suppress(SurveyCLVError):
                alone = what_if(valuation, _with_books_muted(fit))
                gap = alone.scale.buying if fit.require_evidence().model.books else None
                unscaled = Valuation.of(
                    replace(alone.forecast, booked=None), alone.assumptions, Known()
                )
                notes += _notes("Using your books", valuation, unscaled)
        return cls(tuple(notes), gap)


def as_if_complete(fit: FittedModel) -> FittedModel:
    """Return the fit of a late log, with each first recorded purchase taken for the first ever."""
    evidence = fit.require_evidence()
    customers = as_complete(evidence.customers, evidence.customers.first_unrecorded == 1)
    return refit(fit, customers=customers, specification=evidence.specification.without(Trend))


def _omissions(fit: FittedModel) -> Iterator[tuple[str, Callable[[], FittedModel]]]:
    evidence = fit.require_evidence()
    for kind, cause in _ALLOWANCES.items():
        if evidence.model.part(kind):
            yield cause, partial(refit, fit, specification=evidence.specification.without(kind))
    if (
        evidence.customers.design.is_survey
        and evidence.customers.has_count.any()
        and not fit.specification.counts
    ):
        counted = replace(evidence.specification, counts=True)
        yield _ALLOWANCES[Guesswork], partial(refit, fit, specification=counted)
    if evidence.customers.design.is_late:
        yield "customers who are older than the log", partial(as_if_complete, fit)


def _with_books_muted(fit: FittedModel) -> FittedModel:
    evidence = fit.require_evidence()
    if not (books := evidence.model.books):
        return fit
    errors, level_error = (_MUTED,) * len(books.errors), books.level_error and _MUTED
    plain = evidence.specification.without(Telescoping, Silence)
    return refit(fit, replace(books, errors=errors, level_error=level_error), specification=plain)


def _notes(subject: str, valuation: Valuation, without: Valuation) -> list[str]:
    """Return a sentence on each headline figure that moves notably, or none."""
    has_money = all("value_5y" in each.draws["new_customer"] for each in (valuation, without))
    figures = {
        ("new_customer", "value_5y" if has_money else "purchases_5y"): (
            f"a new customer's {'value' if has_money else 'repeat purchases'}"
        ),
        ("per_customer", "purchases"): "existing customers' purchases",
    }
    moves = []
    for (group, name), words in figures.items():
        own, other = (max(float(each.draws[group][name]), 1e-12) for each in (valuation, without))
        if abs(np.log(own / other)) > np.log1p(NOTABLE):
            moves.append(
                f"{'raises' if own > other else 'lowers'} {words} by {abs(own / other - 1):.0%}"
            )
    return [f"{subject} {', and '.join(moves)}."] if moves else []
