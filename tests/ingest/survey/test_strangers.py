"""Rows that a column beside our questions sets apart from the business's customers."""

import pytest

from surveyclv import InputError, read

ANSWERS = [
    ("1-2 years ago", "Less than 6 months ago", 20),
    ("Over 2 years ago", "6-12 months ago", 20),
]


def with_labels(responses, heading, usual, other, rows=5):
    return responses(*ANSWERS, **{heading: [other] * rows + [usual] * (40 - rows)})


@pytest.mark.parametrize(
    ("heading", "ours", "theirs"),
    [
        ("Where did you make these purchases?", "Your shop", "Another retailer"),
        ("Was that order from Acme?", "Acme", "No, somewhere else"),
        ("Où avez-vous fait cet achat ?", "Chez vous", "Dans un autre magasin"),
        ("¿Dónde hizo esa compra?", "Aquí", "En otra tienda"),
    ],
)
def test_purchases_from_another_seller_are_asked_about(responses, heading, ours, theirs):
    survey = with_labels(responses, heading, ours, theirs)
    with pytest.raises(InputError, match=f'(?s)5 rows say "{theirs}".*customers -12%'):
        read(survey)
    assert len(read(survey, where=f"{heading}!={theirs}")) == 35
    assert len(read(survey, accept="sellers")) == 40
    assert len(read(with_labels(responses, heading, ours, theirs, rows=1))) == 40


@pytest.mark.parametrize(
    ("heading", "is_noted"),
    [("Which of these have you bought from?", True), ("Where do you usually buy tea?", False)],
)
def test_customers_may_shop_elsewhere_too(responses, heading, is_noted):
    found = read(with_labels(responses, heading, "Acme", "Another retailer"))
    assert len(found) == 40
    assert any("Another retailer" in note for note in found.audit.notes) == is_noted


@pytest.mark.parametrize(("rows", "kept"), [(5, 35), (20, 40)])
def test_a_few_test_accounts_are_left_out_but_no_arm_of_an_experiment(responses, rows, kept):
    assert len(read(with_labels(responses, "Group", "Regular", "Test user", rows))) == kept


@pytest.mark.parametrize(("usual", "is_noted"), [("Customer", True), ("Retired", False)])
def test_staff_are_named_only_among_customers(responses, usual, is_noted):
    found = read(with_labels(responses, "Role", usual, "Employee"))
    assert any('--where "Role!=Employee"' in note for note in found.audit.notes) == is_noted


@pytest.mark.parametrize("label", ["Supplier", "Lieferant", "Fournisseur"])
def test_suppliers_among_the_customers_are_asked_about(responses, label):
    accounts = with_labels(responses, "Account type", "Customer", label)
    with pytest.raises(InputError, match=f'5 rows say "{label}"'):
        read(accounts)
    assert len(read(accounts, accept="sellers")) == 40
