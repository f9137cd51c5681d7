"""What is said of a backtest."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from surveyclv.backtesting import Backtest
from surveyclv.report import evidence, palette, rolling
from surveyclv.report.content import ACTUAL, Block, Chart, Passage, Section, Table
from surveyclv.report.formats import (
    DAY,
    FINE_CHANGE,
    HUNDREDTHS,
    PRECISE,
    TENTHS,
    WHOLE,
    Format,
    spell_day,
)
from surveyclv.units import WEEK

TITLE = "How well the forecasts would have done"
_WEEKS_SHOWN, _SERIES_SHOWN = 8, 5
_TOTALS = {
    "forecast": ("Forecast", WHOLE),
    "actual": (ACTUAL, WHOLE),
    "error": ("Error", FINE_CHANGE),
    "mae": ("Mean miss", HUNDREDTHS),
    "rmse": ("RMSE", HUNDREDTHS),
}
_SHAPES = {
    "chi2_in_sample": ("Chi-squared before", HUNDREDTHS),
    "df_in_sample": ("Degrees of freedom before", WHOLE),
    "chi2_holdout": ("Chi-squared after", TENTHS),
    "df_holdout": ("Degrees of freedom after", WHOLE),
}
_MISSES = (
    "Error is positive where a forecast was too high. Mean miss and RMSE (root mean squared error) "
    "are for one customer, and lower is better."
)
_STORY = (
    "Every method sees only the orders up to the cutoff, and forecasts what the customers known by "
    "then bought afterwards. Orders on one day count as one purchase.",
    "The first method is the one that a report uses, with whatever seasons and regularity the "
    "orders up to the cutoff showed. Its range is the report's own.",
    *evidence.ASSUMED,
)
_PERIOD_STORY = (
    "Every method sees only the records up to the cutoff, and forecasts the purchases that the "
    "customers known by then made afterwards. The first is the one that a report uses.",
    evidence.ASSUMED[1],
)


def overview(result: Backtest) -> Iterator[Block]:
    yield from rolling.overview(result)
    yield _verdict(result)
    yield _accuracy(result)
    if result.spend is not None:
        yield from _money(result, result.spend)
    yield from map(_in_brief, _histograms(result))
    total, _ = map(_in_brief, _tracking(result))
    step = math.ceil(len(total.frame) / _WEEKS_SHOWN)
    yield replace(total, frame=total.frame.iloc[::-step].sort_index())
    yield from _fit_to_histograms(result)


def sections(result: Backtest) -> Iterator[Section]:
    accuracy = _accuracy(result)
    errors = Chart(
        "errors", "Error in the total", "bar", accuracy, ["Error"], "Forecast less actual"
    )
    (total, weekly), step = _tracking(result), _step(result)
    yield Section("Summary", TITLE, [*rolling.blocks(result), _verdict(result), accuracy, errors])
    after = (
        f"The fits saw the {step}s up to {spell_day(result.cutoff)}. The rest is forecast. Methods "
        "that agree are drawn once."
    )
    yield Section("Tracking", f"Purchases {step} by {step}", [Passage("", [after]), total, weekly])
    histograms: list[Block] = [b for chart in _histograms(result) for b in (chart, chart.table)]
    yield Section("Histograms", "How often customers bought", histograms)
    if result.spend is not None:
        yield Section("Revenue", "Revenue after the cutoff", list(_money(result, result.spend)))
    yield Section("Customers", "Customers", [_customers(result)], is_printed=False)
    yield Section("Model", "The methods compared", list(_models(result)))
    yield evidence.audit_section(result.audit)
    command = evidence.command_line("backtest", result.audit, result.options)
    blocks: list[Block] = [
        Passage("Assumptions", _PERIOD_STORY if result.audit.cycle else _STORY),
        evidence.record(result.audit, command),
    ]
    yield Section("Method", "How the test was made", blocks)


def provenance(result: Backtest) -> str:
    return evidence.provenance(result.audit, len(result.customers), "customers")


def _in_brief(chart: Chart) -> Table:
    """Return as many of a chart's series as fit in a terminal."""
    shown = chart.table.frame[[chart.labels.name, *chart.series[:_SERIES_SHOWN]]]
    return replace(chart.table, title=chart.title, frame=shown)


def _verdict(result: Backtest) -> Passage:
    fitted = (
        f"Each method was fitted to the orders from {spell_day(result.start)} to "
        f"{spell_day(result.cutoff)}, and compared with what followed up to "
        f"{spell_day(result.end)}. “{result.methods['title'].iloc[0]}” is the forecast above, and "
        "the one that a report would have given."
    )
    which = "latest cutoff" if len(result.rolling) > 1 else "cutoff"
    return Passage(f"Every method, at the {which}", [fitted, result.verdict])


def _accuracy(result: Backtest) -> Table:
    return _by_method("methods", "Purchases after the cutoff", result.methods, _TOTALS, _MISSES)


def _money(result: Backtest, spend: pd.DataFrame) -> Iterator[Table]:
    revenue = {f"revenue_{name}": column for name, column in _TOTALS.items()}
    yield _by_method("revenue", "Revenue", result.methods, revenue, _MISSES)
    each = _TOTALS | {"forecast": ("Forecast", HUNDREDTHS), "actual": (ACTUAL, HUNDREDTHS)}
    note = "For those who bought, taking their real number of purchases as given."
    yield _by_method("spend", "Spend on one purchase", spend, each, note)


def _tracking(result: Backtest) -> Iterator[Chart]:
    days = pd.Series(result.weekly.index).diff().dt.days
    # A short week at either end would look like a slump.
    is_cut = len(days) > 3 and not result.audit.cycle
    whole_weeks = result.weekly[(days == WEEK).to_numpy()] if is_cut else result.weekly
    step = _step(result)
    for name, frame, title, axis in (
        ("cumulative", result.cumulative, "Repeat purchases so far", "Purchases"),
        ("weekly", whole_weeks, f"Repeat purchases each {step}", f"Purchases a {step}"),
    ):
        weeks = frame.drop(columns="is_holdout").set_axis(pd.DatetimeIndex(frame.index).date)
        seen = int((~frame["is_holdout"]).sum())
        yield _against_actual(
            result, name, title, weeks, (f"{step.title()} ending", axis), "line", seen
        )


def _step(result: Backtest) -> str:
    return result.audit.cycle.name if result.audit.cycle else "week"


def _histograms(result: Backtest) -> Iterator[Chart]:
    before, after = "Repeat purchases before the cutoff", "Purchases after the cutoff"
    means = result.conditional.drop(columns="customers")
    for name, title, frame, axes in (
        ("in_sample", "Before the cutoff", result.in_sample, (before, "Customers")),
        ("holdout", "After the cutoff", result.holdout, (after, "Customers")),
        (
            "conditional",
            "What keener customers went on to buy",
            means,
            (before, "Mean purchases after"),
        ),
    ):
        yield _against_actual(result, name, title, frame, axes, "column")


def _customers(result: Backtest) -> Table:
    counts = {"before": "Repeat purchases before", "actual": "Purchases after"}
    frame = result.customers.rename(columns={"id": "ID", **counts, **_titles(result)})
    frame = frame.rename(columns={ACTUAL: counts["actual"]})
    formats = dict.fromkeys(frame.columns[1:], HUNDREDTHS) | dict.fromkeys(counts.values(), WHOLE)
    note = "Each method's column is its forecast of the purchases after the cutoff."
    return Table("customers", "Customers", frame, formats, note)


def _fit_to_histograms(result: Backtest) -> Iterator[Block]:
    methods = result.methods
    notes = [f"{title}: {note}" for title, note in methods[["title", "note"]].to_numpy() if note]
    yield Passage("Notes on the methods", notes)
    note = "Lower is closer. Near its degrees of freedom, the gap is no more than chance."
    tested = methods.dropna(subset="chi2_holdout")
    if len(tested):
        yield _by_method("chi_squared", "Fit to the histograms", tested, _SHAPES, note)


def _models(result: Backtest) -> Iterator[Block]:
    yield from _fit_to_histograms(result)
    if result.fits:
        params = pd.DataFrame.from_dict(
            {n: dict(f.params) for n, f in result.fits.items()}, "index"
        )
        columns = {name: (name, PRECISE) for name in params.columns}
        params = params.assign(title=result.methods["title"])
        note = "alpha and beta are in weeks." * (not result.audit.cycle)
        yield _by_method("parameters", "Parameters", params, columns, note)


def _by_method(
    name: str, title: str, frame: pd.DataFrame, columns: Mapping[str, tuple[str, Format]], note: str
) -> Table:
    """Return a table with a row for each method, and whichever of `columns` the frame has."""
    kept = {key: column for key, column in columns.items() if key in frame}
    headings = ["Method", *(heading for heading, _ in kept.values())]
    frame = frame[["title", *kept]].set_axis(headings, axis=1).reset_index(drop=True)
    return Table(name, title, frame, dict(kept.values()), note)


def _against_actual(
    result: Backtest,
    name: str,
    title: str,
    frame: pd.DataFrame,
    axes: tuple[str, str],
    kind: Literal["line", "column"],
    seen: int | None = None,
) -> Chart:
    frame = frame.rename(columns=_titles(result))
    formats = dict.fromkeys(frame.columns, HUNDREDTHS if name == "conditional" else WHOLE)
    formats |= {axes[0]: DAY} if kind == "line" else {}
    table = Table(name, "", frame.rename_axis(axes[0]).reset_index(), formats)
    return Chart(name, title, kind, table, _told_apart(frame), axes[1], seen=seen)


def _told_apart(frame: pd.DataFrame) -> list[str]:
    """Return the columns to draw: as many as have colours, and none that would hide another."""
    actual, *models = frame.columns
    distinct = [
        name
        for place, name in enumerate(models)
        if not any(np.allclose(frame[name], frame[other], rtol=1e-3) for other in models[:place])
    ]
    return [actual, *distinct[: len(palette.SERIES)]]


def _titles(result: Backtest) -> dict[str, str]:
    return {"actual": ACTUAL, **dict(result.methods["title"])}
