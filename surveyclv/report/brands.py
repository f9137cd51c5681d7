"""Brands side by side, on a sheet of their own or, where none is the user's, as the first page."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from surveyclv.analysis.analysis import Analysis
from surveyclv.groups.brands import Brands
from surveyclv.options import option
from surveyclv.report import findings, groups
from surveyclv.report.comparison import BOUGHT_AGAIN, Column, Comparison
from surveyclv.report.content import Block, Passage, Section, Table, shown
from surveyclv.report.decision import ON_ASSUMPTIONS, in_digits
from surveyclv.report.evidence import check_rows
from surveyclv.report.formats import SHARE
from surveyclv.report.formulas import BLANK, Formula, extreme, phrase, when
from surveyclv.report.headline import ENDS, RANGES, ends
from surveyclv.report.live import NEW_PURCHASES, NEW_VALUE
from surveyclv.report.subject import Subject

_NOTE = (
    "Penetration is the share of respondents who are customers. Purchases are the average "
    "customer's. Customer equity is the value of all existing customers over 5 years."
)
_HEADINGS = {"Value": "New customer's value", "Repeat purchases": "New customer's repeats"}
_EQUITY, _EQUITY_ENDS = "Customer equity", ("Equity, low", "Equity, high")
_IN_BRIEF = ("Penetration", "Active customers", _EQUITY, *_EQUITY_ENDS, "Share")


def overview(subject: Subject, brands: Brands[Analysis]) -> Iterator[Block]:
    if not subject.brands:
        return
    table = _table(subject, brands).filled
    sizes = [heading for heading in table.headings if heading in _IN_BRIEF]
    if not subject.has_headline:
        yield _lead(subject)
    yield _comparison(subject).brief()
    if sizes:
        yield replace(table, title="The market", frame=table.frame[["Brand", *sizes]])
    yield from (each.plain for each in _ranges_of_few(subject, brands, is_brief=True))
    yield Passage("", [*groups.in_brief(brands.differences), *brands.notes])
    if not subject.has_headline:
        yield _doubt(subject, brands)
        yield Passage("", [_basis(subject), *_cautions(brands), _one_brand()])


def _one_brand() -> str:
    return f"For one brand's forecast, risks and customers, name it with {option('brand')}."


def first_page(subject: Subject, brands: Brands[Analysis]) -> Section:
    blocks = [_lead(subject), _doubt(subject, brands), *_figures(subject, brands)]
    title = findings.title(subject.analysis, "what each brand's customers are worth")
    return Section("Summary", title, blocks)


def sections(subject: Subject, brands: Brands[Analysis]) -> Iterator[Section]:
    details: list[Block] = [
        groups.differences("Differences", brands.differences),
        Passage("Cautions", _cautions(brands)),
        Passage("Notes", [*brands.notes, *[_one_brand()] * (not subject.has_headline)]),
    ]
    if subject.brands and _has_sizes(brands):
        details.insert(0, replace(_comparison(subject), has_totals=True).existing_customers())
    if not subject.has_headline:
        yield Section("Brands", "How the brands differ", details)
    elif subject.brands:
        yield Section("Brands", "How the brands compare", _figures(subject, brands))
        yield Section("Brand differences", "How the brands differ", details)


def checks_section(brands: Brands[Analysis]) -> Section:
    rows = [(name, *row) for name, analysis in brands.each.items() for row in check_rows(analysis)]
    frame = pd.DataFrame(rows, columns=["Brand", "Check", "Result", "Finding"])
    notes = [f"{name}: {note}" for name, analysis in brands.each.items() for note in analysis.notes]
    blocks: list[Block] = [Table("checks", "Checks", frame), Passage("Notes", notes)]
    return Section("Model", "For specialists: each brand's checks", blocks, is_printed=False)


def _comparison(subject: Subject) -> Comparison:
    return Comparison("brands", "Brand", subject.brands, has_totals=False)


def _figures(subject: Subject, brands: Brands[Analysis]) -> list[Block]:
    comparison = _comparison(subject)
    shared = "equity" if brands.share_of == "value_5y" else "the coming purchases or spend"
    share = f" Share is of {shared}, among these brands." * bool(brands.share_of)
    meaning = Passage("What this means", [*_ranking(brands), comparison.note, _NOTE + share])
    tables = _table(subject, brands), *_ranges_of_few(subject, brands)
    return [*tables, next(comparison.charts()), meaning]


def _table(subject: Subject, brands: Brands[Analysis]) -> Table:
    comparison = _comparison(subject)
    columns = comparison.decisions() | comparison.retention()
    columns = {_HEADINGS.get(heading, heading): column for heading, column in columns.items()}
    columns |= comparison.over_horizon("New customer's {}")
    for heading, each in _of_market(subject, brands).items():
        headings = (heading, *_EQUITY_ENDS * (heading == _EQUITY))
        columns |= dict(zip(headings, each, strict=False))
    return comparison.table("table", "The brands", columns, _basis(subject))


def _of_market(subject: Subject, brands: Brands[Analysis]) -> dict[str, list[Column]]:
    """Return the columns of each figure's estimate, low and high, by its heading."""
    comparison, figures = _comparison(subject), list(brands.figures.values())
    found: dict[str, list[Column]] = {}
    if any("penetration" in each for each in figures):
        rows = (ends(f["penetration"]) if "penetration" in f else [None] * 3 for f in figures)
        found["Penetration"] = [(column, SHARE) for column in zip(*rows, strict=True)]
    found |= _ranged(comparison, ("per_customer", "purchases"))
    if _has_sizes(brands):
        active = ("total", "active" if any("active" in each for each in figures) else "customers")
        if all(active in row.live.lines for row in subject.brands):
            found |= _ranged(comparison, active, "Active customers")
        found |= _ranged(comparison, ("total", "value_5y"), _EQUITY)
    if brands.share_of:
        found["Share"] = [(column, SHARE) for column in zip(*_shares(subject, brands), strict=True)]
    return found


def _ranged(
    comparison: Comparison, key: tuple[str, str], heading: str = ""
) -> dict[str, list[Column]]:
    columns = comparison.figure(key, has_range=True)
    return {heading or next(iter(columns)): list(columns.values())}


def _ranges_of_few(
    subject: Subject, brands: Brands[Analysis], is_brief: bool = False
) -> Iterator[Table]:
    """Yield every figure's range, for any brands whose single figures would mislead."""
    if not (few := brands.few):
        return
    comparison = _comparison(subject)
    to_pay = zip(*(row.live.decided("most_to_pay") for row in subject.brands), strict=True)
    figures: dict[str, list[Column]] = {
        "Most to pay": [(column, comparison.first.money) for column in to_pay]
    }
    if comparison.retention():
        figures |= _ranged(comparison, BOUGHT_AGAIN)
    figures |= _of_market(subject, brands)
    rows = [
        ((name, heading, *(cells[place] for cells, _ in each)), each[0][1])
        for place, name in enumerate(brands.each)
        if name in few
        for heading, each in figures.items()
        if not (is_brief and shown(each[0][0][place]) in (None, BLANK))
    ]
    if rows:
        cells, formats = zip(*rows, strict=True)
        frame = pd.DataFrame(cells, columns=["Brand", "Figure", *ENDS])
        title = "With so few buyers, go by the range"
        yield Table("brands_few", title, frame, dict.fromkeys(ENDS, formats))


def _ranking(brands: Brands[Analysis]) -> Iterator[str]:
    """Yield which brands clearly differ, and a warning against ranking the others."""
    compared = [each for each in brands.differences if each.group == "new_customer"]
    if clear := [each for each in compared if each.is_clear]:
        ways = ", ".join(f"{'more' if d.estimate > 0 else 'less'} to {d.name}" for d in clear)
        yield f"Against {clear[0].against}, a new customer is clearly worth {ways}."
    close = [each for each in compared if each.needed]
    if close:
        names = ", ".join(difference.name for difference in close)
        yield (
            f"Too close to {close[0].against} to rank with this many buyers: {names}. The ranges "
            "above are wider than a comparison's, since they hold doubts that all brands share."
        )


def _has_sizes(brands: Brands[Analysis]) -> bool:
    """Return whether the totals are the market's, and not only those of the respondents."""
    return all("customers" in figures for figures in brands.figures.values())


def _shares(subject: Subject, brands: Brands[Analysis]) -> Iterator[list[Formula]]:
    """Yield each brand's share and its ends, moved with its average customer's figure."""
    assert brands.share_of
    shares, parts = [each["share"] for each in brands.figures.values()], []
    for row, share in zip(subject.brands, shares, strict=True):
        key = "per_customer", brands.share_of
        each = row.live.cells(key if key in row.live.lines else ("per_customer", "revenue"))[0]
        parts.append(f"{each.text}*{share.estimate / max(each.value, 1e-300)!r}")
    for part, share in zip(parts, shares, strict=True):
        moved = f"{part}/({'+'.join(parts)})"
        yield [
            Formula(f'IFERROR(MIN({moved}*{end / max(share.estimate, 1e-300)!r},1),"{BLANK}")', end)
            for end in ends(share)
        ]


def _lead(subject: Subject) -> Passage:
    lives, inputs = [row.live for row in subject.brands], subject.inputs
    values = [live.cells(NEW_VALUE)[0] for live in lives]
    money = phrase(
        "A new customer is worth from {} to {} in {} {}, depending on the brand. For a {} return, "
        "the most to pay to win one is from {} to {}.{}",
        *map(inputs.in_words, _extremes(values)),
        when(inputs.margin.is_number, "margin", "revenue"),
        lives[0].period,
        inputs.target,
        *map(inputs.in_words, _extremes([live.decided("most_to_pay")[0] for live in lives])),
        when(inputs.margin.is_number, "", " That ignores costs: multiply by your margin."),
    )
    no_spend = phrase(
        "A new customer makes from {} to {} repeat purchases {}, depending on the brand. For their "
        "value, type the spend on one purchase{}.",
        *map(in_digits, _extremes([live.cells(NEW_PURCHASES)[0] for live in lives])),
        lives[0].period,
        ON_ASSUMPTIONS,
    )
    return Passage("The answer", [when(_has_money(subject), money, no_spend)], is_prominent=True)


def _extremes(cells: list[Formula]) -> tuple[Formula, Formula]:
    return extreme("MIN", cells), extreme("MAX", cells)


def _doubt(subject: Subject, brands: Brands[Analysis]) -> Passage:
    lives = [row.live for row in subject.brands]
    words = findings.largest_doubt(next(iter(brands.each.values())), lives)
    return Passage("The largest doubt", [words], is_prominent=True)


def _basis(subject: Subject) -> Formula:
    return phrase(f"{{}} {RANGES}", findings.basis(subject.inputs, _has_money(subject)))


def _has_money(subject: Subject) -> Formula:
    spends = [row.live.spend for row in subject.brands]
    text = f"COUNT({','.join(spend.text for spend in spends)})"
    return Formula(text, any(spend.value != BLANK for spend in spends))


def _cautions(brands: Brands[Analysis]) -> list[str]:
    """Return each caution once, with the brands that it is for unless it is for all."""
    found = [
        (name, check.finding)
        for name, analysis in brands.each.items()
        for check in analysis.checks
        if check.status != "ok"
    ]
    counts = Counter(finding for _, finding in found)
    lines = (f if counts[f] == len(brands.each) else f"{name}: {f}" for name, f in found)
    return list(dict.fromkeys(lines))
