"""How a log writes its dates and its money."""

from surveyclv.ingest.currency import per_unit
from surveyclv.ingest.dates import orders_that_fit
from surveyclv.ingest.numbers import evident_decimal
from surveyclv.ingest.suggest.choices import date_order_question
from surveyclv.ingest.suggest.log.draft import Draft


def guess_notation(draft: Draft) -> None:
    """Enter what the whole file shows, and five of its rows might not."""
    if draft.options.date_order is None:
        _guess_date_order(draft)
    if (money := draft.money) is None:
        return
    draft.entries["decimal"] = evident_decimal(money)
    account = draft.sample.draft()
    if (divisor := per_unit(account, money)) != 1:
        draft.entries["scale"] = 1 / divisor
        draft.notes += account.notes


def _guess_date_order(draft: Draft) -> None:
    date = draft.columns["date"]
    if len(fitting := orders_that_fit(draft.sample, date)) > 1:
        fitting = orders_that_fit(draft.table, draft.whole(date))
    usual = draft.entries.pop("date_order", None)
    if usual in fitting or len(fitting) == 1:
        draft.entries["date_order"] = usual if usual in fitting else next(iter(fitting))
    elif fitting:
        draft.questions.append(date_order_question(date, fitting))
