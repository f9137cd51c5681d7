"""What a backtest's tables come to, in plain words."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from surveyclv.units import describe_roughly

_LAST_YEAR = "the same period last year"
_FAR_TOO_LOW = 0.25


def on_methods(methods: pd.DataFrame, customers: int) -> str:
    """Return which method came closest at the latest cutoff, from `Backtest.methods`."""
    table = methods.dropna(subset="forecast")
    if table.empty:
        return "No method has a forecast. The notes on the methods say why."
    actual = table["actual"].iloc[0]
    if not actual:
        return "None of these customers bought again after the cutoff."
    # The default comes first, and so wins a tie with the published model that it may equal.
    total, each = (table.iloc[table[miss].abs().round(4).argmin()] for miss in ("error", "rmse"))
    return (
        f"The {customers:,} customers made {actual:,.0f} purchases after the cutoff. "
        f"Closest in total: {total['title']} ({total['error']:+.1%}). "
        f"Closest customer by customer: {each['title']} (RMSE {each['rmse']:.2f})."
    )


def on_rolling(rolling: pd.DataFrame) -> str:
    """Return how the default method did over all the cutoffs, from `Backtest.rolling`."""
    fitted = rolling.dropna(subset="forecast")
    if fitted.empty:
        return f"There is no forecast to test. {rolling['note'].iloc[-1]}"
    sentences = list(_on_one(fitted) if len(rolling) == 1 else _on_several(fitted))
    if "flat_churn_error" in fitted:
        own, flat = fitted[["error", "flat_churn_error"]].abs().mean()
        sentences.append(
            f"Its mean miss was {own:.1%}, against {flat:.1%} for one flat rate of churn."
        )
    if refused := len(rolling) - len(fitted):
        sentences.append(f"At {_cutoffs(refused)} more, no model could be fitted.")
    return " ".join(sentences)


def of_business(rolling: pd.DataFrame) -> pd.DataFrame:
    """Return the whole business's columns, under the names that existing customers' have."""
    own = rolling.filter(regex="^business_").rename(columns=lambda name: name.partition("_")[2])
    return own.join(rolling[["horizon_days"]]).dropna(subset="forecast")


def on_business(rolling: pd.DataFrame) -> Iterator[str]:
    """Yield how often the whole business's range held, and how last year's figure did."""
    if (found := of_business(rolling).dropna(subset="error")).empty:
        return
    count = len(found)
    held = f"held at {found['held'].sum()} of {count} cutoffs"
    if count == 1:
        held = "held" if found["held"].all() else "did not hold"
    typically = "typically " * (count > 1)
    yield (
        f"For the whole business's {found['unit'].iloc[-1]}, with new customers, the range {held}, "
        f"and the forecast was {typically}off by {found['error'].abs().median():.1%}."
    )
    if len(both := found.dropna(subset="last_year_error")):
        own, other = np.median(both[["error", "last_year_error"]].abs(), axis=0)
        where = f", where ours was {own:.1%}" * (len(both) < count)
        yield f"“The same as last year” was {typically}off by {other:.1%}{where}."


def _on_one(rolling: pd.DataFrame) -> Iterator[str]:
    row = rolling.iloc[0]
    yield (
        f"The forecast for {_ahead(rolling)} was {row['forecast']:,.0f} purchases, with a 95% "
        f"range of {row['low']:,.0f} to {row['high']:,.0f}. There were {row['actual']:,.0f}, so "
        f"the range {'held' if row['held'] else 'did not hold'}."
    )
    if pd.notna(row["last_year_forecast"]):
        closer = "The forecast" if _is_closer(rolling).all() else "That"
        yield f"In {_LAST_YEAR} there were {row['last_year_forecast']:,.0f}. {closer} was closer."


def _on_several(rolling: pd.DataFrame) -> Iterator[str]:
    count, errors = len(rolling), rolling["error"].dropna()
    yield (
        f"Forecasting {_ahead(rolling)} ahead, the 95% range held at {rolling['held'].sum()} of "
        f"{_cutoffs(count)}."
    )
    if len(errors):
        lean = ""
        if len(errors) > 2 and (errors > 0).nunique() == 1:
            lean = f", and always too {'high' if errors.iloc[0] > 0 else 'low'}"
        yield f"The forecast was typically off by {errors.abs().median():.1%}{lean}."
    both = rolling.dropna(subset="last_year_error")
    if len(both):
        own, other = both[["error", "last_year_error"]].abs().median()
        which = "" if len(both) == count else " with a figure for last year"
        yield (
            f"It was closer than {_LAST_YEAR} at {_is_closer(both).sum()} of "
            f"{_cutoffs(len(both))}{which}, with a typical miss of {own:.1%} against {other:.1%}."
        )
        if len(both) > 1 and (both["last_year_error"] < -_FAR_TOO_LOW).all():
            yield "Last year's figure was always far too low, as it is when a business grows fast."
    gaps = np.diff(rolling.index.to_numpy()) / np.timedelta64(1, "D")
    if (gaps < 0.9 * rolling["horizon_days"].to_numpy()[:-1]).any():
        yield "The periods overlap, so one unusual stretch can count against several."


def _is_closer(rolling: pd.DataFrame) -> "pd.Series[bool]":
    misses = rolling[["forecast", "last_year_forecast"]].sub(rolling["actual"], axis=0).abs()
    return misses["forecast"] < misses["last_year_forecast"]


def _ahead(rolling: pd.DataFrame) -> str:
    shortest, longest = map(describe_roughly, rolling["horizon_days"].agg(["min", "max"]))
    return longest if shortest == longest else f"{shortest} to {longest}"


def _cutoffs(count: int) -> str:
    return f"{count} cutoff{'s' * (count != 1)}"
