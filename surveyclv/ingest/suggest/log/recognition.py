"""Whether a table is an order log."""

from surveyclv.errors import InputError
from surveyclv.ingest.layouts import PLAIN
from surveyclv.ingest.options import ReadOptions
from surveyclv.ingest.suggest.log import roles
from surveyclv.ingest.suggest.log.draft import LogDraft
from surveyclv.ingest.suggest.log.keys import MANY, SOME, comes_back, guess_keys
from surveyclv.ingest.suggest.log.money import guess_money
from surveyclv.ingest.suggest.log.presets import preset_for
from surveyclv.ingest.suggest.roles.finding import candidates, find_all
from surveyclv.ingest.suggest.roles.role import Role, Strength
from surveyclv.ingest.suggest.sample import sample_of
from surveyclv.ingest.suggest.terms import terms_of
from surveyclv.ingest.table import Column, Table


def looks_like_orders(table: Table) -> bool:
    """Return whether rows have a customer and a date, by their headings or else by their values."""
    if table.layout not in (None, PLAIN.name):
        return False
    if preset_for(table):
        return True
    draft, options = LogDraft(table, sample := sample_of(table)), table.options
    is_named = options.id_column or candidates(sample, roles.CUSTOMER, Strength.WORDED)
    is_asked = any("?" in column.heading for column in sample.columns)
    try:
        guess_keys(draft)
    except InputError:  # A named column is not there, and the reader will say so.
        return bool(is_named)
    if draft.questions or draft.doubts:
        dates = find_all(sample, roles.DATE)
        amounts = candidates(sample, roles.AMOUNT, Strength.WORDED)
        return bool(is_named or (not is_asked and dates and (amounts or not dates[1:])))
    customer = draft.columns.get("customer")
    # Among questions, a key that nothing calls a customer is likelier to be an answer.
    if is_asked and customer and not _is_worded(customer, roles.CUSTOMER, options):
        customer = None
    customer = customer or next(iter(sample.named("customer_id", "id")), None)
    date = draft.columns.get("date") or next(iter(sample.named("date")), None)
    if date is None or customer is None:
        return date is not None and options.signups is not None
    heading, has_dates = terms_of(customer.heading), _is_worded(date, roles.DATE, options)
    if has_dates and (heading.fits("customer|holder id") or options.signups is not None):
        return True
    if not (has_dates or comes_back(customer, date)):
        return False
    # An e-mail address or a bare ID beside a date could as well be a list of respondents.
    draft.columns |= {"customer": customer, "date": date}
    return (
        len(table.columns) == 2
        or (_is_worded(customer, roles.CUSTOMER, options) and comes_back(customer, date))
        or bool(candidates(sample, roles.ORDER, Strength.WORDED))
        or _has_money(draft)
    )


def _has_money(draft: LogDraft) -> bool:
    if draft.stated("amount") or draft.stated("price"):
        return True
    guess_money(draft)
    return bool(draft.money or draft.questions)


def has_repeat_orders(table: Table) -> bool:
    """Return whether too many customers have rows on several days for it to be a list of them."""
    sample = sample_of(table)
    ids = [*candidates(sample, roles.CUSTOMER, Strength.WORDED), *sample.named("id")]
    for date in find_all(sample, roles.DATE)[:1]:
        is_of_sales = terms_of(date.heading).has("order", "invoice", "transaction")
        return any(comes_back(each, date, SOME if is_of_sales else MANY) for each in ids)
    return False


def _is_worded(column: Column, role: Role[None], options: ReadOptions) -> bool:
    is_chosen = options.column_for(role.name) is not None
    return is_chosen or role.strength(column.heading) is Strength.WORDED
