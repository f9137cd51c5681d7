"""Columns whose values say more than their headings, on simulated orders."""

import numpy as np
import pytest

from surveyclv import InputError, read
from tests.ingest.orders.reading import facts, says


@pytest.fixture
def marked(tidy_log):
    return np.arange(len(tidy_log)) % 9 == 4


def test_an_accounts_date_gives_way_to_the_orders(tidy_log, tidy_facts):
    opened = tidy_log.groupby("customer_id")["date"].transform("min")
    found = read(tidy_log.rename(columns={"date": "Raised"}).assign(Created=opened))
    assert facts(found) == tidy_facts
    assert says(found, '"Created" has one day for each customer')


def test_a_cost_gives_way_to_what_it_was_sold_for(tidy_log, tidy_facts):
    cost = {"Total cost": (0.6 * tidy_log["amount"]).round(2)}
    assert facts(read(tidy_log.rename(columns={"amount": "Sell"}).assign(**cost))) == tidy_facts


def test_a_date_alone_marks_a_whole_refund(tidy_log, tidy_facts, marked):
    days = tidy_log["date"].where(marked)
    refunded = read(tidy_log.assign(refund=tidy_log["amount"].where(marked)))
    assert facts(read(tidy_log.assign(refund_date=days))) == facts(refunded) != tidy_facts
    with pytest.raises(InputError, match="money went back"):
        read(returned := tidy_log.assign(return_date=days))
    assert facts(read(returned, columns="refund_date=return_date")) == facts(refunded)
    assert facts(read(returned, columns="refund_date=none")) == tidy_facts
    assert facts(read(tidy_log.assign(returned_on=tidy_log["date"]))) == tidy_facts


def test_money_that_may_have_gone_back_is_asked_about(tidy_log, tidy_facts, marked):
    amount = tidy_log["amount"]
    assert facts(read(tidy_log.assign(Tendered=amount + 1, Levy=amount / 20))) == tidy_facts
    with pytest.raises(InputError, match=r'"refund=Goodwill" +money -1\d%'):
        read(tidy_log.assign(Goodwill=amount * marked))
    assert facts(read(tidy_log.assign(Goodwill=amount * (tidy_log.index % 99 == 0)))) == tidy_facts


def test_a_fee_of_an_unknown_kind_may_be_the_amount(tidy_log, tidy_facts):
    assert facts(read(tidy_log.rename(columns={"amount": "Green fee"}))) == tidy_facts


def test_money_on_a_few_rows_is_not_what_the_orders_came_to(tidy_log, marked):
    log = tidy_log.drop(columns="amount").assign(Aid=tidy_log["amount"] * marked, Bus="no")
    assert "amount" not in read(log).audit.columns


def test_a_percentage_beside_a_price_is_taken_off_or_asked_about(tidy_log):
    lines = tidy_log.rename(columns={"amount": "unit_price"}).assign(quantity=2)
    discounted = read(lines.assign(**{"Discount %": 50}))
    assert facts(read(lines.assign(**{"% off": 50}))) == facts(discounted)
    with pytest.raises(InputError, match='"Promo %" a discount'):
        read(lines.assign(**{"Promo %": 50}))


def test_amounts_of_another_size_in_one_market(tidy_log, marked):
    amount = tidy_log["amount"] * np.where(marked, 150, 1)
    log = tidy_log.assign(Country=np.where(marked, "JP", "US"), amount=amount)
    assert says(read(log), '--where "Country=US"')
    local = log.rename(columns={"amount": "Total (local currency)"})
    with pytest.raises(InputError, match="in several currencies"):
        read(local)
    assert facts(read(local, accept="amounts")) == facts(read(log))
    assert not says(read(local, where="Country=US"), "currencies")
