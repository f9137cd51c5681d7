import numpy as np
import pandas as pd
import pytest

from surveyclv import InputError, read
from tests.ingest.orders.reading import facts, left_out, says

UNPAID = """
Unpaid, Not paid, pending, on-hold, wc-on-hold, Uncaptured, requires_action, uncollectible,
Reversed, Rejected, Payment failed, Cancelled by buyer, authorized, checkout-draft, VOIDED,
Pendiente de pago, Cancelado, Zahlung ausstehend, nicht bezahlt, Storniert, Annulée, Échouée,
En attente de paiement, Aguardando pagamento, Recusado, In attesa, Annullato, Mislukt, Geannuleerd
"""
PAID = """
Paid, wc-processing, Completed, succeeded, partially_refunded, Partially paid, Awaiting shipment,
Not shipped, Refund rejected, Entregado, Abgeschlossen, Terminée, Pago, Consegnato, Betaald
"""


def labels(text):
    return [label.strip() for label in text.split(",")]


def log(**columns):
    size = len(next(iter(columns.values())))
    days = pd.date_range("2025-01-01", periods=size)
    return pd.DataFrame({"customer_id": range(1, size + 1), "date": days, "amount": 15} | columns)


@pytest.mark.parametrize("heading", ["status", "Estado del pedido", "x"])
def test_each_status_is_listed_with_its_fate(heading):
    paid, unpaid = labels(PAID), labels(UNPAID)
    customers = read(log(**{heading: paid + unpaid}))
    assert len(customers) == len(paid)
    assert len(left_out(customers)["cancelled or never paid"]) == len(unpaid)
    listing = next(note for note in customers.audit.notes if note.startswith("Rows by"))
    counted, rest = listing.split(" counted; ")
    assert all(f'"{label}" (1)' in counted for label in paid)
    assert all(f'"{label}" (1)' in rest for label in unpaid)


@pytest.mark.parametrize(
    ("column", "spends"),
    [
        ({"is_cancelled": [0, 1, 0]}, [15, 15]),
        ({"Paid": ["yes", "no", "yes"]}, [15, 15]),
        ({"Returned": [False, True, False]}, [15, 0, 15]),
        ({"Refund status": ["", "Completed", "Rejected"]}, [15, 0, 15]),
        ({"Return status": ["Not returned", "Returned", "Not returned"]}, [15, 0, 15]),
        ({"Delivery status": ["Pending", "Cancelled", "Delivered"]}, [15, 15]),
        ({"event_type": ["view", "purchase", "cart"]}, [15]),
        ({"Payment type": ["Bank transfer", "Credit card", "Cash"]}, [15, 15, 15]),
        ({"Type": ["Membership fee", "Deposit", "Donation"]}, [15, 15, 15]),
        ({"State": ["OK", "NY", "CA"]}, [15, 15, 15]),
        ({"Marital status": ["Single", "Married", "Single"]}, [15, 15, 15]),
        ({"Ticket type": ["Single", "Return", "Single"]}, [15, 15, 15]),
        ({"Status": ["pending", "on hold", "done"], "Payment status": ["paid"] * 3}, [15, 15, 15]),
    ],
)
def test_a_label_is_read_by_its_heading(column, spends):
    assert read(log(**column)).spend_min.tolist() == spends


def test_an_unknown_status_is_asked_about():
    frame = log(status=["paid", "Z9", "cancelled", "paid"])
    with pytest.raises(InputError, match=r'"Z9=cancelled" +customers -33%'):
        read(frame)
    assert len(read(frame, paid_status="z9")) == len(read(frame, accept="statuses")) == 3
    assert len(read(frame, where="status!=Z9")) == len(read(frame, status="Z9=unpaid")) == 2


def test_the_usual_status_and_a_rare_one_need_no_question():
    assert len(read(log(status=["Z9", "Z9", "cancelled"]))) == 2
    customers = read(log(status=["paid"] * 99 + ["Z9"]))
    assert len(customers) == 100
    assert says(customers, 'Not understood under "status", and counted: "Z9"')


def test_unpaid_orders_that_were_sent_out_are_asked_about():
    """They may be cash on delivery."""
    payments = np.where(np.arange(100) % 4, "paid", "pending")
    frame = log(**{"Financial Status": payments, "Fulfillment Status": "fulfilled"})
    with pytest.raises(InputError, match=r'"pending=paid" +customers \+33%'):
        read(frame)
    assert len(read(frame, paid_status=["pending"])) == 100
    assert len(read(frame.assign(**{"Fulfillment Status": "unfulfilled"}))) == 75


def test_a_log_that_is_mostly_unpaid_is_asked_about():
    with pytest.raises(InputError, match=r'"pending=paid" +customers \+300%'):
        read(log(status=["pending", "pending", "pending", "paid"] * 10))


def test_a_status_that_no_order_has_cannot_be_vouched_for():
    with pytest.raises(InputError, match='no order has the status "pendng"'):
        read(log(status=["paid", "pending"]), paid_status="pendng")


@pytest.mark.parametrize("step", [1, -1])
def test_one_line_of_an_order_may_be_returned(step):
    frame = log(amount=[40, 15], status=["Delivered", "Returned"])
    frame = frame.assign(customer_id=1, date="2025-01-01", order_id=7)
    assert read(frame[::step]).spend_min == [40]


def test_a_ledgers_payments_are_not_more_sales():
    kinds = ["Invoice", "Payment", "Sales Receipt", "Estimate", "Credit"]
    frame = log(amount=[10, 10, 55, 99, 15], type=kinds).assign(customer_id=1)
    assert facts(read(frame)) == [(1, 2, 4, 40)]


def test_a_refund_with_its_own_row_counts_once():
    frame = log(amount=[10, 40, 15, -15], status=["paid", "paid", "refunded", "paid"])
    assert facts(read(frame.assign(customer_id=1))) == [(2, 2, 3, 20)]


@pytest.mark.parametrize(
    ("heading", "sale", "other"),
    [("Payment successful?", "Yes", "No"), ("event_name", "purchase", "add_to_cart")],
)
def test_flags_and_events_tell_the_sales(heading, sale, other):
    assert len(read(log(**{heading: [sale] * 25 + [other] * 5}))) == 25


def test_coded_statuses_are_asked_about_unless_they_have_names():
    codes = [1] * 25 + [9] * 5
    with pytest.raises(InputError, match='What does "9" mean'):
        read(log(status_code=codes))
    assert len(read(log(status_id=codes, status_name=["Paid"] * 25 + ["Void"] * 5))) == 25


def test_an_unknown_status_that_never_has_money_is_unpaid():
    assert (
        len(read(log(status=["Completed"] * 25 + ["No-show"] * 5, amount=[15] * 25 + [0] * 5)))
        == 25
    )


@pytest.mark.parametrize(
    ("heading", "sale", "refund"),
    [
        ("Notes", "", "refund"),
        ("Type", "", "Refund"),
        ("Description", "Online order", "Refund for order 12"),
        ("Kategorie", "Kaffee", "Rückerstattung"),
        ("status", "paid", "refunded"),
    ],
)
def test_a_refund_with_a_positive_amount_is_no_purchase(heading, sale, refund):
    twice = {"customer_id": [*range(1, 41)] * 2, "amount": [15] * 80}
    sales = log(**twice, order_id=range(80), **{heading: sale})
    refunds = sales.tail(25).assign(date=sales.date.max() + pd.Timedelta(days=1), amount=5)
    marked = read(pd.concat([sales, refunds.assign(**{heading: refund})]))
    assert facts(marked) == facts(read(pd.concat([sales, refunds.assign(amount=-5)])))


def test_a_return_ticket_is_no_refund():
    assert len(read(log(Description=["Single", "Return"] * 15))) == 30
