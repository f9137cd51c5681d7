"""Guessing what is still to be taken off a log's money: discounts, tax and refunds."""

from collections.abc import Iterator

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.ingest.apply.log.money import figures_in
from surveyclv.ingest.apply.log.statuses import labels_of
from surveyclv.ingest.mapping.log import DISCOUNTS, Fate, fates_by, stated_fates
from surveyclv.ingest.mapping.questions import Question
from surveyclv.ingest.numbers import numbers_in
from surveyclv.ingest.options import NO_COLUMN, PLUS, naming
from surveyclv.ingest.suggest.choices import column_choice
from surveyclv.ingest.suggest.log import roles
from surveyclv.ingest.suggest.log.draft import LogDraft
from surveyclv.ingest.suggest.log.money import STEPS_OF_RATES, is_converted, is_round_rate
from surveyclv.ingest.suggest.log.values import figures, some_texts
from surveyclv.ingest.suggest.roles.finding import find_all
from surveyclv.ingest.suggest.sample import key_codes
from surveyclv.ingest.suggest.terms import terms_of
from surveyclv.ingest.table import Column
from surveyclv.ingest.text import quote

_MOST_COLUMNS = 100
_MOST_RATES = 5
_FEWEST_PAYMENTS = 20  # Assumed.
_MOST_REFUNDED = 0.4
_ROUNDING = 0.021
_NEARLY_ALL = 0.9


def guess_deductions(draft: LogDraft) -> None:
    if (money := draft.money) is None:
        return
    _guess_discount(draft, money)
    if draft.stated("tax_percent") in (None, NO_COLUMN):
        draft.take("tax", lambda: _find_tax(draft, money))
    draft.take("tax_percent", lambda: _find_tax_rate(draft, money))
    refund = draft.take("refund", lambda: _find_refund(draft, money))
    is_other_currency = refund and is_converted(money) and not is_converted(refund)
    draft.take("unconverted", lambda: draft.first(roles.AMOUNT) if is_other_currency else None)
    if adjusted := draft.take("adjusted", lambda: draft.first(roles.ADJUSTED)):
        # Some exports have 0 where nothing changed, and others a blank.
        sums = numbers_in(draft.sample, adjusted)
        if np.count_nonzero(sums == 0) > np.count_nonzero(np.isnan(sums)):
            draft.entries["zero_is_unadjusted"] = True
    draft.take("refund_date", lambda: _find_refund_date(draft, money))
    draft.take("payment", lambda: _find_payments(draft, money))


def _sums(draft: LogDraft, column: Column) -> Floats:
    return np.nan_to_num(np.abs(figures_in(draft.sample, column)))


def _other_totals(draft: LogDraft) -> Iterator[Floats]:
    """Return the sums in the other columns of amounts, and each price times the quantity."""
    quantity = draft.columns.get("quantity")
    for column in find_all(draft.sample, roles.AMOUNT, draft.taken):
        yield _sums(draft, column)
    for column in find_all(draft.sample, roles.PRICE, draft.taken):
        yield _sums(draft, column) * (1 if quantity is None else _sums(draft, quantity))


def _has_total(draft: LogDraft, total: Floats, where: Floats) -> bool:
    """Return whether another column comes to a total, on the rows `where` something is given."""
    agreements = (np.abs(other - total)[where > 0] < _ROUNDING for other in _other_totals(draft))
    return bool(where.any()) and any(agrees.mean() > _NEARLY_ALL for agrees in agreements)


def _unknown_figures(draft: LogDraft) -> list[Column]:
    free = (c for c in draft.sample.columns[:_MOST_COLUMNS] if c not in draft.taken)
    unknown = (column for column in free if not terms_of(column.heading).has("bare"))
    return [column for column in unknown if figures(draft.sample, column).is_akin]


def _guess_discount(draft: LogDraft, money: Column) -> None:
    if any(stated := [draft.stated(role) for role in DISCOUNTS]):
        given = [role for role in DISCOUNTS if draft.options.column_for(role)]
        for role in given or [role for role, name in zip(DISCOUNTS, stated, strict=True) if name]:
            draft.take(role, lambda: None)
        return
    heading = terms_of(money.heading)
    if heading.has("discounted", "grand", "paid"):
        return
    if (column := draft.first(roles.DISCOUNT)) is None:
        shares = [c for c in _unknown_figures(draft) if terms_of(c.heading).fits("ratio !tax")]
        if shares and "price" in draft.columns:
            text = f"Is {quote(shares[0].heading)} a discount, still to be taken off the price?"
            draft.doubt_column("discount_percent", text, None, shares[0])
        return
    cuts, sums = _sums(draft, column), _sums(draft, money)
    is_before = "price" in draft.columns or heading.fits("subtotal") or heading.fits("gross sales")
    if not (is_before or ("quantity" in draft.columns and _is_list_value(draft, sums, cuts))):
        return
    role, *others = _kinds_of_discount(column, cuts)
    draft.columns[role] = column
    if others:
        text = f"Are the figures in {quote(column.heading)} percentages or sums of money?"
        choices = (draft.choice(each, column) for each in (role, *others))
        question = Question(("columns", role), text, (*choices, draft.choice(role, None)))
        draft.doubts.append(question)


def _is_list_value(draft: LogDraft, sums: Floats, cuts: Floats) -> bool:
    """Return whether amounts are the price times the quantity, even where there is a discount."""
    units = _sums(draft, draft.columns["quantity"])
    prices = (_sums(draft, each) for each in find_all(draft.sample, roles.PRICE, draft.taken))
    gaps = (np.abs(price * units - sums)[cuts > 0] for price in prices)
    return bool(cuts.any()) and any(np.mean(gap < _ROUNDING) > _NEARLY_ALL for gap in gaps)


def _kinds_of_discount(column: Column, cuts: Floats) -> tuple[str, ...]:
    """Return the roles that a column of discounts could have, the likeliest first."""
    heading, has_sign = terms_of(column.heading), "%" in "".join(some_texts(column))
    is_sum = heading.has("amount", "value", "total", "line", "currency_code") or cuts.max() > 100
    if 0 < cuts.max() < 1 and not (is_sum or has_sign):
        return ("discount_share",)
    if has_sign or heading.has("ratio"):
        return ("discount_percent",)
    return ("discount",) if is_sum or (cuts % 1).any() else ("discount_percent", "discount")


def _find_tax(draft: LogDraft, money: Column) -> Column | None:
    """Return the column of the tax that the money includes, by the sums or else by the heading."""
    heading, sums = terms_of(money.heading), _sums(draft, money)
    if {"price", "quantity"} <= draft.columns.keys():
        sums = sums * _sums(draft, draft.columns["quantity"])
    # Larger figures are an amount with or without the tax, and not the tax itself.
    found = find_all(draft.sample, roles.TAX, draft.taken)
    found = [column for column in found if _sums(draft, column).sum() < sums.sum() / 2]
    # A few round figures beside many amounts are rates.
    fewest = min(_MOST_RATES + 1, len(np.unique(sums)) / 2)
    found = [column for column in found if len(column.distinct.values) >= fewest]
    if not found or heading.has("net", "subtotal"):
        return None
    tax = _sums(draft, column := found[0])
    every = np.sum([_sums(draft, each) for each in found], axis=0)
    if _has_total(draft, sums + tax, tax) or _has_total(draft, sums + every, every):
        return None
    if _has_total(draft, sums - tax, tax):
        return column
    if _has_total(draft, sums - every, every):
        _ask_about_taxes(draft, money, found)
        return column
    for step in STEPS_OF_RATES:
        is_inside, is_on_top = (is_round_rate(tax, base, step) for base in (sums - tax, sums))
        if is_inside != is_on_top:
            return column if is_inside else None
    if heading.fits("grand|paid|total !line") or heading.fits("gross !sales"):
        return column
    if is_round_rate(tax, sums, STEPS_OF_RATES[0]):
        return None  # 20% on top could be 25% inside, but far more countries have the first.
    text = f"Does {quote(money.heading)} include {quote(column.heading)}?"
    draft.doubt_column("tax", text, None, column)
    return None


def _ask_about_taxes(draft: LogDraft, money: Column, taxes: list[Column]) -> None:
    names = PLUS.join(map(draft.sample.name_of, taxes))
    choices = (column_choice("tax", names, "yes"), draft.choice("tax", None))
    text = f"{quote(money.heading)} includes several taxes. Should they all come off?"
    draft.questions.append(Question(("columns", "tax"), text, choices))


def _find_tax_rate(draft: LogDraft, money: Column) -> Column | None:
    """Return the rates of a tax that the money is said to include, if no column has its sums."""
    found = find_all(draft.sample, roles.TAX_RATE, draft.taken)
    is_gross = terms_of(money.heading).fits("gross !sales")
    if "tax" in draft.columns or draft.stated("tax") or not (is_gross and found):
        return None
    are_rates = len(found[0].distinct.values) <= _MOST_RATES and _sums(draft, found[0]).max() < 50
    return found[0] if are_rates else None


def _find_refund(draft: LogDraft, money: Column) -> Column | None:
    """Return the column of refunded sums, unless the amounts are net of it."""
    found, sums = find_all(draft.sample, roles.REFUND, draft.taken), _sums(draft, money)
    if not found:
        return _unnamed_refund(draft, sums)
    refund = min(found, key=lambda column: is_converted(column) != is_converted(money))
    refunded = _sums(draft, refund)
    is_net = terms_of(money.heading).fits("net !total")
    is_net = is_net or _has_total(draft, sums + refunded, refunded)
    return None if is_net else refund


def _unnamed_refund(draft: LogDraft, sums: Floats) -> Column | None:
    """Return a ledger's other side, if a status marks refunds. Others like refunds are a doubt."""
    for column in find_all(draft.sample, roles.AMOUNT, draft.taken):
        is_given = _sums(draft, column) > 0
        if "refund" in _fates(draft) and is_given.any() and not sums[is_given].any():
            return column
    for column in _unknown_figures(draft):
        heading = column.heading
        is_other = roles.REFUND.is_ruled_out(heading) or terms_of(heading).has("discount")
        if not is_other and _may_be_refunds(_sums(draft, column), sums):
            text = f"Is {quote(column.heading)} money that went back to the customer?"
            draft.doubt_column("refund", text, None, column)
            break
    return None


def _find_payments(draft: LogDraft, money: Column) -> Column | None:
    """Return the column with a ledger's other side, on rows that no status explains, as a doubt."""
    sample, is_open = draft.sample, np.ones(len(draft.sample), bool)
    for column, fates in draft.statuses.items():
        codes, labels = labels_of(sample, column)
        fate_of = fates_by(stated_fates(draft.options), fates)
        is_open &= np.array([fate_of(label) <= Fate.UNKNOWN for label in labels])[codes]
    sums, heading = np.nan_to_num(numbers_in(sample, money)), quote(money.heading)
    back, sold = -sums[is_open & (sums < 0)], sums[sums > 0].sum()
    if not sold or draft.questions:
        return None
    if len(back) >= _FEWEST_PAYMENTS and back.sum() > sold / 2:
        if draft.options.accepts("amounts"):
            return None
        text = (
            f"Negative figures in {heading} cancel {back.sum() / sold:.0%} of the sales. Are they "
            "payments of invoices? If not, they are taken as refunds."
        )
        draft.doubt_column("payment", text, money, None)
        return money
    refund = None if draft.stated("refund") else draft.columns.get("refund")
    for column in find_all(sample, roles.AMOUNT, [c for c in draft.taken if c is not refund]):
        is_given = _sums(draft, column) > 0
        if np.sum(is_given & is_open) >= _FEWEST_PAYMENTS and not sums[is_given].any():
            text = (
                f"Many rows have {quote(column.heading)} and no {heading}. Are they payments of "
                f"invoices? If they are refunds, give {naming('refund', column.heading)}."
            )
            draft.doubt_column("payment", text, column, None)
            return column
    return None


def _fates(draft: LogDraft) -> set[str]:
    return {fate for each in draft.statuses.values() for fate in each.values()}


def _may_be_refunds(figures: Floats, sums: Floats) -> bool:
    """Return whether figures are nil on most rows, and on the rest a good part of the amount."""
    is_given = (figures > 0) & (sums > 0)
    if not 0 < is_given.mean() < _MOST_REFUNDED:
        return False
    shares = figures[is_given] / sums[is_given]
    return bool(np.mean(shares <= 1) > 0.95 and np.median(shares) > 0.2)


def _find_refund_date(draft: LogDraft, money: Column) -> Column | None:
    """Return the dates of the refunded sums, or dates that are all that tells of refunds."""
    column = draft.first(roles.REFUND_DATE)
    if column is None or {"refund", "adjusted"} & draft.columns.keys():
        return column
    is_shown = _fates(draft) & {"refund", "refunded"} or (numbers_in(draft.sample, money) < 0).any()
    is_unwanted = draft.stated("refund") == NO_COLUMN
    if is_shown or is_unwanted or np.mean(key_codes(column) >= 0) > _MOST_REFUNDED:
        return None
    if terms_of(column.heading).has("also_a_ticket"):
        text = f"Does {quote(column.heading)} mean that the order's money went back?"
        draft.doubt_column("refund_date", text, column, None)
    draft.notes.append(f"Orders with a {quote(column.heading)} are taken as wholly refunded.")
    return column
