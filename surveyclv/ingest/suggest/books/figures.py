"""How the amounts are written: their decimal mark, scale, sign, blanks and running totals."""

import math
from itertools import pairwise
from statistics import median

from surveyclv.ingest.apply.books.amounts import Amounts, list_series, total
from surveyclv.ingest.apply.books.calendar import find_subtotals
from surveyclv.ingest.apply.books.layout import Series
from surveyclv.ingest.mapping.books import MEASURES, Measure
from surveyclv.ingest.numbers import THOUSANDS_OR_DECIMALS, evident_mark, split_number
from surveyclv.ingest.options import PLUS
from surveyclv.ingest.signs import commonest_sign
from surveyclv.ingest.suggest.books.draft import BooksDraft
from surveyclv.ingest.suggest.books.words import said_in
from surveyclv.ingest.suggest.scales import scale_in

_FEWEST_RISES = 8
"""Amounts must rise so many times on end to be taken for a running total. It is assumed."""


def guess_decimal(draft: BooksDraft) -> None:
    series = draft.books.series
    cells = {each.sheet.rows[row][each.column] for each in series for row in each.labels}
    numbers = [n for c in cells if isinstance(c, str) and (n := split_number(c, money=True))]
    doubtful = sorted(n.digits for n in numbers if THOUSANDS_OR_DECIMALS.fullmatch(n.digits))
    separator, mark = draft.sheets[0].separator, evident_mark(numbers)
    if doubtful and not mark:
        texts = (*draft.titles, *(each.heading for each in series))
        # Neither orders nor money have three decimals, unless they are counted in thousands.
        if all(scale_in(text, has_bare_k=False) == 1 for text in texts):
            mark = "," if "." in doubtful[0] else "."
        elif separator not in (",", ";"):
            text = f"In amounts such as {doubtful[0]}, which mark sets off the decimals?"
            draft.ask(("decimal",), text, {"point": "", "comma": ""})
    if numbers:
        draft.guess(decimal="comma" if mark == "," or (not mark and separator == ";") else "point")


def guess_units(draft: BooksDraft) -> None:
    books, entries, running = draft.books, {}, []
    used = {m: [s for part in books.parts_of(m) for s in part] for m in MEASURES}
    for measure, series in ((m, each) for m, each in used.items() if each):
        scales = {_scale_of(each, measure, draft.titles) for each in series}
        signs = set(filter(None, (commonest_sign([each.heading]) for each in series)))
        if len(scales) > 1 or len(signs) > 1:
            units = "scale" if len(scales) > 1 else "currency"
            problem = f"{list_series(series)} are in more than one {units}"
            if not draft.is_open("columns", measure):
                raise series[0].sheet.error(problem, "Convert them to one, or name only one.")
            names = dict.fromkeys(draft.mapping.names(measure), "")
            draft.ask(("columns", measure), f"{problem}. Convert them, or name one.", names)
        amounts = books.measure(measure)
        values = [amount.value for amount in amounts.values()]
        is_credit = sum(v < 0 for v in values) > 4 * sum(v > 0 for v in values)
        scale = scales.pop() * (-1 if is_credit and measure == "revenue" else 1)
        entries[f"{measure}_scale"] = None if scale == 1 else scale
        running += [measure] * _is_running(draft, measure, series[0], amounts)
    draft.guess(
        **entries,
        running_totals=tuple(running),
        currency=commonest_sign(each.heading for each in used["revenue"])
        or commonest_sign(_corners(draft, used["revenue"])),
        blank_parts=_blank_parts([books.amounts(s) for each in used.values() for s in each]),
    )


def ask_if_swapped(draft: BooksDraft) -> None:
    """Ask about orders that look like money."""
    mapping, books = draft.mapping, draft.books
    orders, revenue = books.measure("orders"), books.measure("revenue")
    both = [(orders[p].value, revenue[p].value) for p in orders if p in revenue]
    prices = [money / count for count, money in both if count > 0 and money > 0]
    names = {role: PLUS.join(mapping.names(role)) for role in ("orders", "revenue")}
    if prices and median(prices) < 1 and draft.is_open("columns", "revenue"):
        text = (
            f"The revenue comes to only {median(prices):.2g} an order. If the headings are "
            "swapped, name the orders and the revenue. If not, what is the revenue counted in?"
        )
        draft.ask(("revenue_scale",), text, {"1000": "thousands", "1": "single units"})
    values = [amount.value for amount in orders.values() if amount.value > 0]
    has_cents = any(v % 1 > 1e-6 for v in values) and all(
        math.isclose(v, round(v, 2)) for v in values
    )
    if has_cents and not revenue:
        effects = {names["orders"]: f"yes: {total(orders):,.0f} in all", "none": "no"}
        draft.ask(("columns", "revenue"), "The orders have cents. Are they the revenue?", effects)


def _scale_of(series: Series, measure: Measure, titles: list[str]) -> float:
    """Return what one unit stands for. A title's "in thousands" is about money only."""
    own = (*series.headings, series.section)
    texts = (*own, *series.titles, *titles) if measure == "revenue" else own
    scales = (scale_in(text, has_bare_k=text in series.headings[:1]) for text in texts)
    return next((scale for scale in scales if scale > 1), 1.0)


def _corners(draft: BooksDraft, series: list[Series]) -> list[str]:
    """Return the headings over the series' periods. A title may be a name, as "Euro Parts" is."""
    return [
        title
        for each in series
        for axis in draft.books.layouts[each.sheet].axes
        for row in each.sheet.top
        for title in each.titles
        if row[axis] == title and len(row) - row.count("") > 1
    ]


def _blank_parts(parts: list[Amounts]) -> str:
    """Return "missing" where blanks are rare gaps, and not how nothing is written."""
    runs = (
        "".join("x" if part[p].is_given else " " for p in sorted(part)).lstrip() for part in parts
    )
    is_sparse = any(run.count(" ") > 0.2 * len(run) or run.endswith("   ") for run in runs)
    return "zero" if is_sparse or len(parts) > 20 else "missing"


def _is_running(draft: BooksDraft, measure: Measure, series: Series, amounts: Amounts) -> bool:
    """Return whether a measure is a running total, and guess when it starts again."""
    said = said_in(*series.headings)
    is_stated = said_in(*series.headings, series.section, *series.titles[:1]).has("cumulative")
    given = {period for period in amounts if abs(amounts[period].value) > 0}
    periods = sorted(given - find_subtotals(given))
    values = [abs(amounts[period].value) for period in periods]
    if not (is_stated or (len(values) > _FEWEST_RISES and all(0 < p.months < 12 for p in periods))):
        return False
    falls = [i for i in range(1, len(values)) if values[i] < values[i - 1]]
    if falls:
        start = periods[falls[0]].start
        yearly = [i for i, p in enumerate(periods) if i and p.start.month == start.month]
        yearly = [i for i in yearly if periods[i].start.day == 1]
        is_running = falls == yearly and all(values[i] < 0.4 * values[i - 1] for i in falls)
        draft.guess(**{"restart": start.month} if is_running else {})
        return is_running
    steps = [later - earlier for earlier, later in pairwise(values)]
    if said.has("year_to_date") and steps and values[0] < 1.6 * median(steps[:3]):
        draft.guess(restart=periods[0].start.month)
    is_steep = all(value > 0.6 * (i + 1) * values[0] for i, value in enumerate(values[:9]))
    if is_steep and values[2:] and not said.has("cumulative", "month", "quarter"):
        text = f"{list_series([series])} never falls. Is it a running total?"
        effects = {measure: f"yes: {values[-1]:,.0f} in all", "none": f"no: {sum(values):,.0f}"}
        draft.ask(("running_totals",), text, effects)
    return said.has("cumulative")
