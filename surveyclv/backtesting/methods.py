"""The ways of forecasting that a backtest compares. None sees anything after the cutoff."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.backtesting.split import Split
from surveyclv.backtesting.survey import answers, suitable_questionnaire
from surveyclv.customers import Customers
from surveyclv.errors import SurveyCLVError
from surveyclv.inference.fitting import fit
from surveyclv.inference.result import Fit
from surveyclv.models.process import Span
from surveyclv.models.spend import fit_spend
from surveyclv.questionnaire import Questionnaire, load
from surveyclv.units import WEEK, describe_span

_NAIVELY = "It takes each customer's first recorded order for their first ever."


@dataclass(frozen=True, eq=False)
class Method:
    name: str
    title: str
    notes: tuple[str, ...] = ()
    purchases: Floats | None = None
    """Each customer's forecast. None where there is none, and then a note says why."""
    spend: Floats | None = None
    """Each customer's expected spend on one purchase."""
    fit: Fit | None = None
    is_naive: bool = False
    """Fitted to `Split.naive`."""


def methods(split: Split, spend: Floats | None, survey: Questionnaire | None) -> Iterator[Method]:
    """Every method, starting with the one that `fit` would choose."""
    customers = split.customers
    main = "Legacy Pareto/NBD" if split.is_legacy else "Pareto/NBD"
    yield _fitted(split, Method("pareto-nbd", main, spend=spend), lambda: fit(customers))
    if split.is_legacy:
        naive = Method("naive", "Naive Pareto/NBD", (_NAIVELY,), spend=spend, is_naive=True)
        yield _fitted(split, naive, lambda: fit(split.naive))

    # The other models need to know when each customer began.
    is_naive = bool(customers.first_unrecorded.any())
    dated, notes = (split.naive, (_NAIVELY,)) if is_naive else (customers, ())
    for model, title in (("recency-only", "Recency-only"), ("bg-nbd", "BG/NBD")):
        method = Method(model, title, notes, spend=spend, is_naive=is_naive)
        yield _fitted(split, method, lambda: fit(dated, model=model))  # noqa: B023 (called at once)
    yield _surveyed(split, dated, Method("survey", "Survey", notes, is_naive=is_naive), survey)
    yield _last_period(split, spend)


def own_spend(split: Split, fallback: Floats) -> Floats:
    """Each customer's own average on record, or the `fallback` where they have none."""
    return np.where(np.isnan(split.customers.spend_min), fallback, split.customers.spend_min)


def _fitted(split: Split, method: Method, make_fit: Callable[[], Fit]) -> Method:
    try:
        result = make_fit()
    except SurveyCLVError as error:
        return replace(method, notes=(f"It could not be fitted. {error}",))
    evidence = result.require_evidence()
    scores = result.outlook.on(evidence.likelihood.customers)
    ahead = scores.purchases([Span(split.days_after / WEEK)])[0, 0, evidence.places]
    purchases = np.zeros(len(split.customers))
    # Those with no purchase on record do not exist for a naive fit.
    purchases[~np.isnan(split.first_recorded) if method.is_naive else slice(None)] = ahead
    return replace(method, purchases=purchases, fit=result, notes=(*method.notes, *result.notes))


def _surveyed(
    split: Split, dated: Customers, method: Method, questionnaire: Questionnaire | None
) -> Method:
    is_asked = ~np.isnan(split.first_recorded) if method.is_naive else slice(None)
    which = "given"
    if questionnaire is None:
        which = suitable_questionnaire(dated)
        questionnaire = load(which)
    recent = split.count((split.days_ago >= 0) & (split.days_ago < questionnaire.count_days))
    spend = split.customers.spend_min
    note = f"Every customer answers the {which} questionnaire from the log, with perfect recall."
    method = replace(method, notes=(note, *method.notes))
    if "spend" in questionnaire.questions and split.revenue is not None:
        said = replace(split.customers, spend_count=np.broadcast_to(np.nan, len(spend)))
        model = fit_spend(said)
        method = replace(method, spend=model.expected(said) if model else None)
    return _fitted(
        split,
        method,
        lambda: fit(answers(dated, questionnaire, recent[is_asked], spend[is_asked])),
    )


def _last_period(split: Split, spend: Floats | None) -> Method:
    days = min(split.days_after, split.days_before)
    is_repeat = split.days_ago < split.customers.first_min[split.buyer]
    repeats = split.count(is_repeat & (split.days_ago >= 0) & (split.days_ago < days))
    scaled = f", scaled up to {describe_span(split.days_after)}" if days < split.days_after else ""
    return Method(
        "last-period",
        "Same as the last period",
        (f"It is each customer's repeat purchases in the last {describe_span(days)}{scaled}.",),
        purchases=repeats * (split.days_after / days),
        spend=None if spend is None else own_spend(split, spend),
    )
