"""The main job on real purchases: CDNOW's 23,570 customers, as if they had answered a survey.

The purchases are real, and the answers are worked out from them with perfect recall.
Run it with `python -m examples.cdnow_survey`.
"""

import json
import subprocess
import sys
import tempfile
from importlib.metadata import distribution
from pathlib import Path

import pandas as pd

import surveyclv as sc

OPENED, END = pd.Timestamp("1997-01-01"), pd.Timestamp("1998-06-30")
MONTH = 30.4375
LAST_PURCHASE = {
    "Less than 1 week ago": 7,
    "1 to 2 weeks ago": 14,
    "2 weeks to 1 month ago": MONTH,
    "1 to 2 months ago": 2 * MONTH,
    "2 to 3 months ago": 3 * MONTH,
    "3 to 6 months ago": 6 * MONTH,
    "6 to 9 months ago": 9 * MONTH,
    "More than 9 months ago": float("inf"),
}
"""Each answer, and the days ago at which it ends."""


def cdnow_orders(sample: bool = False) -> pd.DataFrame:
    """Fader and Hardie's CDNOW data, or their tenth of it, from where `lifetimes` installs them."""
    folder = distribution("lifetimes").locate_file("lifetimes/datasets")
    orders = pd.read_csv(
        Path(str(folder), "CDNOW_sample.txt" if sample else "CDNOW_master.txt"),
        sep=r"\s+",
        header=None if sample else 0,
        names=["customer_id", *["number"] * sample, "date", "cds", "amount"],
        parse_dates=["date"],
        date_format="%Y%m%d",
    )
    return orders[["customer_id", "date", "amount"]]


def answers(orders: pd.DataFrame, as_of: pd.Timestamp) -> pd.DataFrame:
    dates = orders[orders["date"] <= as_of].groupby("customer_id")["date"]
    first, last = dates.min(), dates.max()
    edges, labels = [0, *LAST_PURCHASE.values()], list(LAST_PURCHASE)
    return pd.DataFrame(
        {
            "When did you first buy from us?": first.dt.strftime("%B %Y"),
            "When did you last buy from us?": pd.cut(
                (as_of - last).dt.days, edges, right=False, labels=labels
            ),
            "Have you bought from us more than once?": (last > first).map(
                {True: "Yes", False: "No"}
            ),
        }
    )


def compare(orders: pd.DataFrame, as_of: pd.Timestamp, folder: Path) -> dict[str, float]:
    """Purchases from `as_of` to the end of the data: those made, and each forecast of them."""
    horizon, survey = f"{(END - as_of).days}d", folder / f"cdnow_{as_of.date()}.csv"
    answers(orders, as_of).to_csv(survey, index=False)
    options = ["--as-of", as_of.date(), "--opened", OPENED.date(), "--horizon", horizon, "--json"]
    command = [
        sys.executable,
        "-m",
        "surveyclv",
        "report",
        survey,
        "-o",
        survey.with_suffix(".xlsx"),
    ]
    run = subprocess.run([*map(str, command + options)], capture_output=True, check=True)
    forecast = json.loads(run.stdout)["total"]["purchases"]

    customers = sc.read(orders, as_of=as_of.date())
    later = orders[orders["date"] > as_of].drop_duplicates(["customer_id", "date"])
    return {
        "actual": len(later),
        "survey": forecast["estimate"],
        "survey_low": forecast["low"],
        "survey_high": forecast["high"],
        "full_log": sc.fit(customers).predict(customers, horizon=horizon)["purchases"].sum(),
    }


def main() -> None:
    orders = cdnow_orders()
    with tempfile.TemporaryDirectory() as folder:
        days = map(pd.Timestamp, ("1997-12-31", "1997-09-30"))
        table = pd.DataFrame({day.date(): compare(orders, day, Path(folder)) for day in days}).T
    errors = table[["survey", "full_log"]].div(table["actual"], axis=0) - 1
    errors = errors.map("{:+.1%}".format).add_suffix("_error")
    print(table.round().astype(int).join(errors).to_string())


if __name__ == "__main__":
    main()
