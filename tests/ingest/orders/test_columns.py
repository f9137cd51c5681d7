"""Which column is which, by its heading and its values."""

import numpy as np
import pandas as pd
import pytest

from surveyclv import InputError, read
from tests.ingest.orders.reading import facts, says

ROWS = [
    ("C1", "2025-01-15", "10"),
    ("C1", "2025-02-20", "12"),
    ("C2", "2025-01-25", "30"),
    ("C3", "2025-02-14", "8"),
    ("C3", "2025-02-25", "9"),
]
FACTS = [(0, 0, 31, 30), (1, 11, 11, 9), (1, 36, 41, 12)]


def log(headings, **others):
    return pd.DataFrame(ROWS, columns=headings.split(",")).assign(**others)


@pytest.mark.parametrize(
    "headings",
    [
        "customer_id,trans_date,tran_amount",
        "Uid,Buy Ts,Revenue",
        "household_id,tnx_timestamp,sales_value",
        "CUSTOMERNUMBER,ORDERDATE,total_spend",
        "donorId,giftDate,Gift",
        "Nº de cliente,Fecha del pedido,Importe total",
        "KundenNr,Rechnungsdatum,Gesamtbetrag",
        "Code client,Date d'achat,Montant TTC",
        "id_cliente,data_transacao,valor",
        "Codice cliente,Data ordine,Totale",
        "Klantnummer,Besteldatum,Totaalbedrag",
    ],
)
def test_headings_are_read_word_by_word(headings):
    """The other columns would pass too, by their values alone."""
    frame = log(headings, x=list("aabbc"), y="2024-12-31", z=[1.5, 2.5, 3.25, 1.75, 9.99])
    customers = read(frame)
    assert facts(customers) == FACTS
    assert list(customers.audit.columns.values()) == headings.split(",")


@pytest.mark.parametrize("headings", ["kto,kiedy,ile", "顧客,日付,金額", "a,b,c"])
@pytest.mark.parametrize("order", [[0, 1, 2], [2, 0, 1]])
def test_keys_dates_and_money_are_a_log_whatever_they_are_called(headings, order):
    customers = read(log(headings).iloc[:, order])
    assert facts(customers) == FACTS
    assert says(customers, "By its values")


def test_a_log_needs_no_header(save, tidy_log, tidy_facts):
    text = tidy_log.assign(items=tidy_log.amount // 20 + 1).to_csv(header=False, index=False)
    assert facts(read(save(text))) == tidy_facts


def test_two_columns_of_the_same_days_are_as_one():
    frame = log("card,date,money")
    assert facts(read(frame.assign(datetime=frame.date + " 10:15"))) == FACTS


@pytest.mark.parametrize(
    "others",
    [
        {"first_order": ["Yes", "No", "Yes", "Yes", "No"], "days_since_last_order": list("12345")},
        {"first_purchase_date": "2025-01-01", "last_order_date": "2025-03-01"},
        {"ship_date": "2025-03-01", "birth_date": "1980-03-01", "updated_at": "2025-03-02"},
        {"tax_rate": 1.5, "Total discount": 2.5, "shipping_total": 4.95, "Subtotal": 7.5},
        {"product_id": list("aabba"), "store_id": list("11222"), "seller_id": list("77788")},
    ],
)
def test_other_columns_do_not_mislead(others):
    assert facts(read(log("user_id,order_date,amount", **others).iloc[:, ::-1])) == FACTS


@pytest.mark.parametrize("headings", ["product,date,revenue", "store,day,sales"])
def test_sales_by_product_or_shop_are_no_log(headings):
    with pytest.raises(InputError, match="--id-column"):
        read(log(headings))


@pytest.mark.parametrize("headings", ["member,Deposit date,fee", "patient,registered,Total cost"])
def test_the_only_dates_and_money_serve_despite_their_headings(headings):
    assert facts(read(log(headings))) == FACTS


def test_unknown_keys_are_asked_about_though_one_groups_the_other(tidy_log, tidy_facts):
    frame = tidy_log.set_axis(["a", "b", "c"], axis=1).assign(d=tidy_log.customer_id % 150)
    with pytest.raises(InputError, match='"a" and "d" could each be the customer'):
        read(frame)
    assert facts(read(frame, id_column="a")) == tidy_facts


def test_a_list_of_customers_with_their_totals_is_no_log(tidy_log):
    totals = {"created_at": ("date", "min"), "total_spent": ("amount", "sum")}
    listed = tidy_log.groupby("customer_id").agg(**totals, orders_count=("date", "size"))
    with pytest.raises(InputError, match="each row seems to be a customer"):
        read(listed)


def test_order_numbers_are_known_by_the_rows_that_they_join():
    frame = log("customer_id,date,grand_total", increment_id=range(5), order=1)
    customers = read(frame.loc[[0, 1, 1, 2, 3, 4, 4]])
    assert (facts(customers), customers.audit.columns["order"]) == (FACTS, "increment_id")


def test_two_unknown_columns_of_keys_need_a_choice():
    with pytest.raises(InputError, match=r'(?s)"a" and "d" .*--id-column d'):
        read(log("a,b,amount", d=list("xyxzy")))


def test_an_id_that_is_new_on_each_order_gives_way(tidy_log, tidy_facts):
    emails = tidy_log.customer_id.map("u{}@example.com".format)
    assert facts(read(tidy_log.assign(customer_id=tidy_log.index, email=emails))) == tidy_facts


def test_guests_go_by_their_address(tidy_log, tidy_facts):
    """Some never have an account, and others buy now with theirs and now without."""
    is_guest = (tidy_log.customer_id % 4 == 0) | (tidy_log.index % 3 == 0)
    emails = tidy_log.customer_id.map("u{}@example.com".format)
    frame = tidy_log.assign(customer_id=tidy_log.customer_id.mask(is_guest, 0), email=emails)
    for options in ({}, {"id_column": "customer_id"}):
        customers = read(frame, **options)
        assert facts(customers) == tidy_facts
        assert {name.split()[0].isdecimal() or name[:3] for name in customers.id} == {True, "row"}


def test_an_address_that_accounts_share_joins_none():
    frame = log("customer_id,date,amount", email="none@example.com")
    assert len(read(frame.replace({"C2": ""}))) == 3


def test_an_amount_that_is_a_quantity_is_not_money(tidy_log, tidy_facts):
    units = tidy_log.index % 4 + 1
    frame = tidy_log.rename(columns={"amount": "Order Total"}).assign(Amount=units)
    assert facts(read(frame)) == tidy_facts
    priced = tidy_log.assign(amount=units, price=tidy_log.amount / units)
    assert facts(read(priced)) == tidy_facts
    with pytest.raises(InputError, match=r"(?s)a quantity.*--amount-column none"):
        read(tidy_log.assign(amount=units))
    assert np.isnan(read(tidy_log.assign(amount=units), amount_column="none").spend_min).all()
    assert read(tidy_log.assign(amount=units), amount_column="amount").spend_min.min() >= 1


@pytest.mark.parametrize(("how", "doubt"), [("sum", "customer's total"), ("cumsum", "running")])
def test_a_customers_total_is_not_an_orders(tidy_log, tidy_facts, how, doubt):
    totals = tidy_log.groupby("customer_id").amount.transform(how)
    frame = tidy_log.rename(columns={"amount": "value"}).assign(total_spend=totals)
    assert facts(read(frame)) == tidy_facts
    with pytest.raises(InputError, match=doubt):
        read(frame.drop(columns="value"))


def test_a_price_that_grows_with_the_quantity_is_for_the_whole_line(tidy_log):
    units = tidy_log.index % 4 + 1
    frame = tidy_log.drop(columns="amount").assign(quantity=units)
    each, whole = (read(frame.assign(price=tidy_log.amount * times)) for times in (1, units))
    assert facts(each) == facts(whole)


@pytest.mark.parametrize(
    "discount", [{"discount": 0.25}, {"Discount %": 25}, {"discount": "25%"}, {"Discount amt": 5}]
)
def test_a_discount_comes_off_a_price(discount):
    frame = log("customer_id,date,unit_price").assign(unit_price=10, qty=2, **discount)
    assert set(read(frame).spend_min) == {15}


def test_a_discount_of_unknown_kind_is_asked_about():
    frame = log("customer_id,date,unit_price").assign(unit_price=10, qty=2, discount=5)
    with pytest.raises(InputError, match="percentages or sums"):
        read(frame)
    answers = {"discount=discount": 15, "discount_percent=discount": 19, "discount=none": 20}
    for answer, spend in answers.items():
        assert set(read(frame, columns=answer).spend_min) == {spend}


def test_cents_are_hundredths():
    assert read(log("customer_id,date,amount_cents")).spend_min.tolist() == [0.12, 0.3, 0.09]


@pytest.mark.parametrize("amount", ["Total Revenue", "Final Revenue"])
def test_refunds_in_rows_and_a_column_of_their_own_count_once(amount):
    frame = pd.DataFrame({"Buyer ID": "a", "Date": ["2025-01-01", "2025-01-11", "2025-01-21"]})
    frame["Refunds"] = [0, 0, -15]
    frame[amount] = [10, 55, -15 if amount == "Final Revenue" else 0]
    assert facts(read(frame)) == [(1, 10, 20, 40)]


def test_an_amount_that_is_net_of_refunds_is_not_lowered_again():
    frame = log("customer_id,date,amount", refunded=[0, 5, 0, 0, 0], sales=[10, 17, 30, 8, 9])
    assert facts(read(frame)) == FACTS


@pytest.mark.parametrize("heading", ["Währung", "Moneda", "x"])
def test_currencies_are_found_by_their_codes(heading):
    frame = log("Kundennummer,Bestelldatum,Betrag", **{heading: ["EUR", "SEK", *["eur"] * 3]})
    with pytest.raises(InputError, match=f'--where "{heading}=EUR"'):
        read(frame)
    assert len(read(frame, where=f"{heading}=EUR")) == 3


@pytest.mark.parametrize(
    "headings", ["Kundennummer,Kunde seit", "id_cliente,primeira_compra", "who,when", "Uid,Joined"]
)
def test_a_sign_up_list_is_read_in_the_same_way(headings):
    listed = pd.DataFrame([("C1", "2020-02-25")], columns=headings.split(","))
    listed = listed.assign(birth_date="1980-01-01", account_id="X9").iloc[:, ::-1]
    assert read(log("customer_id,date,amount"), signups=listed).first_min[0] == 1827


def test_first_purchases_in_the_log_itself_are_pointed_out():
    frame = log("customer_id,date,amount", signup_date="2020-02-25")
    assert says(read(frame), "--signups")
    assert read(frame, signups=frame).first_min[0] == 1827


@pytest.mark.parametrize(
    ("heading", "is_each"), [("PU HT", True), ("Amount", True), ("Amount", False)]
)
def test_a_price_for_each_product_is_multiplied(tidy_log, heading, is_each):
    row = np.arange(len(tidy_log))
    quantity, price = 1 + row % 3, 4.5 + row % 5
    plain = tidy_log[["customer_id", "date"]]
    money = {heading: price if is_each else price * quantity}
    items = plain.assign(sku=[f"S{n}" for n in row % 5], quantity=quantity, **money)
    assert facts(read(items)) == facts(read(plain.assign(amount=price * quantity)))
