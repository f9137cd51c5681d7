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
from surveyclv.report.comparison import Column, Comparison
from surveyclv.report.content import Block, Passage, Section, Table
from surveyclv.report.decision import in_digits
from surveyclv.report.formats import SHARE
from surveyclv.report.formulas import BLANK, Formula, phrase, when
from surveyclv.report.live import NEW_PURCHASES, NEW_VALUE
from surveyclv.report.subject import Subject

_NOTE = (
    "Penetration is the share of respondents who are customers. Purchases are the average "
    "customer's. Customer equity is the value of all existing customers over 5 years."
)
_HEADINGS = {"Value": "New customer's value", "Repeat purchases": "New customer's repeats"}
_IN_BRIEF = ("Penetration", "Active customers", "Customer equity", "Share")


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
    rows = [
        (name, check.topic, check.status.capitalize(), f"{check.finding} {check.advice}".strip())
        for name, analysis in brands.each.items()
        for check in analysis.checks
    ]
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
    return [_table(subject, brands), next(comparison.charts()), meaning]


def _table(subject: Subject, brands: Brands[Analysis]) -> Table:
    comparison, figures = _comparison(subject), list(brands.figures.values())

    def column(key: tuple[str, str]) -> Column:
        return next(iter(comparison.figure(key).values()))

    columns = comparison.decisions() | comparison.retention()
    columns = {_HEADINGS.get(heading, heading): column for heading, column in columns.items()}
    if any("penetration" in each for each in figures):
        shares = [
            each["penetration"].estimate if "penetration" in each else None for each in figures
        ]
        columns["Penetration"] = shares, SHARE
    columns |= comparison.figure(("per_customer", "purchases"))
    if _has_sizes(brands):
        active = ("total", "active" if any("active" in each for each in figures) else "customers")
        if all(active in row.live.lines for row in subject.brands):
            columns["Active customers"] = column(active)
        columns["Customer equity"] = column(("total", "value_5y"))
    if brands.share_of:
        columns["Share"] = _shares(subject, brands), SHARE
    return comparison.table("table", "The brands", columns, _basis(subject))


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


def _shares(subject: Subject, brands: Brands[Analysis]) -> list[Formula]:
    """Return each brand's share, moved in proportion to its average customer's figure."""
    assert brands.share_of
    shares, parts = [each["share"].estimate for each in brands.figures.values()], []
    for row, share in zip(subject.brands, shares, strict=True):
        key = "per_customer", brands.share_of
        each = row.live.cells(key if key in row.live.lines else ("per_customer", "revenue"))[0]
        parts.append(f"{each.text}*{share / max(each.value, 1e-300)!r}")
    total = "+".join(parts)
    formulas = (f'IFERROR({part}/({total}),"{BLANK}")' for part in parts)
    return list(map(Formula, formulas, shares))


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
        "value, type the spend on one purchase on the Assumptions sheet.",
        *map(in_digits, _extremes([live.cells(NEW_PURCHASES)[0] for live in lives])),
        lives[0].period,
    )
    return Passage("The answer", [when(_has_money(subject), money, no_spend)], is_prominent=True)


def _extremes(cells: list[Formula]) -> Iterator[Formula]:
    values = [cell.value for cell in cells if cell.value != BLANK]
    for name, pick in (("MIN", min), ("MAX", max)):
        yield Formula(
            f"{name}({','.join(cell.text for cell in cells)})", pick(values, default=BLANK)
        )


def _doubt(subject: Subject, brands: Brands[Analysis]) -> Passage:
    lives = [row.live for row in subject.brands]
    words = findings.largest_doubt(next(iter(brands.each.values())), lives)
    return Passage("The largest doubt", [words], is_prominent=True)


def _basis(subject: Subject) -> Formula:
    return phrase(f"{{}} {findings.RANGES}", findings.basis(subject.inputs, _has_money(subject)))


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
