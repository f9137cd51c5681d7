"""A log's mapping: what it guesses, what it asks, and that it then reads any extract alike."""

import numpy as np
import pandas as pd
import pytest

from surveyclv import InputError, read, suggest
from surveyclv.data.facts import UNKNOWN
from surveyclv.simulation import order_log, simulate_population
from tests.ingest.orders.exports import PAYPAL, STRIPE
from tests.ingest.orders.reading import facts, says

FACTS = [(0, 0, 0, 30), (1, 10, 12, 40)]


@pytest.fixture
def marked(tidy_log):
    return np.arange(len(tidy_log))[::-1] % 9 == 8


def test_a_printed_report_has_each_customer_above_their_rows(read_log):
    customers = read_log(
        """
        Sales by Customer Detail
        ,Transaction date,Transaction type,Num,Quantity,Sales price,Amount,Balance
        A Buyer,,,,,,,
        ,01/13/2025,Invoice,1,1,10,10,10
        ,01/23/2025,Sales Receipt,2,5,11,55,65
        ,01/24/2025,Credit Memo,3,-1,15,-15,50
        Total for A Buyer,,,,5,,50,
        B Buyer,,,,,,,
        ,01/25/2025,Invoice,4,1,30,30,30
        Total for B Buyer,,,,1,,30,
        """
    )
    assert facts(customers) == FACTS
    assert "Buyer" not in "".join(customers.id)


def test_an_orders_details_may_be_on_its_first_row_alone(tidy_log, tidy_facts):
    halves = tidy_log.assign(order=tidy_log.index, amount=tidy_log.amount / 2)
    lines = halves.loc[halves.index.repeat(2)].reset_index(drop=True)
    lines = lines.assign(line_total=lines.pop("amount"), Item=np.resize([*"abc"], len(lines)))
    lines.loc[1::2, ["customer_id", "date", "order"]] = None
    assert facts(read(lines)) == tidy_facts


def test_a_day_book_may_write_each_date_once_and_each_phone_in_two_ways(tidy_log, tidy_facts):
    forms = np.where(tidy_log.index % 2, "604-555-{:04}", "(604) 555 {:04}")
    phones = list(map(str.format, forms, tidy_log.customer_id))
    book = tidy_log.assign(date=tidy_log.date.mask(tidy_log.date.duplicated()), Phone=phones)
    assert facts(read(book.drop(columns="customer_id"), id_column="Phone")) == tidy_facts


def test_a_fate_under_a_type_of_unknown_kind_is_asked_about(tidy_log, marked):
    with pytest.raises(InputError, match='What does "Return" mean under "Trip type"'):
        read(tidy_log.assign(**{"Trip type": np.where(marked, "Return", "Single")}))


def test_the_only_money_is_not_passed_over_in_silence(tidy_log):
    with pytest.raises(InputError, match="Which column has the money"):
        read(tidy_log.rename(columns={"amount": "Adjusted final"}).assign(Shop="a"))


def test_a_months_total_among_the_orders_is_left_out(tidy_log, tidy_facts):
    total = pd.DataFrame({"date": ["June total"], "amount": 999})
    log = tidy_log.assign(date=tidy_log.date.astype(str))
    assert facts(read(pd.concat([log[:50], total, log[50:]]))) == tidy_facts


def test_a_ledger_has_its_sales_on_one_side_and_its_refunds_on_the_other(tidy_log, marked):
    plain, sums = tidy_log.drop(columns="amount"), tidy_log.amount
    sales = plain.assign(Type="Invoice", Debit=sums)
    others = plain.assign(Type=np.where(marked, "Credit Note", "Payment"), Credit=sums)
    with pytest.raises(InputError, match="--amount-column Debit"):
        read(ledger := pd.concat([sales, others]))
    right = read(tidy_log.assign(refund=sums * marked))
    assert facts(read(ledger, amount_column="Debit")) == facts(right)


def test_of_two_keys_that_no_heading_calls_the_customer_neither_is_assumed(tidy_log):
    log = tidy_log.rename(columns={"customer_id": "Pet ID"})
    with pytest.raises(InputError, match='--id-column "Keeper no"'):
        read(log.assign(**{"Keeper no": tidy_log.customer_id // 2}))


def test_one_mark_under_a_fate_means_yes(tidy_log, marked):
    voided = tidy_log.assign(Void=np.where(marked, "V", ""))
    assert facts(read(voided)) == facts(read(tidy_log[~marked]))


@pytest.mark.parametrize(
    ("heading", "sale", "other"), [("Type", "SI", "SR"), ("Stage", "Closed Won", "Proposal Sent")]
)
def test_a_ledgers_codes_and_open_deals_are_asked_about(tidy_log, marked, heading, sale, other):
    log = tidy_log.assign(**{heading: np.where(marked, other, sale)})
    with pytest.raises(InputError, match=f'What does "{other}" mean'):
        read(log)
    assert facts(read(log, status={other: "no sale"})) == facts(read(tidy_log[~marked]))


@pytest.mark.parametrize("form", ["{} pts", "{} лв."])
def test_money_that_cannot_be_read_is_not_replaced_or_lost(tidy_log, form):
    written = tidy_log.amount.map("{:.2f}".format).map(form.format)
    with pytest.raises(InputError, match="cannot read"):
        read(tidy_log.assign(amount=written, Levy=tidy_log.amount / 10))
    with pytest.raises(InputError, match="Which column has the money"):
        read(tidy_log.drop(columns="amount").assign(Stoinost=written))


def test_a_lost_dispute_is_money_back():
    disputed = STRIPE.assign(**{"Dispute Status": "won"})
    assert facts(read(disputed)) == FACTS
    disputed.loc[pd.to_numeric(disputed["Converted Amount"]) == 30, "Dispute Status"] = "lost"
    assert facts(read(disputed)) == [(0, 0, 0, 0), FACTS[1]]


def test_releasing_a_hold_is_no_purchase():
    paid = PAYPAL[:1].assign(Date="01/20/2025")
    kinds = ["Hold on Balance for Dispute Investigation", "Cancellation of Hold for Dispute"]
    kinds += ["Reversal of General Account Hold", "Payment Release"]
    others = [paid.assign(Type=kind, **{"Transaction ID": kind[:9]}) for kind in kinds]
    assert facts(read(pd.concat([PAYPAL, *others]))) == FACTS


@pytest.mark.parametrize("service", ["Eye test", "Tax return", "Baggage hold", "Sea view"])
def test_a_word_inside_a_label_marks_no_row(tidy_log, tidy_facts, marked, service):
    assert facts(read(tidy_log.assign(Type=np.where(marked, service, "Glasses")))) == tidy_facts


@pytest.mark.parametrize(
    "money",
    [
        {"Total ex VAT": 1, "Total inc VAT": 1.2},
        {"Amount": 1.2, "VAT": 0.2},
        {"Amount": 1, "VAT": 0.2},
        {"Total": 1.08875, "Sales tax": 0.08875},
        {"Subtotal": 1, "Tax": 0.25, "Total": 1.25},
    ],
)
def test_revenue_is_net_of_tax(tidy_log, money):
    columns = {heading: (share * tidy_log.amount).round(2) for heading, share in money.items()}
    found = read(tidy_log.drop(columns="amount").assign(**columns))
    assert found.spend_min == pytest.approx(read(tidy_log).spend_min, abs=0.03)


def test_a_tax_that_may_be_inside_or_on_top_is_asked_about(tidy_log):
    log = tidy_log.assign(tax=(tidy_log.amount * np.linspace(0.1, 0.2, len(tidy_log))).round(2))
    with pytest.raises(InputError, match=r'"tax=tax" +money -1\d%'):
        read(log)


def test_a_ledger_account_is_not_taken_for_the_customer_in_silence(tidy_log):
    log = tidy_log.rename(columns={"customer_id": "Firm"})
    with pytest.raises(InputError, match=r"--id-column Firm +customers \+"):
        read(log.assign(AccountCode=200 + tidy_log.index % 8))


@pytest.mark.parametrize("heading", ["Ship State", "Order status notes"])
def test_no_address_or_free_text_reaches_the_audit_or_the_mapping(tidy_log, heading):
    log = tidy_log[:55].assign(**{heading: [f"Zanzibar {n}" for n in range(55)]})
    audit = read(log).audit
    assert "Zanzibar" not in f"{audit.notes} {audit.mapping}"


@pytest.fixture
def swedish(tidy_log, marked):
    units = tidy_log.index % 3 + 1
    log = tidy_log.set_axis(["Kundnummer", "Orderdatum", "Styckpris"], axis=1)
    log = log.assign(Antal=units, Läge=np.where(marked, "Makulerad", "Levererad"))
    return log, facts(read(tidy_log.assign(amount=tidy_log.amount * units)[~marked]))


def test_an_unknown_language_is_asked_about_at_once_and_then_read_rightly(swedish, tmp_path):
    log, right = swedish
    with pytest.raises(InputError, match=r"(?s)2 questions.*quantity=Antal.*Makulerad=cancelled"):
        read(log)
    assert facts(read(log, columns={"quantity": "Antal"}, status="Makulerad=cancelled")) == right

    suggest(log).save(path := tmp_path / "log.toml")
    with pytest.raises(InputError, match="still need an answer"):
        read(log, mapping=path)
    text = path.read_text("utf-8").replace('quantity = "?"', 'quantity = "Antal"')
    path.write_text(text.replace('"?"', '"cancelled"').replace("amount =", "price ="), "utf-8")
    assert facts(read(log, mapping=path)) == right


def test_a_mapping_asks_about_a_status_that_is_new_and_common(tidy_log, marked):
    mapping = suggest(tidy_log.assign(status="paid"))
    with pytest.raises(InputError, match='What does "void" mean'):
        read(later := tidy_log.assign(status=np.where(marked, "void", "paid")), mapping=mapping)
    found = read(later, mapping=mapping, status="void=cancelled")
    assert facts(found) == facts(read(tidy_log[~marked]))


def test_a_mapping_does_not_pass_over_exports_that_overlap(tidy_log):
    joined = pd.concat([tidy_log, tidy_log[tidy_log.date >= "2025"]])
    with pytest.raises(InputError, match="every row is there 2 times"):
        read(joined, mapping=suggest(tidy_log))


@pytest.fixture(scope="module")
def awkward():
    """A log that starts late, with lines, statuses, a crowd, copies and a European notation."""
    log = order_log(simulate_population(3000, seed=2)).drop(columns="data")
    log = log[log.date >= "2023-07-01"].reset_index(drop=True)
    rng = np.random.default_rng(0)
    crowd = log.sample(900, random_state=0).assign(customer_id=999_999)
    log = pd.concat([log, crowd], ignore_index=True).assign(order=lambda log: log.index)
    log["Status"] = rng.choice(["Paid", "Void", "Refunded"], len(log), p=[0.9, 0.05, 0.05])
    log = log.loc[log.index.repeat(rng.integers(1, 4, len(log)))].reset_index(drop=True)
    log["sku"] = log.index % 17
    log = pd.concat([log, log[log.date >= "2025-10"]], ignore_index=True)
    written = (30 * log.amount).map("{:_.2f}".format).str.translate(str.maketrans("_.", ".,"))
    return log.assign(amount=written, date=log.date.dt.strftime("%d/%m/%Y"))


@pytest.fixture(scope="module")
def read_whole(awkward, tmp_path_factory):
    suggest(awkward).save(path := tmp_path_factory.mktemp("mapping") / "log.toml")
    return read(awkward), path


@pytest.mark.parametrize(("seed", "size"), [(0, 1), (1, 2), (2, 5), (3, 40), (4, 500)])
def test_any_customers_read_as_they_do_in_the_whole_log(awkward, read_whole, seed, size):
    whole, path = read_whole
    assert whole.first_unrecorded.any()
    assert all(says(whole, words) for words in ("No one person", "copies", "once for each order"))
    places = np.sort(np.random.default_rng(seed).choice(len(whole), size, replace=False))
    extract = awkward[awkward.customer_id.isin(whole.id[places])]
    part = read(extract, mapping=path, as_of=whole.as_of)
    for fact in ("id", *UNKNOWN):
        np.testing.assert_array_equal(getattr(part, fact), getattr(whole, fact)[places], fact)


def test_a_mapping_is_not_laid_over_an_export_that_begins_elsewhere(awkward):
    mapping = suggest(awkward)
    later = awkward[pd.to_datetime(awkward.date, dayfirst=True) >= "2024-03"]
    with pytest.raises(InputError, match=r"begins on 2024-03-01.*--records-start 2024-03-01"):
        read(later, mapping=mapping)
    assert facts(read(later, mapping=mapping, records_start="2024-03-01")) == facts(read(later))


@pytest.mark.parametrize("start", [None, "2015-01-01", "2024-01-01"])
def test_a_mapping_is_not_laid_over_one_months_export(tidy_log, start):
    mapping = suggest(tidy_log, records_start=start)
    assert len(read(tidy_log, mapping=mapping))
    with pytest.raises(InputError, match="export the whole history"):
        read(tidy_log[tidy_log.date > tidy_log.date.max() - pd.Timedelta(days=30)], mapping=mapping)


def test_the_audit_has_the_totals_that_an_owner_knows(tidy_log):
    last_year = tidy_log.date > tidy_log.date.max() - pd.Timedelta(days=365)
    assert read(tidy_log).audit.totals == {
        "customers": tidy_log.customer_id.nunique(),
        "orders": len(tidy_log),
        "revenue_last_year": pytest.approx(tidy_log.amount[last_year].sum()),
    }
