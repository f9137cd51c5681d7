"""How a log writes its dates and its money."""

from surveyclv.ingest.currency import per_unit
from surveyclv.ingest.dates import orders_that_fit
from surveyclv.ingest.mapping.questions import Choice, Question
from surveyclv.ingest.numbers import evident_mark, split_number
from surveyclv.ingest.options import DECIMAL_MARKS
from surveyclv.ingest.suggest.log.draft import Draft
from surveyclv.ingest.text import quote

_CELLS_TRIED = 1_000


def guess_notation(draft: Draft) -> None:
    """Enter what the whole file shows, and five of its rows might not."""
    if draft.options.date_order is None:
        _guess_date_order(draft)
    if (money := draft.money) is None:
        return
    texts = [value for value in money.distinct.values[:_CELLS_TRIED] if isinstance(value, str)]
    mark = evident_mark([number for text in texts if (number := split_number(text, money=True))])
    draft.entries["decimal"] = next((n for n, each in DECIMAL_MARKS.items() if each == mark), None)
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
        text = f"The dates in {quote(date.heading)} are ambiguous. Which part comes first?"
        choices = (Choice(order, "date_order", order, said) for order, said in fitting.items())
        draft.questions.append(Question(("date_order",), text, tuple(choices)))
