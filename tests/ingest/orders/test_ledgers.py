"""Logs from the accounts: payments among invoices, invoices not yet paid, and pivot tables."""

import numpy as np
import pandas as pd
import pytest

from surveyclv import InputError, read, suggest
from tests.ingest.orders.reading import facts


def ledger(log, heading, invoice, payment, sign):
    """Each invoice is paid after 20 days."""
    paid = log.assign(date=log.date + pd.Timedelta(days=20), amount=sign * log.amount)
    paid = paid[paid.date <= log.date.max()].assign(**{heading: payment})
    invoices = [invoice.format(row) for row in range(len(log))]
    return pd.concat([log.assign(**{heading: invoices}), paid]).sort_values("date", kind="stable")


@pytest.mark.parametrize(
    ("heading", "invoice", "payment", "sign"),
    [
        ("Description", "Invoice", "Payment received", -1),
        ("Details", "Invoice {}", "Payment for invoice 7", -1),
        ("Type", "Invoice", "Customer payment", 1),
    ],
)
def test_payments_are_known_by_their_words(tidy_log, tidy_facts, heading, invoice, payment, sign):
    assert facts(read(ledger(tidy_log, heading, invoice, payment, sign))) == tidy_facts


@pytest.mark.parametrize(
    ("heading", "invoice", "payment"),
    [("Type", "Invoice", "Receipt"), ("Description", "Invoice {}", "Payment received")],
)
def test_payments_that_may_be_sales_are_asked_about(
    tidy_log, tidy_facts, heading, invoice, payment
):
    log = ledger(tidy_log, heading, invoice, payment, 1)
    with pytest.raises(InputError, match=f'"{payment}".* under "{heading}"'):
        read(log)
    assert facts(read(log, status={payment: "no sale"})) == tidy_facts


@pytest.mark.parametrize("column", ["amount", "Credit"])
def test_payments_in_unknown_words_are_asked_about(tidy_log, tidy_facts, column):
    log = ledger(tidy_log, "Details", "Goods", "BACS", -1)
    if column == "Credit":
        sums = log.pop("amount")
        log = log.assign(Debit=sums.where(sums > 0), Credit=-sums.where(sums < 0))
    with pytest.raises(InputError, match="Are they payments of invoices"):
        read(log)
    mapping = suggest(log, columns={"payment": column})
    assert facts(read(log, mapping=mapping)) == tidy_facts
    assert facts(read(log, columns={"payment": "none"})) != tidy_facts


@pytest.mark.parametrize(
    ("heading", "other"),
    [("Type", "Receipt"), ("Status", "Payment received"), ("Payment method", "Customer payment")],
)
def test_sales_of_two_kinds_are_no_ledger(tidy_log, tidy_facts, heading, other):
    kinds = np.where(np.arange(len(tidy_log)) % 3, "Invoice", other)
    assert facts(read(tidy_log.assign(**{heading: kinds}))) == tidy_facts


def test_many_returns_are_no_payments(tidy_log):
    returns = tidy_log[::3].assign(amount=-tidy_log.amount[::3])
    assert not read(pd.concat([tidy_log, returns])).audit.left_out


def test_invoices_that_are_not_yet_paid_are_sales(tidy_log, tidy_facts):
    age, rows = (tidy_log.date.max() - tidy_log.date).dt.days, np.arange(len(tidy_log))
    log = tidy_log.assign(Status=np.select([age < 30, age < 45], ["Unpaid", "Overdue"], "Paid"))
    assert facts(read(log)) == tidy_facts
    assert facts(read(log, status="Unpaid=unpaid")) != tidy_facts
    with pytest.raises(InputError, match='What does "Unpaid" mean'):
        read(log.assign(Status=log.Status.where(rows % 8 > 0, "Unpaid")))
    abandoned = tidy_log.assign(Status=np.where(rows % 8, "Paid", "Unpaid"))
    assert read(abandoned).audit.rows_used == np.count_nonzero(rows % 8)


@pytest.mark.parametrize("oldest_first", [True, False])
def test_a_pivot_table_names_each_customer_once(tidy_log, tidy_facts, oldest_first):
    log = tidy_log.sort_values(["customer_id", "date"], ascending=[True, oldest_first])
    log["customer_id"] = log.customer_id.mask(log.customer_id.duplicated())
    assert facts(read(log)) == tidy_facts
    # In any other order, the rows with no customer are those of guests.
    for other in (
        log.sort_values("date", kind="stable"),
        pd.concat([log[:1], log[1:].sample(frac=1, random_state=0)]),
    ):
        assert read(other).audit.rows_used == len(tidy_facts)
