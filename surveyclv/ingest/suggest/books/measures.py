"""Which accounts are the orders, the revenue and the new customers, by what their headings say."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Literal, TypeAlias

import numpy as np

from surveyclv.ingest.apply.books.amounts import Books, list_series
from surveyclv.ingest.mapping.books import MEASURES, THE_REST, Measure
from surveyclv.ingest.options import PLUS
from surveyclv.ingest.suggest.books.accounts import DEDUCTIONS, Account, names_of
from surveyclv.ingest.suggest.books.draft import BooksDraft
from surveyclv.ingest.suggest.books.rows import heading_of
from surveyclv.ingest.suggest.books.words import is_plain, said_in, says
from surveyclv.ingest.suggest.stakes import WORTH_ASKING
from surveyclv.ingest.text import quote
from surveyclv.options import option

_Verdict: TypeAlias = Measure | Literal["something else"] | None
_NOT_SALES = (
    *(*DEDUCTIONS, "cost", "profit", "not_sales", "unearned", "sundry", "ratio", "price"),
    *("id", "cancelled", "failed", "pending"),
)
_AVERAGES = ("unit order|customer|transaction|staff", "unit orders revenue|sales")
_MOST_CHOICES = 6
_MOST_LINES = 100
"""As many as there can be segments. More are invoices or products."""


def guess_measures(draft: BooksDraft, accounts: Sequence[Account]) -> None:
    books = draft.books
    given = {each for role in MEASURES for part in books.parts_of(role) for each in part}
    verdicts = _verdicts([each for each in accounts if each.series not in given], bool(given))
    chosen = {}
    for measure in (each for each in MEASURES if draft.is_open("columns", each)):
        if named := [each for each in verdicts if verdicts[each] == measure]:
            chosen[measure] = _best(books, named, verdicts)
    has_revenue = "revenue" in chosen or bool(draft.mapping.names("revenue"))
    for measure, each in chosen.items():
        if not _is_counted_twice(draft, measure, each, has_revenue):
            is_all = len(each) == len(books.series) > _MOST_CHOICES and len(books.layouts) == 1
            draft.name(measure, [THE_REST] if is_all else _one_or_all(draft, measure, each))
    if not draft.mapping.names("revenue"):
        _ask_for_revenue(draft, [each for each in verdicts if not verdicts[each]], accounts)


def verdict_on(text: str, has_costs: bool = False) -> _Verdict:
    """Return the measure that a heading names, "something else", or None if it does not say."""
    said = said_in(text)
    is_money = said.has("revenue", "currency_code")
    if said.has(*_NOT_SALES) or any(map(said.fits, (*_AVERAGES, "quantity !orders"))):
        return "something else"
    if said.has("purchases") and has_costs:
        return "something else"
    if said.has("new_customers"):
        return "something else" if is_money or said.has("sales") else "new_customers"
    if said.has("orders", "purchases"):
        return "revenue" if is_money or said.has("amount", "value") else "orders"
    return "revenue" if said.has("revenue", "sales") else None


def _verdicts(accounts: Sequence[Account], has_measure: bool) -> dict[Account, _Verdict]:
    """Return what each account is: by its heading, section, parts or title, or else its cents."""
    has_costs = any(said_in(*a.series.headings, a.section).has("cost", "profit") for a in accounts)
    verdicts: dict[Account, _Verdict] = {}
    for each in accounts:
        own = next(filter(None, (verdict_on(t, has_costs) for t in each.series.headings)), None)
        section = verdict_on(each.section, has_costs)
        # "Sales staff" under "Expenses" is not revenue.
        is_overruled = own is None or (section == "something else" and not is_plain(each.heading))
        verdicts[each] = section if is_overruled else own
    for each in (each for each in accounts if not verdicts[each]):
        measures = {verdicts.get(part) for part in each.parts} & set(MEASURES)
        verdicts[each] = measures.pop() if len(measures) == 1 else None
    unnamed = [each for each in accounts if not verdicts[each]]
    if not (has_measure or set(verdicts.values()) & set(MEASURES)):
        verdicts |= _by_title(unnamed, has_costs)
    if "revenue" not in verdicts.values():
        plain = (each for each in unnamed if each.heading and is_plain(each.heading, "money"))
        verdicts |= {each: "revenue" for each in plain if not verdicts[each] and _is_money(each)}
    # What is left after a payment processor's fees is less than the customers paid.
    for fee in accounts:
        if fee.whole and fee.said.has("fee") and fee.size * fee.whole.size < 0:
            verdicts[fee.whole] = "something else"
    return verdicts


def _by_title(unnamed: Sequence[Account], has_costs: bool) -> dict[Account, _Verdict]:
    """Return what the titles say of accounts whose headings are just years, shops or "Total"."""
    under: dict[str, list[Account]] = defaultdict(list)
    for each in unnamed:
        titles = (title for title in each.series.titles if verdict_on(title, has_costs) in MEASURES)
        under[next(titles, "")].append(each)
    verdicts: dict[Account, _Verdict] = {}
    for title, group in under.items():
        said, strangers = said_in(title), {a.heading for a in group if not is_plain(a.heading)}
        has_total = any(each.said.has("total") or each.parts for each in group)
        is_divided = said.has("unit", "customer", "product", "place", "trait")
        is_one_thing = len(strangers) < 2 or has_total or is_divided
        if is_one_thing and not said.fits("orders revenue|sales"):
            verdicts |= dict.fromkeys(group, verdict_on(title, has_costs))
    return verdicts


def _is_money(account: Account) -> bool:
    series, has_cents = account.series, bool((account.values % 1).any())
    cells = (series.sheet.rows[row][series.column] for row in series.labels)
    written = (cell for cell in cells if isinstance(cell, str))
    return (
        account.said.has("currency_code", "net", "gross", "money")
        or (has_cents and account.values.max() > 1)
        or any(said_in(c).has("currency_code") or c.endswith((".00", ",00")) for c in written)
        or any(map(_is_money, account.parts))
    )


def _best(books: Books, named: list[Account], verdicts: dict[Account, _Verdict]) -> list[Account]:
    """Return the accounts that rank first, without any that another of them holds."""
    ranks = {each: _rank(each, verdicts) for each in named}
    first = min(ranks.values())
    best = {each for each in named if ranks[each] == first}
    named = [each for each in named if each in best and best.isdisjoint(each.wholes())]
    named = [each for each in named if says(each.heading, "total")] or named
    # Of tables that disagree, one may be titled as the total of the others.
    totals = [each for each in named if any(says(t, "total") for t in each.series.titles)]
    return totals if totals and books.joined([each.series for each in named]) is None else named


def _rank(account: Account, verdicts: dict[Account, _Verdict]) -> tuple[bool, ...]:
    """Return a key that puts first the account that most plainly holds the whole of a measure."""
    said, is_narrow = account.said, not is_plain(account.heading)
    is_total = said.has("total") or bool(account.parts)
    # Under "Income", "Sales" is one account among others.
    is_listed = verdict_on(account.section) in MEASURES and not is_total
    is_part = is_listed or (is_narrow and not account.parts)
    beside = [verdicts.get(each) for each in account.whole.parts] if account.whole else []
    is_net = said.has("net") and beside.count("revenue") < 2
    return (
        said.has("cumulative"),
        is_part and (is_narrow or not is_net),
        not is_net,
        said.has("gross", "with_tax"),
        not is_total,
        not (is_part or is_total or said.has("revenue")),
    )


def _one_or_all(draft: BooksDraft, measure: Measure, chosen: Sequence[Account]) -> list[str]:
    """Return the names to add up, and ask if they could be one thing given twice."""
    books, thing = draft.books, measure.replace("_", " ")
    names = names_of(books, chosen)
    doubts = [] if any(each.section for each in chosen) else chosen[:_MOST_CHOICES]
    for one, other in combinations(doubts, 2) if names[1:] else ():
        both = (one.values > 0) & (other.values > 0)
        apart = np.abs(np.log(one.values[both] / other.values[both]))
        are_plain = is_plain(one.series.heading) and is_plain(other.series.heading)
        is_one_table = one.series.titles == other.series.titles
        if both.any() and are_plain and is_one_table and apart.max() < WORTH_ASKING:
            return names_of(books, [one]) if len(chosen) == 2 else names
        is_one_sheet = one.series.sheet is other.series.sheet
        is_alike = len(apart) > 2 and apart.max() < 2 * WORTH_ASKING
        if both.any() and (is_alike or (are_plain and (is_one_table or not is_one_sheet))):
            sizes = {names_of(books, [each])[0]: each.size for each in doubts}
            sizes[PLUS.join(names)] = sum(each.size for each in chosen)
            text = f"Several {books.word}s could each be the {thing}, or a part. Which is it?"
            draft.ask(("columns", measure), text, {n: f"{s:,.0f} in all" for n, s in sizes.items()})
            break
    return names


def _is_counted_twice(
    draft: BooksDraft, measure: Measure, chosen: Sequence[Account], has_revenue: bool
) -> bool:
    """Return whether to do without a count by product, which has a basket once for each."""
    layout = draft.books.layouts[chosen[0].series.sheet]
    by = [heading_of(layout, column) for column in layout.texts if draft.mapping.add_rows]
    if len({each.heading for each in chosen}) > 1:
        by += [*chosen[0].series.titles, *draft.mapping.names("period")]
    if measure == "revenue" or not (product := [t for t in by if said_in(t).has("product")]):
        return False
    thing, name = measure.replace("_", " "), PLUS.join(names_of(draft.books, chosen))
    why = f"The {thing} are divided by {quote(product[0])}, so their sum counts some several times."
    if measure == "orders" and not has_revenue:
        effects = {name: "each order is of one product, so add them up"}
        draft.ask(("columns", measure), f"{why} Give a report by month alone, or:", effects)
        return False
    draft.note(f"{why} They are not used.")
    return True


def _ask_for_revenue(
    draft: BooksDraft, unnamed: Sequence[Account], every: Sequence[Account]
) -> None:
    """Ask if nothing is known to be sales, or if money that may be is left over."""
    books, has_orders = draft.books, bool(draft.mapping.names("orders"))
    choices = [each for each in unnamed if _is_money(each)] if has_orders else unnamed or every
    if choices or not has_orders:
        alike = defaultdict(list)  # A grid has a series for each year.
        for each in sorted(choices, key=lambda each: -abs(each.size)):
            alike[each.series.names].append(each)
        effects = {
            PLUS.join(names_of(books, group)): f"{sum(each.size for each in group):,.0f} in all"
            for group in list(alike.values())[:_MOST_CHOICES]
        }
        if has_orders:
            effects["none"] = "use the orders alone"
        present = list_series(books.series) or "none"
        text = f"Which {books.word} holds the actual revenue? Those of amounts are {present}."
        if not has_orders:
            text += f" If one holds the orders, give {option('books_columns', 'orders=NAME')}."
        draft.ask(("columns", "revenue"), text, effects)


def guess_parts(draft: BooksDraft, accounts: Sequence[Account]) -> None:
    books, measure = draft.books, draft.mapping.sales
    used = {each for part in books.parts_of(measure) for each in part}
    chosen = [each for each in accounts if each.series in used]
    parts = [leaf for each in chosen for leaf in _leaves(each)]
    if len(parts) == 1:  # A total may stand apart from its parts, where no sum finds it.
        alike = (each for each in accounts if verdict_on(each.heading) == measure)
        parts = [each for each in alike if not (each.parts or each in chosen)]
        parts = [each for each in parts if not is_plain(" ".join(each.series.headings))]
    parts = [each for each in parts if verdict_on(each.heading) != "something else"]
    if 1 < len(parts) <= _MOST_LINES and not used.issuperset(each.series for each in parts):
        draft.name("parts", names_of(books, parts))
    columns = [
        heading_of(layout, column)
        for layout in books.layouts.values()
        for column in layout.texts
        if draft.mapping.add_rows and layout.series
        if 1 < len({row[column] for row in layout.sheet.rows}) - 1 <= _MOST_LINES
    ]
    draft.name("segment", columns)


def _leaves(account: Account) -> Iterator[Account]:
    if not account.parts:
        yield account
    for part in sorted(account.parts, key=lambda each: each.series.column):
        yield from _leaves(part)
