"""What is said of a backtest's forecasts and ranges, cutoff by cutoff."""

from collections.abc import Iterator
from dataclasses import replace

from surveyclv.backtesting import Backtest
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
_YEAR_BEFORE = " Last year is the same dates a year earlier, for the customers known before them."


def overview(result: Backtest) -> Iterator[Block]:
    yield _summary(result)
    if len(result.rolling) > 1:
        # One column fewer fits it in a terminal.
        table = _table(result)
        yield replace(table, frame=table.frame.drop(columns=_LAST_YEAR, errors="ignore"))


def blocks(result: Backtest) -> Iterator[Block]:
    yield _summary(result)
    yield (table := _table(result))
    if result.rolling["forecast"].notna().any():
        yield _chart(table)


def _summary(result: Backtest) -> Passage:
    rolling = result.rolling
    is_fitted = rolling["forecast"].notna()
    sentences = [result.summary]
    if is_fitted.any():
        refused = rolling["note"][~is_fitted]
        sentences += [f"{_SHORT_DAY.spell(day)}: {note}" for day, note in refused.items()]
        if len(rolling) == 1 and result.options["cutoff"]:
            sentences.append(
                "That is one test on one period: a promotion on either side of the cutoff moves "
                f"it. Leave out {option('cutoff')} to test several."
            )
    return Passage("What the test shows", sentences)


def _table(result: Backtest) -> Table:
    rolling = result.rolling.reset_index()
    rolling["cutoff"] = rolling["cutoff"].dt.date
    rolling["held"] = rolling["held"].map({True: "Yes", False: "No"})
    if rolling["horizon_days"].nunique() == 1:
        del rolling["horizon_days"]
    columns = {
        key: kind for key, kind in _COLUMNS.items() if key in rolling.dropna(axis=1, how="all")
    }
    frame = rolling[list(columns)].set_axis([heading for heading, _ in columns.values()], axis=1)
    formats = {heading: kind for heading, kind in columns.values() if kind}
    title = "Purchases after each cutoff, by the customers known then"
    return Table("rolling", title, frame, formats, _READING + _YEAR_BEFORE * (_LAST_YEAR in frame))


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
