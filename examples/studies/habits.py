"""Measure the bias and the noise of answers to "how often?" against the same people's records.

    python -m examples.studies.habits SURVEY RECORDS

SURVEY is any survey that `surveyclv.read` takes, with IDs. RECORDS is a CSV file with customer_id,
and with order_days_365d and lines_365d for the year before: the days with an order, and the item
lines. True orders lie between the two. Any column coverage is the share of lines on record.
"""

import argparse

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import ndtr

import surveyclv as sc


def bias_and_noise(low, high, orders):
    """Return the stated pace over the true one, and the SD of its log, from its bands."""
    # A year's orders show the rate itself only to within their own chance.
    rate, chance = orders + 0.5, 1 / (orders + 1)

    def loss(logs):
        bias, noise = np.exp(logs)
        centre, spread = np.log(bias * rate) - noise**2 / 2, np.sqrt(noise**2 + chance)
        below, above = (ndtr((np.log(edge + 1e-300) - centre) / spread) for edge in (low, high))
        return -np.log(above - below + 1e-300).sum()

    return np.exp(minimize(loss, [0, 0], method="Nelder-Mead").x)


def main(survey, records):
    customers = sc.read(survey)
    known = pd.read_csv(records, dtype={"customer_id": str}).set_index("customer_id")
    known = known.loc[customers.id.astype(str)]
    days, lines = known.order_days_365d, known.lines_365d / known.get("coverage", 1)
    readings = {"days": days, "between": np.sqrt(days * lines), "lines": lines}
    table = pd.DataFrame(
        [
            (each.mean(), *bias_and_noise(customers.pace_min, customers.pace_max, each.to_numpy()))
            for each in readings.values()
        ],
        index=list(readings),
        columns=["a year", "bias", "noise"],
    )
    print(table.round(2).to_string())
    print(f"SD of PACE_BIAS = {np.sqrt(np.mean(np.log(table.bias) ** 2)):.2f}")
    print(f"PACE_NOISE = {table.noise.median():.2f}")
    print("We give", sc.analyse(customers).figures["per_customer"]["purchases"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("survey")
    parser.add_argument("records")
    main(**vars(parser.parse_args()))
