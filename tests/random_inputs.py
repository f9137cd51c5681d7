"""Small, odd data sets with options to match, for the tests and the benchmarks."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from surveyclv.questionnaire import load
from surveyclv.simulation import AS_OF, Business, order_log, simulate_population, simulate_survey


class Case(NamedTuple):
    table: pd.DataFrame
    is_log: bool
    reading: list
    model: list
    value: list
    books: list


def random_case(seed):
    rng = np.random.default_rng(seed)
    make = (survey, log, summary, survey, log, customer_list)[seed % 6]
    table, reading = make(rng, round(spread(rng, 1, 300)))
    model = some(rng, {"--model": ["bg-nbd", "recency-only", "interval"], "--prior": ["none"]})
    value = some(rng, {"--spend": [40], "--discount": [0, "60%"], "--horizon": ["1d", "30y"]})
    books = some(rng, {"--orders-last-year": [1, 5000], "--active-customers": [900]})
    return Case(table, make is log, reading, model, value, books)


def spread(rng, low, high, size=None):
    return np.exp(rng.uniform(np.log(low), np.log(high), size))


def population(rng, size):
    params = dict(zip(("r", "s"), spread(rng, 0.1, 5, 2), strict=True))
    params |= {"alpha": spread(rng, 1, 300), "beta": spread(rng, 0.3, 3000)}
    return simulate_population(size, Business(params, spread(rng, 5, 4000)), rng.integers(1e6))


def survey(rng, size):
    questionnaire = load(rng.choice(["minimal", "ordinary", "fast", "slow"]))
    table = simulate_survey(population(rng, size), questionnaire).table(worded=True)
    for question in questionnaire.questions.values():
        if question.options and rng.random() < 0.2:
            labels = [option.label for option in question.options]
            table[question.text] = rng.choice(rng.choice(labels, rng.integers(1, 5)), size)
    if rng.random() < 0.3:
        table["weight"] = spread(rng, 1, rng.choice([3, 1e3, 1e12]), size)
    return table, some(rng, {"--by": ["segment"], "--screened": ["12m", "3y"]})


def log(rng, size):
    table = order_log(population(rng, size))
    table = table.iloc[rng.choice([0, 0, len(table) // 2]) :]
    if rng.random() < 0.3:
        table["amount"] *= rng.choice([1, 1, 0, -1, 1e4], len(table))
    return table, some(rng, {"--opened": ["1990-01-01", "2014-06-30"], "--as-of": ["2028-01-01"]})


def summary(rng, size):
    T = spread(rng, 0.2, 2000) * rng.random(size) ** rng.integers(2)
    x = rng.poisson(spread(rng, 0.1, 500) * rng.gamma(spread(rng, 0.2, 50), size=size) / 5)
    t_x = (x > 0) * T * rng.random(size) ** spread(rng, 1e-3, 10)
    table = pd.DataFrame({"x": x, "t_x": t_x, "T": T})
    return table.drop(columns=["x"] * (rng.random() < 0.3)), ["--unit", rng.choice(["day", "week"])]


def customer_list(rng, size):
    people = population(rng, size)
    days = {"first_purchase": people.first, "last_purchase": people.last}
    table = pd.DataFrame(
        {name: np.datetime64(AS_OF) - t.astype(int).astype("m8[D]") for name, t in days.items()}
    )
    table.loc[rng.random(size) < rng.choice([0, 0.3]), "last_purchase"] = pd.NaT
    return table, some(rng, {"--records-start": ["2025-01-01"]})


def some(rng, choices):
    chosen = [option for option in choices if rng.random() < 0.2]
    return [word for option in chosen for word in (option, rng.choice(choices[option]))]
