"""The models that a backtest compares. None sees anything after the cutoff."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from surveyclv.analysis.entry import analyse
from surveyclv.arrays import Floats, Ints
from surveyclv.backtesting.method import AnySplit, Method
from surveyclv.backtesting.period_split import PeriodSplit
from surveyclv.backtesting.split import Split, calendar_of
from surveyclv.data.answer import Band
from surveyclv.data.customers import Customers
from surveyclv.errors import InputError, SurveyCLVError
from surveyclv.fitting.entry import fit
from surveyclv.inference.choice import Choice
from surveyclv.model.processes.process import PUBLISHED, Published
from surveyclv.model.spend import fit_spend
from surveyclv.questionnaire import Questionnaire, load
from surveyclv.units import MONTH, WEEK

_ORDER = ("complete records", "dates", "whole histories", "answers")
# Where a row goes by another name or title than its model.
_ROWS = {"recency-only": ("recency-only", "Recency-only"), "interval": ("survey", "Survey")}
_BRIDGES_GAPS = "pareto-nbd"
_NAIVELY = "It takes each customer's first recorded order for their first ever."
_LATE = "It finds that the log begins after the business did, and allows for older customers."


def default(split: AnySplit, choice: Mapping[str, Any], by_customer: bool = True) -> Method:
    """Return what `report` would have said on the day of the cutoff, given the same options."""
    is_usual = Choice.of(**choice) == Choice.of()
    method = Method("default", "Default" if is_usual else "Your choice")
    try:
        analysis = analyse(split.customers, horizon=f"{split.days_after}d", **choice)
        fitted, customers = analysis.fit, analysis.customers
        is_late = customers.first_unrecorded.sum() > split.customers.first_unrecorded.sum()
        notes = (*[_LATE] * bool(is_late), *fitted.notes)
        total, business = analysis.figures["total"]["purchases"], analysis.business.figures
        found = replace(method, notes=notes, total=total, business=business)
        if not by_customer:
            return found
        spend = fitted.spend_of(customers, analysis.assumptions.spend)
        return replace(found.by(fitted, split), spend=spend)
    except SurveyCLVError as error:
        return method.refused(error)


def published(split: Split, spend: Floats | None, survey: Questionnaire | None) -> Iterator[Method]:
    """Yield every model that `--model` can name, each exactly as published."""
    # Dates alone can bridge a gap in the records if sign-ups are known. A whole history cannot.
    lacks_dates = bool(split.customers.first_unrecorded.any())
    is_naive = dict(zip(_ORDER, (False, lacks_dates, split.is_legacy, lacks_dates), strict=True))
    models = (model for model, _ in PUBLISHED.values() if model.reads in _ORDER)
    for model in sorted(models, key=lambda model: _ORDER.index(model.reads)):
        name, title = _ROWS.get(model.name, (model.name, model.title[0].upper() + model.title[1:]))
        method = Method(name, title, spend=spend, is_naive=is_naive[model.reads])
        if model.reads == "answers":
            yield _surveyed(split, method, model, survey)
        elif model.name == _BRIDGES_GAPS and split.is_legacy:
            yield _fitted(split, replace(method, title=f"Legacy {title}"), model)
            naive = replace(method, name="naive", title=f"Naive {title}", is_naive=True)
            yield _fitted(split, naive, model)
        else:
            yield _fitted(split, method, model)


def _fitted(
    split: Split,
    method: Method,
    model: Published,
    observe: Callable[[Customers], Customers] = lambda customers: customers,
) -> Method:
    customers = split.naive if method.is_naive else split.customers
    try:
        fitted = fit(observe(customers), model=model.name)
        notes = (*method.notes, *[_NAIVELY] * method.is_naive, *fitted.notes)
        return replace(method.by(fitted, split), notes=notes)
    except SurveyCLVError as error:
        return method.refused(error)


def _surveyed(
    split: Split, method: Method, model: Published, given: Questionnaire | None
) -> Method:
    name = "given" if given else suitable_questionnaire(split.naive)
    questionnaire, spend = given or load(name), None
    if "spend" in questionnaire.questions and split.revenue is not None:
        stated = replace(split.customers, spend_count=np.broadcast_to(np.nan, len(split.revenue)))
        spend = spend_model.expected(stated) if (spend_model := fit_spend(stated)) else None
    note = f"Every customer answers the {name} questionnaire from the log, with perfect recall."
    count = split.count(questionnaire.count_days)[method.seen(split)]
    return _fitted(
        split,
        replace(method, notes=(note,), spend=spend),
        model,
        lambda customers: answers(customers, questionnaire, count),
    )


def published_by_period(split: PeriodSplit) -> Iterator[Method]:
    """Yield the published models for subscribers, or else for those who give by the period."""
    ways = [(Method("subscription", "Shifted beta-geometric"), "subscription", True)]
    if not split.cycle.is_contract:
        note = f"It sees only each customer's first and last {split.cycle.name}."
        recency = Method("recency-only", "Recency-only BG/BB", (note,))
        ways = [(Method("bg-bb", "BG/BB"), "bg-bb", True), (recency, "bg-bb", False)]
    for method, model, counts in ways:
        try:
            yield method.by(fit(split.customers, model=model, counts=counts), split)
        except SurveyCLVError as error:
            yield method.refused(error)


def suitable_questionnaire(customers: Customers) -> str:
    """Return the name of the shipped questionnaire that suits a typical repeat buyer's pace."""
    watched, repeats = customers.first_min - customers.last_min, customers.count_min - 1
    gaps = watched[repeats > 0] / repeats[repeats > 0]
    usual_gap = np.median(gaps) if len(gaps) else MONTH
    return "fast" if usual_gap < 3 * WEEK else "slow" if usual_gap > 9 * MONTH else "ordinary"


def answers(customers: Customers, questionnaire: Questionnaire, recent_count: Ints) -> Customers:
    """Return the answers that customers with known first purchases would give truly.

    `recent_count` is their recorded purchases in the period that it asks about. Whatever the
    records cannot tell is left unanswered.
    """
    asked, recorded_days = questionnaire.questions, customers.counted_days
    first_min, first_max = _banded(questionnaire, "first_purchase", customers.first_min)
    last_min, last_max = _banded(questionnaire, "last_purchase", customers.last_min)
    is_dormant = np.isinf(customers.last_max)
    facts = {"repeat": customers.repeat} if "repeat" in asked else {}
    if "count" in asked:
        is_known = questionnaire.count_days <= recorded_days
        fewest, most = _banded(questionnaire, "count", recent_count)
        facts["count_min"] = np.where(is_known, fewest, 0)
        facts["count_max"] = np.where(is_known, most, np.inf)
        facts["counted_days"] = np.where(is_known, questionnaire.count_days, np.inf)
    return Customers.of(
        first_min=first_min,
        first_max=np.minimum(first_max, customers.first_max.max() + 1),
        last_min=np.where(is_dormant, recorded_days, last_min),
        last_max=np.where(is_dormant, np.inf, np.minimum(last_max, recorded_days)),
        screened_days=customers.screened_days,
        audit=calendar_of(customers),
        **facts,  # type: ignore[arg-type]  # mypy takes the keys for named parameters
    )


def _banded(questionnaire: Questionnaire, role: str, facts: Floats | Ints) -> tuple[Floats, Floats]:
    """Return the bounds of the option that holds each fact."""
    question = questionnaire.questions.get(role)
    meanings = [option.meaning for option in question.options] if question else []
    bands = sorted((band.low, band.high) for band in meanings if isinstance(band, Band))
    lows, highs = np.array([(-np.inf, -np.inf), *bands]).T
    chosen = np.searchsorted(lows, facts, side="right") - 1
    low, high = lows[chosen], highs[chosen]
    if (facts > high).any():
        raise InputError(
            f"No option of the question {role} holds {facts[facts > high][0]:,.0f}. "
            "Give each option its meaning, with times as spans ago, and leave no gaps."
        )
    return low, high
