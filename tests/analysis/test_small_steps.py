"""A small change in the input makes a small change in the answer, on businesses drawn at random.

SURVEYCLV_FUZZ sets how many are drawn of each kind of input.
"""

import os
from dataclasses import dataclass
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

import surveyclv as sc
from surveyclv.simulation import (
    AS_OF,
    Business,
    Faults,
    order_log,
    simulate_population,
    simulate_survey,
)
from surveyclv.units import YEAR

SEEDS = range(int(os.environ.get("SURVEYCLV_FUZZ", 1)))
KINDS = ("survey", "list", "log", "late log")
DAY = timedelta(1)
SMALL = np.log(1.05)
# The ends of a range are also subject to the chance in 1,000 draws.
SMALL_IN_WIDTH = np.log(1.15)


@dataclass(frozen=True)
class Case:
    kind: str
    table: pd.DataFrame
    orders: pd.DataFrame
    """Every order that the business had."""
    options: dict

    def analysed(self, table=None, **changes):
        return sc.analyse(self.table if table is None else table, **self.options | changes)

    def books(self, factor=1.0):
        months = self.orders.groupby(self.orders["date"].dt.strftime("%Y-%m")).size()[-36:]
        return pd.DataFrame({"month": months.index, "orders": (factor * months.to_numpy()).round()})


def business(rng):
    r, s, weeks_between, weeks_stayed = np.exp(
        rng.uniform(*np.log([[0.5, 0.4, 6, 30], [3, 1.5, 30, 200]]))
    )
    return Business(
        {"r": r, "alpha": r * weeks_between, "s": s, "beta": s * weeks_stayed},
        open_days=rng.uniform(4, 8) * YEAR,
        growth=rng.uniform(-0.1, 0.3),
        seasonality=rng.choice([0, 0.2, 0.5]),
        peak_days_ago=rng.uniform(0, YEAR),
        regularity=rng.choice([1, 1, 1.6, 3]),
    )


def first_and_last(orders):
    dates = orders.groupby("customer_id")["date"]
    return dates.agg(first_purchase="min", last_purchase="max").reset_index()


@pytest.fixture(scope="module", params=[(k, s) for s in SEEDS for k in KINDS], ids=str)
def case(request):
    kind, seed = request.param
    rng = np.random.default_rng([seed, KINDS.index(kind)])
    story = business(rng)
    people = simulate_population(8000 if kind == "survey" else 900, story, seed)
    orders = order_log(people)
    options = {"as_of": AS_OF, "opened": story.opened(), "spend": 40}
    if kind == "survey":
        faults = Faults(at_till=rng.choice([0, 0.03]), count_factor=rng.choice([1, 1.2]))
        table = simulate_survey(people, "ordinary", 800, faults=faults, seed=seed).table()
    elif kind == "list":
        table = first_and_last(orders)
    else:
        table = orders if kind == "log" else orders[orders["date"] >= "2023-07-01"]
        options = {"as_of": AS_OF}
    return Case(kind, table, orders, options)


@pytest.fixture(scope="module")
def before(case):
    return case.analysed()


def headline(analysis):
    return analysis.figures["new_customer"]["value_5y"], analysis.figures["per_customer"][
        "purchases"
    ]


def assert_alike(one, other, implied=0.0):
    for own, theirs in zip(headline(one), headline(other), strict=True):
        assert abs(np.log(own.estimate / theirs.estimate)) < SMALL + implied
        assert abs(np.log(own.high / own.low * theirs.low / theirs.high)) < SMALL_IN_WIDTH


def test_every_date_a_day_later(case, before):
    dates = case.table.select_dtypes("datetime")
    later = {name: case.options[name] + DAY for name in {"as_of", "opened"} & set(case.options)}
    assert_alike(before, case.analysed(case.table.assign(**dates + DAY), **later))


def test_a_day_less_of_data(case, before):
    if case.kind == "survey":
        shorter = case.table.iloc[:-8]
    elif case.kind == "list":
        shorter = first_and_last(case.orders[case.orders["date"] < str(AS_OF)])
    else:
        shorter = case.table
    as_of = AS_OF if case.kind == "survey" else AS_OF - DAY
    assert_alike(before, case.analysed(shorter, as_of=as_of))


def test_one_answer_retyped(case, before):
    table, column = case.table.copy(), "date" if "log" in case.kind else "last_purchase"
    if case.kind == "survey":
        row = table.index[table[column].str.contains("1.+3 months")][0]
        table.loc[row, column] = "2025-11-03"
    else:
        table.loc[table.index[len(table) // 2], column] += 9 * DAY
    assert_alike(before, case.analysed(table))


def test_segments_that_mean_nothing(case, before):
    ids = case.table["id" if case.kind == "survey" else "customer_id"]
    letters = np.random.default_rng(0).choice(list("ABC"), ids.max() + 1)[ids]
    split = case.analysed(case.table.assign(letter=letters), by="letter")
    assert_alike(before, split)
    own, theirs = (each.figures["total"]["clv"].estimate for each in (before, split))
    assert abs(np.log(own / theirs)) < SMALL
    assert_scores_add_up(split)


def test_three_percent_more_in_the_books(case):
    size = {"customer_count": case.orders["customer_id"].nunique()}
    true, more = (case.analysed(books=case.books(factor), **size) for factor in (1, 1.03))
    assert_alike(true, more, implied=np.log(1.03))
    assert_scores_add_up(more)


def test_opened_a_month_earlier(case, before):
    opened = case.options.get("opened") or case.orders["date"].min().date()
    stated = before if "opened" in case.options else case.analysed(opened=opened)
    assert_alike(stated, case.analysed(opened=opened - 31 * DAY))


def test_scores_add_up_to_the_total(before):
    assert_scores_add_up(before)


def assert_scores_add_up(analysis):
    scores, total = analysis.scores, analysis.figures["total"]
    for name in ("purchases", "value", "clv"):
        assert (scores[name] * scores.get("weight", 1)).sum() == pytest.approx(
            total[name].estimate, rel=0.005
        )
    assert (scores["p_buy"] <= scores["purchases"]).all()
