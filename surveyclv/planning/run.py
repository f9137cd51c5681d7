"""From a questionnaire and a guess at the business to a plan."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd

from surveyclv.arrays import Floats
from surveyclv.data.customers import Customers
from surveyclv.errors import InputError
from surveyclv.files import PathLike
from surveyclv.fitting.fit import Fit
from surveyclv.forecast.assumptions import LOWEST_DISCOUNT, Assumptions
from surveyclv.inference.resolution import NOTABLE, Resolution
from surveyclv.ingest.options import ReadOptions
from surveyclv.options import command, option
from surveyclv.planning.answers import alternatives, expected_answers, name_of
from surveyclv.planning.business import NOTHING, ORDERS, TrueBusiness, kinds_of_knowledge
from surveyclv.planning.precision import FIGURES, Precision
from surveyclv.planning.result import Plan
from surveyclv.questionnaire import load
from surveyclv.questionnaire.loading import Source
from surveyclv.threads import single_threaded
from surveyclv.units import YEAR, parse_change, parse_share, parse_span

SIZES = (100, 300, 1000, 3000, 10_000)
MOST_RESPONSES = 10_000_000
# What each figure of the main tables takes as known.
_HEADLINE = dict.fromkeys(FIGURES, NOTHING) | {"calibrated_total": ORDERS}


@single_threaded
def plan(
    questionnaire: Source = "ordinary",
    *,
    fit: Fit | PathLike | None = None,
    buys_every: str | None = None,
    stays: str | None = None,
    opened: date | str | None = None,
    growth: float | str = 0.0,
    screened: str | None = None,
    recruited: str | None = None,
    responses: int | Sequence[int] = SIZES,
    target: float | str = 0.2,
    horizon: str = "12m",
    discount: float | str = 0.1,
) -> Plan:
    """Say how precise a survey will be. What is not given is as at CDNOW, open five years.

    Args:
        questionnaire: A shipped one's name, or a file.
        fit: An earlier fit or its file, in place of the next two.
        buys_every: The time between purchases at active customers' average rate, such as "6w".
        stays: The time after which half of new customers have left, such as "18m".
        opened: The first day that anyone could buy.
        growth: Yearly growth in new customers.
        screened: Only those who bought within this time will be asked.
        recruited: Who will be asked: "list", "current" or "purchase". By default, whom the
            questionnaire is for.
        responses: The numbers of usable responses to try.
        target: The margin of error to reach, such as "20%".
        horizon, discount: As for `Fit.predict`.
    """
    sizes, wanted = _sizes(responses), parse_share(target, option("target"))
    assumptions = Assumptions.of(horizon, discount, spend=1)
    if not wanted or assumptions.discount < LOWEST_DISCOUNT:
        raise InputError(f"To plan, {option('target')} and {option('discount')} must be above 0.")
    if fit and (buys_every or stays):
        raise InputError(
            f"Give either {option('fit')}, or {option('buys_every')} and {option('stays')}."
        )
    today, asked = date.today(), load(questionnaire)
    options = ReadOptions.parse(as_of=today, opened=opened, recruited=recruited)
    if (options.recruited or asked.recruited) == "mailing":
        raise InputError(
            "A plan cannot allow for a mailing list's lean to regulars. For a fair sample's "
            f"margins, which are narrower, give {option('recruited', 'list')}."
        )
    asked = replace(asked, recruited=options.recruited or asked.sample)
    if screened and asked.sample == "purchase":
        raise InputError(f"People who answer as they buy cannot be {option('screened')}.")
    screened_days = parse_span(screened, option("screened")) if screened else math.inf
    open_days = max((today - options.opened).days, 1) if options.opened else 5 * YEAR
    story = (open_days, parse_change(growth, option("growth")))
    business = (
        TrueBusiness.fitted(fit, *story)
        if fit
        else TrueBusiness.described(buys_every, stays, *story)
    )

    own, questions = name_of(asked), alternatives(asked)
    answers = {name: expected_answers(q, business, screened_days) for name, q in questions.items()}
    knowledge = kinds_of_knowledge(business, answers[own])
    precision = {
        name: {
            kind: Precision.of(rows, business, knowledge[kind], assumptions)
            for kind in (knowledge if name == own else (NOTHING, ORDERS))
        }
        for name, rows in answers.items()
    }
    stderr, margin = (
        _by_size(error, precision[own], sizes) for error in (Precision.stderr, Precision.margin)
    )
    needed = [
        [each[kind].responses_for(wanted, i) for i, kind in enumerate(_HEADLINE.values())]
        for each in precision.values()
    ]
    limits = [each.limit for each in precision[own].values()]
    hint = (
        f" Give {option('buys_every')} and {option('stays')}, or {option('fit')}, to describe "
        "yours."
    )
    return Plan(
        business=business.in_words() + hint * (not (fit or buys_every or stays)),
        params=business.params,
        target=wanted,
        stderr=_headline(stderr),
        margin=_headline(margin),
        needed=pd.DataFrame(
            needed, pd.Index(list(questions), name="questions"), [*FIGURES], "Int64"
        ),
        asked=own,
        known_stderr=stderr,
        known_margin=margin,
        limit=pd.DataFrame(limits, pd.Index(list(knowledge), name="known"), [*FIGURES]),
        notes=tuple(_notes(business, answers[own], precision[own][NOTHING])),
    )


def _sizes(responses: int | Sequence[int]) -> list[int]:
    sizes = np.ravel(responses).tolist()
    if not sizes or not all(1 <= size <= MOST_RESPONSES for size in sizes):
        raise InputError(f"{option('responses')} must be from 1 to {MOST_RESPONSES:,}.")
    return sorted({int(size) for size in sizes})


def _by_size(
    error: Callable[[Precision, int], Floats], precision: Mapping[str, Precision], sizes: list[int]
) -> pd.DataFrame:
    index = pd.MultiIndex.from_product([list(precision), sizes], names=["known", "responses"])
    return pd.DataFrame([error(precision[kind], size) for kind, size in index], index, [*FIGURES])


def _headline(table: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({figure: table[figure][kind] for figure, kind in _HEADLINE.items()})


def _notes(business: TrueBusiness, answers: Customers, alone: Precision) -> Iterator[str]:
    """Yield what to know about the margins. `alone` is the precision with nothing else known."""
    resolution = Resolution.of(business.process, business.params, answers)
    if not answers.design.shows_leaving:
        yield (
            "These questions show how often people buy, but not how long they stay. No number of "
            "responses gives an active share or a new customer's value."
        )
    elif resolution.unresolved > NOTABLE:
        yield (
            "The bands are too coarse for how often these customers buy, and the report would "
            f"{'withhold' if resolution.is_poor else 'warn about'} its figures. Use shorter bands "
            f"and a count: {command('`surveyclv plan fast`', 'the questionnaire called “fast”')}."
        )
    if not answers.design.has_lapsed and answers.design.shows_leaving:
        yield (
            "Nobody who has left can answer, so purchases are those of the average current "
            "customer. With the customer count, they are for all who ever bought, and there is an "
            "active share."
        )
    if alone.is_assumed.any():
        yield (
            "These answers cannot tell growth from leaving. Without the books, a margin takes "
            "growth as known, and the one that no number of responses removes does not."
        )
    yield (
        "This is chance alone. Survey bias, such as misremembered answers or lapsed customers who "
        "do not reply, and the drift of a real business come on top. No number of responses "
        "removes them."
    )
    yield (
        "The spend question only turns purchases into money. Leave it out if you know your "
        f"average order, and give the report {option('spend')}."
    )
