"""What shops call the columns of an order export, and the words that they put in them.

Each list is best first. Names match whatever their case, spacing and punctuation.
"""

from surveyclv.ingest.layouts import PLAIN
from surveyclv.ingest.options import ReadOptions
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import name_key


def _names(listed: str, *endings: str) -> tuple[str, ...]:
    return tuple(name.strip() + end for name in listed.split(",") for end in ("", *endings))


_CURRENCIES = _names("usd, eur, gbp, cad, aud, nzd, chf, sek, nok, dkk, pln, inr, jpy, brl, mxn")

CUSTOMER_IDS = _names(
    """customer_unique_id, customer_id, customer_number, customer_no, customer_code, customer_key,
    customer_user, cust_id, cust, client_id, buyer_id, buyer_user_id, donor_id, member_id,
    account_id, account_number, contact_id, user_id, kundennummer, kunden_id, kundennr, id_client,
    id_cliente, cliente_id, codice_cliente, klantnummer"""
)
CUSTOMER_DETAILS = _names(
    """customer_email, email, email_address, billing_email, email_billing, buyer_email,
    contact_email, from_email_address, customer, client, buyer, donor, member, account, kunde,
    cliente, klant, customer_name, client_name"""
)
DATES = _names(
    """order_date, date, purchase_date, transaction_date, invoice_date, sale_date, date_of_purchase,
    ordered_at, purchased_at, order_purchase_timestamp, order_datetime, order_timestamp, datetime,
    created_at, created_date, date_created, created, order_time, timestamp, payment_date, paid_at,
    donation_date, gift_date, visit_date, day, bestelldatum, datum, date_de_commande,
    fecha, data""",
    "_utc",
)
ORDER_IDS = _names(
    """order_id, order_number, order_no, order_name, order, invoice_id, invoice_number, invoice_no,
    invoice, transaction_id, receipt_id, receipt_number, bestellnummer"""
)
ORDER_TOTALS = _names(
    "order_total, order_total_amount, grand_total, order_amount, order_value, invoice_total",
    *_CURRENCIES,
)
LINE_TOTALS = _names("line_total, line_amount, item_total, row_total, net_sales", *_CURRENCIES)
AMOUNTS = (
    *_names("converted_amount, grand_total_base, base_grand_total, amount", *_CURRENCIES),
    *ORDER_TOTALS,
    *_names(
        """total, total_amount, total_price, total_collected, total_sales, amount_paid,
        purchase_amount, transaction_amount, sales_amount, donation_amount, gift_amount""",
        *_CURRENCIES,
    ),
    *LINE_TOTALS,
    *_names(
        """net_revenue, net_amount, revenue, sales, dollar_value, monetary_value, payment_value,
        spend, value, subtotal, gross, betrag, umsatz, montant, importe, valor, importo, bedrag""",
        *_CURRENCIES,
    ),
)
UNIT_PRICES = _names("unit_price, lineitem_price, item_price, item_cost, price_each", *_CURRENCIES)
PRICES = (*UNIT_PRICES, *_names("price", *_CURRENCIES))
QUANTITIES = _names("quantity, qty, lineitem_quantity, quantity_ordered, item_quantity, units")
PRODUCTS = _names("sku, product, product_id, product_name, item, item_name, lineitem_name")
REFUNDS = _names(
    "refunded_amount, amount_refunded, refund_amount, order_refund_amount, total_refunded"
)
REFUND_DATES = _names("refunded_date, refund_date, refunded_at", "_utc")
CURRENCY_CODES = _names("currency, currency_code, order_currency")
CANCEL_DATES = _names("cancelled_at, canceled_at")
STATUSES = _names(
    """financial_status, order_status, payment_status, transaction_status, status, event_type,
    transaction_type, type"""
)

UNPAID = _names(
    """cancelled, canceled, void, voided, failed, declined, denied, blocked, expired, abandoned,
    draft, checkout_draft, auto_draft, trash, incomplete, pending_payment, awaiting_payment,
    requires_payment_method, storniert, annulé, annulée, cancelado, annullato, geannuleerd"""
)
IS_A_REFUND = _names("refund, return, credit_note, credit_memo, chargeback, payment_refund")
WAS_REFUNDED = _names("refunded, fully_refunded, returned")
GUESTS = _names(
    "guest, guest_customer, anonymous, unknown, walk_in, walk_in_customer, cash_customer, gast"
)


def looks_like_orders(table: Table, options: ReadOptions) -> bool:
    """Whether the table has a customer and a date, and no survey platform wrote it."""
    if table.layout not in (None, PLAIN.name) or not table.has("date", *DATES):
        return False
    if table.named(*CUSTOMER_IDS) or options.signups is not None:
        return True
    # An e-mail address or a bare ID beside a date could as well be a list of respondents.
    return table.has("customer_id", *CUSTOMER_DETAILS, "id") and (
        table.has("amount", *AMOUNTS, *PRICES)
        or bool(table.named(*ORDER_IDS))
        or len(table.columns) == 2
    )


def every(table: Table, names: tuple[str, ...]) -> list[Column]:
    """The columns that have any of these names, best first."""
    rank = {name_key(name): place for place, name in reversed(list(enumerate(names)))}
    places = {c: min(rank.get(key, len(names)) for key in c.keys) for c in table.columns}
    return sorted((c for c in places if places[c] < len(names)), key=places.__getitem__)


def usual(table: Table, role: str, names: tuple[str, ...]) -> Column | None:
    """The best-named column for a role that has no option of its own."""
    column = next(iter(every(table, names)), None)
    if column is not None:
        table.matched[role] = column.heading
    return column


def is_named(column: Column, names: tuple[str, ...]) -> bool:
    return not column.keys.isdisjoint(map(name_key, names))
