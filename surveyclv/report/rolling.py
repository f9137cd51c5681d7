"""What is said of a backtest's forecasts and ranges, cutoff by cutoff."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from surveyclv.backtesting import Backtest
from surveyclv.backtesting.verdicts import of_business
from surveyclv.options import option
from surveyclv.report.content import ACTUAL, Block, Chart, Passage, Table
from surveyclv.report.formats import DAY, FINE_CHANGE, WHOLE

_SHORT_DAY = replace(DAY, spell=lambda day: f"{day.day} {day:%b %Y}")
_LAST_YEAR = "Last year"
_COLUMNS = {
    "cutoff": ("Cutoff", _SHORT_DAY),
    "horizon_days": ("Days ahead", WHOLE),
    "actual": (ACTUAL, WHOLE),
    "forecast": ("Forecast", WHOLE),
    "error": ("Error", FINE_CHANGE),
    "low": ("Low", WHOLE),
    "high": ("High", WHOLE),
    "held": ("Held", None),
    "last_year_forecast": (_LAST_YEAR, WHOLE),
    "last_year_error": ("Last year's error", FINE_CHANGE),
    "flat_churn_error": ("Flat churn's error", FINE_CHANGE),
}
_READING = "Error is positive where a forecast was too high. Low and High are its 95% range."
_YEAR_BEFORE = " Last year is the same dates a year earlier"


def overview(result: Backtest) -> Iterator[Block]:
    yield _summary(result)
    for table in _tables(result) if len(result.rolling) > 1 else ():
        # One column fewer fits it in a terminal.
        yield replace(table, frame=table.frame.drop(columns=_LAST_YEAR, errors="ignore"))


def blocks(result: Backtest) -> Iterator[Block]:
    yield _summary(result)
    existing, *whole = _tables(result)
    yield existing
    if result.rolling["forecast"].notna().any():
        yield _chart(existing)
    yield from whole


def _summary(result: Backtest) -> Passage:
    rolling = result.rolling
    is_fitted = rolling["forecast"].notna()
    sentences = list(filter(None, [result.summary, result.business_summary]))
    if is_fitted.any():
        refused = rolling["note"][~is_fitted]
        sentences += [f"{_SHORT_DAY.spell(day)}: {note}" for day, note in refused.items()]
        if len(rolling) == 1 and result.options["cutoff"]:
            sentences.append(
                "That is one test on one period: a promotion on either side of the cutoff moves "
                f"it. Leave out {option('cutoff')} to test several."
            )
    return Passage("What the test shows", sentences)


def _tables(result: Backtest) -> Iterator[Table]:
    title = "Purchases after each cutoff, by the customers known then"
    yield _table(
        "rolling", title, result.rolling, f"{_YEAR_BEFORE}, for the customers known before them."
    )
    if len(whole := of_business(result.rolling)):
        title = f"All {whole['unit'].iloc[-1]} after each cutoff, with new customers"
        yield _table("rolling_business", title, whole, f"{_YEAR_BEFORE}.")


def _table(name: str, title: str, rolling: pd.DataFrame, last_year: str) -> Table:
    rolling = rolling.reset_index()
    rolling["cutoff"] = rolling["cutoff"].dt.date
    rolling["held"] = rolling["held"].map({True: "Yes", False: "No"})
    if rolling["horizon_days"].nunique() == 1:
        del rolling["horizon_days"]
    columns = {
        key: kind for key, kind in _COLUMNS.items() if key in rolling.dropna(axis=1, how="all")
    }
    frame = rolling[list(columns)].set_axis([heading for heading, _ in columns.values()], axis=1)
    formats = {heading: kind for heading, kind in columns.values() if kind}
    return Table(name, title, frame, formats, _READING + last_year * (_LAST_YEAR in frame))


def _chart(table: Table) -> Chart:
    frame = table.frame.dropna(subset="Forecast").reset_index(drop=True)
    # As text, or Excel would spread the columns along a scale of days.
    frame["Cutoff"] = frame["Cutoff"].map(_SHORT_DAY.spell)
    series = [
        name for name in ("Forecast", ACTUAL, _LAST_YEAR) if name in frame.dropna(axis=1, how="all")
    ]
    formats = dict.fromkeys([*series, "Low", "High"], WHOLE)
    drawn = Table("ranges", "", frame[["Cutoff", *formats]], formats)
    title = "Each forecast and its 95% range, beside what happened"
    return Chart("ranges", title, "column", drawn, series, "Purchases", ("Low", "High"))
