"""What is still to come off the revenue: tax, discounts, refunds and income that is no sale."""

from collections.abc import Sequence
from typing import Literal

from surveyclv.ingest.apply.books.amounts import list_series
from surveyclv.ingest.options import PLUS
from surveyclv.ingest.suggest.books.accounts import DEDUCTIONS, Account, names_of
from surveyclv.ingest.suggest.books.draft import BooksDraft
from surveyclv.ingest.suggest.books.words import is_plain, said_in, says
from surveyclv.ingest.suggest.stakes import Size


def guess_deductions(draft: BooksDraft, accounts: Sequence[Account]) -> None:
    books = draft.books
    series = {each for part in books.parts_of("revenue") for each in part}
    if not (revenue := [each for each in accounts if each.series in series]):
        return
    has_profit = any(each.said.has("profit", "cost") for each in accounts)
    fates = {
        each: fate
        for each in accounts
        if each.size and each.series not in series and (fate := _fate(each, revenue, has_profit))
    }
    fates = {each: fate for each, fate in fates.items() if fates.keys().isdisjoint(each.wholes())}
    sure = [each for each in fates if fates[each] == "off"]
    draft.name("less", names_of(books, [each for each in fates if fates[each] != "perhaps"]))
    doubts = [each for each in fates if each not in sure]
    more = abs(sum(each.size for each in revenue)) - sum(abs(each.size) for each in sure)
    less = more - sum(abs(each.size) for each in doubts)
    if Size(0, 0, more).effect_of(Size(0, 0, less)):
        text = (
            f"Should {list_series(each.series for each in doubts)} be taken off "
            f"{list_series(series)}? Revenue is what customers paid and kept, without tax."
        )
        effects = {
            PLUS.join(names_of(books, list(fates))): f"yes: revenue is {less:,.0f} in all",
            PLUS.join(names_of(books, sure)) or "none": f"no: it is {more:,.0f}",
        }
        draft.ask(("columns", "less"), text, effects)


def _fate(
    account: Account, revenue: Sequence[Account], has_profit: bool
) -> Literal["off", "probably", "perhaps"] | None:
    """Return how surely an account is to be taken off. A small "perhaps" is left in."""
    said, first = account.said, revenue[0]
    # "Tax returns" and "Discount store" may be what is sold.
    is_deduction = any(says(text, *DEDUCTIONS, "also_a_ticket") for text in account.series.headings)
    is_deduction &= not (said.fits("tax refund") or said.has("cumulative", "budget"))
    is_added = account.size * first.size > 0 and not account.is_subtracted
    if not set(account.wholes()).isdisjoint(revenue):
        if is_added and (is_deduction or said.has("unearned")):
            return "off" if is_deduction or is_plain(account.heading, "unearned") else "probably"
        return "perhaps" if is_added and said.has("sundry") else None
    if said.has("unearned"):  # The arithmetic may not show what a total holds.
        is_above = account.series.column < first.series.column
        has_room = first.size - sum(part.size for part in first.parts) > account.size / 2
        return "perhaps" if is_above and has_room and first.said.has("total") else None
    if account.whole or not is_deduction:
        return "off" if is_deduction and account.whole is first.whole and not is_added else None
    if said.has("tax"):
        if first.said.has("with_tax"):
            return "off"
        return None if has_profit or first.said.has("net") else "perhaps"
    if first.said.has("net", "discounted"):
        return None
    if said_in(account.section).has("cost"):
        return "probably" if is_added else None
    is_sure = first.said.has("gross") or (account.section and account.section == first.section)
    return "off" if is_sure or not is_added else "probably"
