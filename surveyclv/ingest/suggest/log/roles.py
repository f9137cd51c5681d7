"""Every role that the columns of an order log or a sign-up list can have.

The cues are in the [records] tables of the language files, and in terms.py.
"""

from collections.abc import Callable
from typing import Any

from surveyclv.ingest.suggest.log import values
from surveyclv.ingest.suggest.roles.role import Reading, Role
from surveyclv.ingest.suggest.terms import terms_of
from surveyclv.ingest.table import Column, Table

_ANY = ("",)
_SALE = "order|invoice|transaction"
_MONEY = "amount|value|total|subtotal|revenue|sales|spend"
_NEVER_THE_PRICE = "tax|discount|shipping|profit|balance|cumulative|ratio|refund|refunded"
_NOT_THE_PRICE = f"{_NEVER_THE_PRICE}|fee|cost"
_NOT_A_PERSON = "product|place|staff|trait|status|type|date|time|quantity|price|currency"
_NOT_A_FIGURE = "id|date|time|hours|place|staff|trait|type|phone"


def _role(name: str, read: Callable[[Table, Column], Reading[None]], **cues: Any) -> Role[None]:
    return Role(name, read, wording=terms_of, **cues)


CUSTOMER = _role(
    "customer_id",
    values.customers,
    wordings=(
        "customer|holder id",
        "customer|holder alone",
        "customer|holder name|phone|card bare",
        "email bare|customer",
    ),
    hints=_ANY,
    against=(
        _NOT_A_PERSON,
        _NOT_THE_PRICE,
        _MONEY,
        f"{_SALE}|payment|line !customer !holder !email",
        "first|other_time|recipient",
    ),
    prefers=(
        *("bare", "id", "customer id", "unique", "!related", "email", "!name", "!phone", "!card"),
        "customer|holder|name|phone|card",
    ),
    may_be_personal=True,
)
ANY_KEY = _role("customer_id", values.filled, wordings=("id",), against=(f"product|place|{_SALE}",))
CONTACT = _role(
    "contact",
    values.contacts,
    wordings=("email|phone|name bare !payment", "customer alone"),
    against=(_NOT_A_PERSON, f"{_SALE}|line !customer", "first|other_time|recipient|tax|discount"),
    prefers=("email", "!shipping", "phone", "customer"),
    may_be_personal=True,
)
"""Tells apart those who have no ID."""
RECIPIENT = _role(
    "recipient", values.contacts, wordings=("recipient email bare",), may_be_personal=True
)
"""In a payment account, it is the customer wherever money goes out."""

DATE = _role(
    "date",
    values.dates,
    wordings=("date|time|created bare", f"date|time {_SALE}"),
    hints=_ANY,
    against=("first|signup|other_time|cancelled|deleted|refund|refunded", "customer|holder !order"),
    prefers=(
        *("bare", "!shipping !delivered !done", "order", "date alone", "transaction", "invoice"),
        *("!payment !paid", "date", "created"),
    ),
)
ANY_DATE = _role("date", values.dates, hints=_ANY)
CLOCK = _role("time", values.clocks, wordings=("time bare",), against=DATE.against)
FIRST_PURCHASE = _role(
    "first_purchase",
    values.dates,
    names=("first_purchase",),
    wordings=(f"first {_SALE}|payment|date", "signup", "date|time|created bare"),
    hints=_ANY,
    against=("other_time|cancelled|product",),
    prefers=(f"first {_SALE}|payment", "signup", "first", "created"),
)

ORDER = _role(
    "order",
    values.order_numbers,
    wordings=(f"{_SALE} id|name", "order|invoice alone"),
    hints=("name|transaction alone", "id"),
    against=(_NOT_A_PERSON, _NOT_THE_PRICE, "customer|holder|line|first|other_time"),
    prefers=("bare", "order", "!related", "invoice", "name"),
    may_be_personal=True,  # Shopify calls the order number its name.
)
ORDER_COUNT = _role(
    "count", values.figures, wordings=(f"{_SALE} quantity|total bare !amount !value !price",)
)
"""Each customer's orders so far, which a list of customers has."""
PRODUCT = _role(
    "product", values.filled, wordings=("product",), against=(f"{_MONEY}|price|quantity|status",)
)

_NOT_AN_AMOUNT = (
    _NEVER_THE_PRICE,
    _NOT_A_FIGURE,
    "quantity|status|adjusted|first|other_time|cancelled|customer|holder",
)
AMOUNT = _role(
    "amount",
    values.money,
    wordings=(f"{_MONEY} !unit !fee !cost", "gross|net bare !price !unit !fee !cost", "paid price"),
    hints=("!price !unit !fee !cost", "fee|cost alone|total|spend", "fee !bare"),
    against=(*_NOT_AN_AMOUNT, "measure !currency_code"),
    prefers=(
        *("converted", "bare", "!subtotal", "amount alone", "grand", "order|invoice !net !line"),
        *("discounted", "total !net !line !gross", "paid", "total !net", "total line"),
        *("net amount|sales|revenue", "!net", "order|invoice|transaction", "total", "amount"),
        *("revenue", "sales", "spend", "value", "gross|payment|currency_code"),
    ),
)
PRICE = _role(
    "amount",
    values.money,
    wordings=("price", f"unit {_MONEY}|gross|net"),
    # A price may say whether it has tax in it.
    against=(_NEVER_THE_PRICE.removeprefix("tax|"), *_NOT_AN_AMOUNT[1:], "fee|cost", "tax !price"),
    prefers=("bare", "discounted|grand", "transaction|sales", "!related", "unit", "!net"),
)
"""What one item costs, which stands for the amount where there is none."""
RATE = _role("amount", values.rates, hints=("rate",), against=(_NOT_A_FIGURE, "tax|discount|fee"))
"""A price, as of a night or an hour, where there is no other money for it to be a share of."""
QUANTITY = _role(
    "quantity",
    values.figures,
    wordings=("quantity bare",),
    against=(_NOT_THE_PRICE, "date|time|place|trait|price|amount|value|customer|cancelled"),
    prefers=("alone", "order|line"),
)
HOURS = _role("quantity", values.figures, wordings=("hours alone",))
"""The quantity of a rate, and of no other price."""
DISCOUNT = _role(
    "discount", values.figures, wordings=("discount bare",), against=(_NOT_A_FIGURE, "shipping")
)
TAX = _role(
    "tax",
    values.money,
    wordings=("tax",),
    against=(_NOT_A_FIGURE, "ratio|shipping|fee|refund|refunded|discount|net|gross"),
    prefers=("bare", "total", "!line"),
)
TAX_RATE = _role(
    "tax_percent", values.money, wordings=("tax bare",), against=(_NOT_A_FIGURE, "shipping|fee")
)
REFUND = _role(
    "refund",
    values.refunds,
    wordings=("refund|refunded bare",),
    against=(_NOT_A_FIGURE, "status|quantity|tax|shipping|fee|ratio"),
    prefers=("!line", "!partial"),
)
ADJUSTED = _role(
    "adjusted", values.figures, wordings=("adjusted total|amount bare",), against=("net|fee",)
)
"""What an order came to after a refund, as Etsy gives it."""
REFUND_DATE = _role("refund_date", values.stamps, wordings=("refund|refunded date|time bare",))
CANCEL_DATE = _role(
    "cancelled",
    values.stamps,
    wordings=("cancelled date|time bare", "deleted date|time bare !customer !holder !product"),
)
FAILURE = _role("cancelled", values.exceptions, wordings=("cancelled|failed reason bare",))
"""Why an order fell through, which in a log with no status is all that says that it did."""
CURRENCY = _role(
    "currency",
    values.currencies,
    wordings=("currency",),
    hints=_ANY,
    against=(_NOT_THE_PRICE, "place"),
    prefers=("bare", "!customer !related"),
)

STATUS = _role(
    "status",
    values.statuses,
    wordings=(
        "status bare !place",
        f"status {_SALE}|payment|shipping",
        "paid|done|cancelled|failed|refund|refunded|reversed bare",
    ),
    hints=_ANY,
    against=(
        "customer|holder|product|staff|trait|date|time|email",
        "id|name !status !type",
        "place !status",
        "ledger_side",
    ),
    prefers=("payment", "order", "status"),
)
OUTCOME = _role("status", values.outcomes, hints=_ANY, against=STATUS.against)
"""What became of each order, in a log that has no plainer status."""
FOREIGN_STATUS = _role("status", values.foreign_statuses, hints=("!bare",), against=STATUS.against)
MODE = _role("status", values.modes, hints=_ANY)
"""Whether a row is real or a test."""
LEDGER_SIDE = _role("status", values.sides, wordings=("ledger_side !card",))
"""Debit or credit. Which of them is the sale depends on whose account it is."""
TYPE = _role(
    "status",
    values.labels,
    wordings=("type|invoice alone", f"type {_SALE}|line|payment bare !product"),
    hints=("type !bare !product !customer !holder !place !staff",),
)
"""What kind of row it is. Most kinds, such as "online" or "cash", say nothing of its fate."""
REMARK = _role(
    "remark",
    values.remarks,
    hints=_ANY,
    against=(f"customer|holder|email|phone|place|staff|date|time|id|{_MONEY}|price|refund",),
)
"""A note or a description, which may be all that tells a refund from a sale."""
LEDGER_ENTRY = _role("remark", values.ledger_entries, hints=_ANY, against=REMARK.against)
