"""Columns beside a log's customer and date that change what counts, on simulated orders."""

import numpy as np
import pytest

from surveyclv import InputError, read
from tests.ingest.orders.reading import facts, says


@pytest.fixture
def marked(tidy_log):
    """Some rows, and not the last, whose day is the as-of date."""
    return np.arange(len(tidy_log))[::-1] % 9 == 8


def test_cancelled_and_deleted_orders_are_left_out(tidy_log, marked):
    is_deleted = np.roll(marked, -4)
    stamps = {"cancelled_at": marked, "deleted_at": is_deleted}
    log = tidy_log.assign(**{name: tidy_log["date"].where(rows) for name, rows in stamps.items()})
    assert facts(read(log)) == facts(read(tidy_log[~marked & ~is_deleted]))


def test_a_deleted_account_keeps_its_orders(tidy_log, tidy_facts):
    is_gone = tidy_log["customer_id"].factorize()[0] % 5 == 0
    found = read(tidy_log.assign(deleted_at=np.where(is_gone, "2020-01-01", "")))
    assert facts(found) == tidy_facts
    assert says(found, "describes customers")


@pytest.mark.parametrize(("other", "is_left_out"), [("live", True), ("control", False)])
def test_a_test_is_no_sale_only_beside_live(tidy_log, marked, other, is_left_out):
    found = read(tidy_log.assign(Mode=np.where(marked, "test", other)))
    assert facts(found) == facts(read(tidy_log[~(marked & is_left_out)]))


def test_unsigned_debits_and_credits_are_asked_about(tidy_log, tidy_facts, marked):
    sides = np.where(marked, "Credit", "Debit")
    ledger = tidy_log.assign(**{"Dr/Cr": sides})
    with pytest.raises(InputError, match='--status "Credit=refund"'):
        read(ledger)
    assert facts(read(ledger, where="Dr/Cr!=Credit")) == facts(read(tidy_log[~marked]))
    signed = tidy_log.assign(amount=tidy_log.amount * np.where(marked, -1, 1))
    assert facts(read(ledger, status="Credit=refund")) == facts(read(signed))
    assert facts(read(tidy_log.assign(Funding=sides))) == tidy_facts


@pytest.mark.parametrize(
    ("price", "quantity"), [("Rate", "Hours"), ("Room rate", "Nights"), ("Prezzo unit.", "Q.tà")]
)
def test_a_rate_is_a_unit_price(tidy_log, price, quantity):
    units, bare = np.arange(len(tidy_log)) % 3 + 1, tidy_log.drop(columns="amount")
    found = read(bare.assign(**{price: 80, quantity: units}))
    assert facts(found) == facts(read(bare.assign(amount=80.0 * units)))


@pytest.mark.parametrize(("heading", "value"), [("Rate", 4), ("Exchange rate", 150.25)])
def test_other_rates_are_no_money(tidy_log, heading, value):
    log = tidy_log.drop(columns="amount").assign(**{heading: value})
    assert "amount" not in read(log).audit.columns


def test_counts_beside_a_price_are_asked_about(tidy_log):
    crates = np.arange(len(tidy_log)) % 3 + 1
    log = tidy_log.rename(columns={"amount": "Price"}).assign(Crates=crates)
    with pytest.raises(InputError, match=r'"quantity=Crates" +money \+100%'):
        read(log)
    whole = read(tidy_log.assign(amount=tidy_log.amount * crates))
    assert facts(read(log, columns={"quantity": "Crates"})) == facts(whole)
    assert facts(read(log.assign(Price=log.Price * crates))) == facts(whole)


def test_a_type_that_is_set_against_sale_is_asked_about(tidy_log, tidy_facts, marked):
    def typed(usual, other):
        return tidy_log.assign(order_type=np.where(marked, other, usual))

    with pytest.raises(InputError, match='What does "Sample" mean'):
        read(typed("Sale", "Sample"))
    assert facts(read(typed("Sale", "Renewal"))) == tidy_facts
    assert says(read(typed("Dine in", "Takeaway")), 'Rows by "order_type"')


def test_labels_that_are_set_against_a_completed_sale_are_asked_about(tidy_log, tidy_facts):
    is_missed = np.arange(len(tidy_log)) % 3 == 1
    log = tidy_log.assign(Attendance=np.where(is_missed, "DNA", "Attended"))
    with pytest.raises(InputError, match='What does "DNA" mean'):
        read(log)
    assert facts(read(log.assign(Status="Paid"))) == tidy_facts


def test_the_orders_of_test_accounts_are_left_out(tidy_log):
    codes = tidy_log["customer_id"].factorize()[0]
    is_test = (codes % 9 == 0) & (codes != codes[-1])
    log = tidy_log.assign(**{"Customer type": np.where(is_test, "Test account", "Retail")})
    assert facts(read(log)) == facts(read(tidy_log[~is_test]))


@pytest.mark.parametrize("null", ["1904-01-01", "1969-12-31"])
def test_a_null_date_is_no_date(tidy_log, marked, null):
    log = tidy_log.assign(date=tidy_log["date"].astype(str).mask(marked, null))
    assert facts(read(log)) == facts(read(tidy_log[~marked]))


@pytest.mark.parametrize("heading", ["Decline reason", "cancellation_reason", "Stornogrund"])
def test_a_reason_for_failing_marks_an_order_that_has_no_status(
    tidy_log, tidy_facts, marked, heading
):
    log = tidy_log.assign(**{heading: np.where(marked, "card expired", "")})
    assert facts(read(log)) == facts(read(tidy_log[~marked]))
    assert facts(read(log.assign(status="Paid"))) == tidy_facts


def test_another_document_beside_invoices_is_asked_about(tidy_log, tidy_facts, marked):
    with pytest.raises(InputError, match='What does "Delivery note" mean'):
        read(tidy_log.assign(Document=np.where(marked, "Delivery note", "Invoice")))
    paid_by = tidy_log.assign(payment_type=np.where(marked, "Klarna", "Invoice"))
    assert facts(read(paid_by)) == tidy_facts


@pytest.mark.parametrize("heading", ["Total (kg)", "Amount in litres", "total_kwh"])
def test_a_total_in_a_physical_unit_is_no_money(tidy_log, heading):
    assert "amount" not in read(tidy_log.rename(columns={"amount": heading})).audit.columns


def test_an_amount_of_unknown_meaning_beside_another_is_asked_about(tidy_log, tidy_facts):
    tendered = {"Amount tendered": np.ceil(tidy_log["amount"] / 20) * 20}
    log = tidy_log.assign(**tendered).rename(columns={"amount": "Bill"})
    with pytest.raises(InputError, match="--amount-column Bill"):
        read(log)
    assert facts(read(log, amount_column="Bill")) == tidy_facts
