"""The Business sheet: the customers won in the past, and sales to come in layers of cohorts."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date, timedelta

import pandas as pd

from surveyclv.diagnostics.tracking import TRACKING
from surveyclv.forecast.timeline import MONTHS
from surveyclv.report.business.figures import BusinessFigures, scaled
from surveyclv.report.business.live import LiveBusiness
from surveyclv.report.business.plan import LivePlan, reference
from surveyclv.report.content import ACTUAL, PAST, WON, Block, Chart, Passage, Section, Table
from surveyclv.report.formats import COUNT, DAY, TOTAL, WHOLE, period_ends, suiting
from surveyclv.report.formulas import Formula, Text, literal, of_cells, phrase, total, when
from surveyclv.report.headline import ENDS
from surveyclv.valuation.past import past_revenue
from surveyclv.valuation.spread import yearly_edges

_PAST_MONTHS, _YEARS_CHARTED = 36, 5
_EQUITY = (
    "Customer equity is what existing customers are worth over 5 years, discounted to today. Those "
    "to come add the first 5 years of everyone won in the next five, less the cost of winning them."
)
_RETURNING = "Sales to existing customers include earlier ones who are not in the data, and return."


def business_section(headline: BusinessFigures, layers: Chart) -> Section:
    whole = headline.whole
    reading = phrase(
        "New customers come at {}{}. Sales are at today's prices, and not discounted. Low and "
        "High are 95% ranges.",
        whole.rate_in_words,
        of_cells(", which you can change on the Assumptions sheet"),
    )
    returning = whole.business.intake and whole.business.intake.returning
    sentences: list[Text] = [reading, _EQUITY] if headline.is_money else [reading]
    sentences += [_RETURNING] if returning else []
    blocks: list[Block] = [headline.table(), Passage("", sentences), layers]
    blocks += [*_won(whole), *_against_the_model(whole)]
    return Section("Business", "The whole business, with the customers yet to be won", blocks)


def by_month(whole: LiveBusiness) -> Table:
    """Return five years of sales, from existing customers and from those won in each year."""
    business, today = whole.business, whole.analysis.known.as_of
    is_money, spread = business.has_money, business.spread(yearly_edges(60), MONTHS)
    bounds = business.outlook(spread).total.bounds()
    multiples = (bounds[1:] / (bounds[0] + 1e-300)).T.tolist()
    layers = ["Existing", *(f"Year {year + 1}" for year in range(5))]
    rows = []
    for month, ends in enumerate(multiples):
        cells = [whole.existing(spread, month, is_money)]
        cells += [whole.new(spread, month, is_money, year) for year in range(month // 12 + 1)]
        everyone = total([Formula(f"[{h}]", c.value) for h, c in zip(layers, cells, strict=False)])
        ranged = [everyone, *(Formula("[Total]", everyone.value) * end for end in ends)]
        rows.append(
            [*(c.guarded for c in cells), *[None] * (6 - len(cells)), *(c.guarded for c in ranged)]
        )
    frame = pd.DataFrame(rows, columns=[*layers, "Total", *ENDS[1:]])
    frame.insert(0, *period_ends(MONTHS[1:].astype(int), today, "Month"))
    kind = whole.format(is_money, COUNT if bounds[0].max() >= 200 else suiting(20), None)
    formats = {frame.columns[0]: DAY if today else WHOLE} | dict.fromkeys(frame.columns[1:], kind)
    title = f"{'Revenue' if is_money else 'Purchases'}, by the year in which customers were won"
    note = "Low and High keep their proportion to the total, whatever is typed."
    return Table("business_by_month", title, frame, formats, note)


def layers_chart(whole: LiveBusiness, months: Table) -> Chart:
    business, today = whole.business, whole.analysis.known.as_of
    past = past_revenue(business.valuation, _PAST_MONTHS)
    years = -(len(past) // -12)  # Whole ones, so that a label falls on today.
    frame = months.frame.iloc[:, 1:-3].reindex(range(-12 * years, len(months.frame)))
    if len(past) and not business.valuation.known.ledger:
        size = whole.live.customers
        frame.insert(0, PAST, past.map(lambda sales: size * (sales / size.value)))
    elif len(past):
        frame.insert(0, PAST, past)
    series, what = list(frame.columns), "Revenue" if business.has_money else "Purchases"
    frame.insert(0, "Month", period_ends(frame.index.to_numpy() + 1, today, "Month")[1])
    kind = TOTAL if months.plain.frame["Total"].max() >= 20 else suiting(1)
    formats = {"Month": DAY if today else WHOLE}
    formats |= dict.fromkeys(series, whole.format(business.has_money, kind, None))
    title = f"{what} a month, by when customers were won"
    table = Table("layers", title, frame.reset_index(drop=True), formats)
    return Chart("layers", title, "layers", table, series, f"{what} a month", every=12)


def winning_chart(whole: LiveBusiness, plan: LivePlan) -> Chart:
    """Return the customers won in past years, and then those needed and those won anyway."""
    won, today = whole.business.won_by_year, whole.analysis.known.as_of
    rows: list[tuple[str, Formula | None, Formula | None, Formula | None]] = []
    for ago in range(min(len(won.estimate), _YEARS_CHARTED) if won else 0)[::-1]:
        assert won
        rows.append(
            (_year_to(today, ago).removeprefix("To "), scaled(whole, won[ago])[0], None, None)
        )
    for name, year, is_shown in zip(plan.years.names, plan.cells, plan.years.is_whole, strict=True):
        needed, anyway = reference(year.needed), reference(year.won)
        more = when(needed.is_number, (needed - anyway).at_least(0), literal(0.0))
        rows += [(name.removeprefix("To "), None, anyway, more)] * is_shown
    series = [
        WON,
        "At your rate" if whole.business.typed_rate is not None else "At today's rate",
        "More for the plan",
    ]
    frame = pd.DataFrame(rows, columns=["Year to", *series])
    title = "New customers each year"
    table = Table("winning", title, frame, dict.fromkeys(series, TOTAL))
    return Chart("winning", title, "stacks", table, series[not won :], "Customers")


def _won(whole: LiveBusiness) -> Iterator[Table]:
    if (past := whole.analysis.customers_won) is None:
        return
    won, today = whole.business.won_by_year, whole.analysis.known.as_of
    assert won
    rows = [(_year_to(today, ago), *scaled(whole, won[ago])) for ago in past.index]
    frame = pd.DataFrame(rows, columns=["12 months", *ENDS])
    is_counted = whole.business.intake and whole.business.intake.is_counted
    kind = COUNT if is_counted else whole.format(False)
    note = (
        "" if is_counted else "They are inferred. Years within one band of the answers look alike."
    )
    yield Table("customers_won", "Customers won", frame, dict.fromkeys(ENDS, kind), note)


def _against_the_model(whole: LiveBusiness) -> Iterator[Block]:
    analysis = whole.analysis
    if not (analysis.past_fit and (today := analysis.known.as_of)):
        return
    (what, sales), source = analysis.past_fit, "books" if analysis.known.ledger else "log"
    columns = {
        "From": [today - timedelta(round(days) - 1) for days in sales["distant"]],
        "To": [today - timedelta(round(days)) for days in sales["recent"]],
        f"In the {source}": sales["actual"].tolist(),
        "Expected": sales["expected"].tolist(),
    }
    frame, kind = pd.DataFrame(columns)[::-1], whole.format(what == "revenue", COUNT, None)
    title = f"{what.capitalize()} in the {source} against the model's"
    formats = dict(zip(columns, (DAY, DAY, kind, kind), strict=True))
    books = analysis.known.books
    yield Table("books", title, frame, formats, note="".join(books.notes[:1] if books else ()))
    cautions = [f"{c.finding} {c.advice}" for c in analysis.checks if c.topic == TRACKING]
    yield Passage("", cautions, is_prominent=True)
    drawn = frame.iloc[:, 1:].set_axis(["Period to", ACTUAL, "The model"], axis=1)
    drawn["Period to"] = [f"{day:%b %Y}" for day in drawn["Period to"]]
    formats = dict.fromkeys(drawn.columns[1:], whole.format(what == "revenue", TOTAL, None))
    table = Table("past_fit", title, drawn.reset_index(drop=True), formats)
    yield Chart(
        "past_fit",
        f"The model against the {source}",
        "column",
        table,
        list(formats),
        what.capitalize(),
    )


def _year_to(today: date | None, years_ago: int) -> str:
    if today is None:
        return f"Year -{years_ago}" if years_ago else "Last year"
    year = today.year - years_ago
    return str(year) if (today.month, today.day) == (12, 31) else f"To {today:%b} {year}"
