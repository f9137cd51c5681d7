"""A role's column may be a sum or a joining of several."""

import numpy as np
import pandas as pd
import pytest

import surveyclv as sc
from surveyclv.simulation import order_log, simulate_population
from tests.ingest.orders.reading import facts


@pytest.fixture(scope="module")
def log():
    return order_log(simulate_population(300)).drop(columns="data")


def money(customers):
    return np.nansum(customers.spend_min * customers.spend_count)


def test_two_taxes_are_asked_about_and_come_off_together(log):
    taxed = log.rename(columns={"amount": "Subtotal"}).assign(
        GST=(0.05 * log.amount).round(2), QST=(0.1 * log.amount).round(2)
    )
    taxed["Total"] = taxed.Subtotal + taxed.GST + taxed.QST
    with pytest.raises(sc.InputError, match=r'--column "tax=GST \+ QST"'):
        sc.read(taxed)
    net = sc.read(taxed, columns={"tax": "GST + QST"})
    assert money(net) == pytest.approx(money(sc.read(log)))


@pytest.mark.parametrize("rate", ["20 %", 20, 0.2])
def test_a_rate_takes_the_tax_out_of_a_gross_amount(log, rate):
    gross = log.drop(columns="amount").assign(**{"Total inc VAT": 1.2 * log.amount})
    assert money(sc.read(gross.assign(**{"VAT rate": rate}))) == pytest.approx(money(sc.read(log)))


@pytest.mark.parametrize("form", ["-{:.2f}", "{:.2f} Cr"])
def test_sales_that_are_credits_are_asked_about(log, form):
    ledger = log.assign(amount=log.amount.map(form.format))
    with pytest.raises(sc.InputError, match="--amount-column -amount"):
        sc.read(ledger)
    assert facts(sc.read(ledger, amount_column="-amount")) == facts(sc.read(log))


def test_two_names_make_a_customer_in_a_file_a_fit_and_an_extract(log, cli, tmp_path):
    named = log.assign(Name=log.customer_id // 20, Surname=log.customer_id % 20)
    named = named.drop(columns="customer_id")
    named.to_csv(path := tmp_path / "orders.csv", index=False)
    customers = sc.read(path, id_column="Name & Surname")
    assert sorted(facts(customers)) == sorted(facts(sc.read(log)))

    fit, scores = tmp_path / "fit.json", tmp_path / "scores.csv"
    assert not cli("fit", path, "--column", "customer=Name & Surname", "-o", fit).code
    named[named.Name == 3].to_csv(path, index=False)
    assert not cli("predict", fit, path, "-o", scores).code
    assert sorted(pd.read_csv(scores)["id"]) == sorted(f"3 {surname}" for surname in range(20))

    named.assign(amount="about 4").to_csv(path, index=False)
    assert 'cannot read "about 4"' in cli("predict", fit, path, "-o", scores).err


def test_a_number_and_its_unit_make_one_answer():
    answers = pd.DataFrame({"Last bought": np.arange(2, 32), "Unit": "months"})
    joined = pd.DataFrame({"last_purchase": answers["Last bought"].astype(str) + " months"})
    own = sc.read(answers, last_column="1 & 2")
    assert own.last_max.tolist() == sc.read(joined).last_max.tolist()


def test_a_heading_may_itself_have_a_sign(log):
    headed = log.assign(**{"P": 1.0, "P + P": log.amount, "amount": 1.0})
    assert facts(sc.read(headed, amount_column="P + P")) == facts(sc.read(log))


def test_a_role_that_is_named_twice_is_refused(log):
    with pytest.raises(sc.InputError, match="customer=Name & Surname"):
        sc.read(log, columns=["customer=Name", "customer=Surname"])
