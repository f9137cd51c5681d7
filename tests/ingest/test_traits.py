"""Segments and covariates, from every kind of input."""

import numpy as np
import pandas as pd
import pytest

import surveyclv as sc
from surveyclv.ingest.customer_table import write_customer_table

LAST = "When did you last buy from us?"
NPS = "How likely are you to recommend us to a friend?"


def survey(**columns):
    size = len(next(iter(columns.values())))
    lasts = np.resize(["Less than 3 months ago", "3-12 months ago", "Over a year ago"], size)
    first = {"When did you first buy from us?": "2-3 years ago"}
    return pd.DataFrame({LAST: lasts, **first, **columns})


def log():
    rows = [
        ("a", "2025-01-05", 10, "Ads", 30),
        ("a", "2025-03-05", 12, "Search", 31),
        ("b", "2025-02-01", 20, "ads", None),
        ("b", "2025-04-01", 15, "Shop", 52),
        ("c", "2025-02-11", 20, "Search", 44),
        ("d", "2025-02-12", 25, "Ads", 23),
    ]
    return pd.DataFrame(rows, columns=["customer_id", "date", "amount", "Channel", "Age"])


def notes(customers):
    return " ".join(customers.audit.notes)


def test_covariates_are_numbers_or_categories():
    frame = survey(
        Age=["31", "Prefer not to say", "45.5", ""],
        Member=[0, 1, 1, 0],
        App=["TRUE", "false", "", "True"],
        Region=["North East", "north  east", "North East", ""],
    )
    customers = sc.read(frame, covariates=["age", "Member", "App", "REGION"])
    found = customers.covariates
    np.testing.assert_array_equal(found["Age"], [31, np.nan, 45.5, np.nan])
    np.testing.assert_array_equal(found["App"], [1, 0, np.nan, 1])
    assert found["Member"].dtype == float
    assert found["Region"].tolist() == ["North East"] * 3 + [None]
    assert '"Age" is missing for 2' in notes(customers)
    assert '"Region" is missing for 1' in notes(customers)


def test_numbers_that_are_names_are_categories():
    frame = survey(store_id=[1, 2, 3], Children=[0, 1, 2], Plan=[1, 2, 3])
    customers = sc.read(frame, covariates="store_id,Children,Plan:each")
    assert [values.dtype.kind for values in customers.covariates.values()] == ["O", "f", "O"]
    assert '--covariate "Children:each"' in notes(customers)


@pytest.mark.parametrize("step", [1, -1])
def test_a_log_takes_traits_from_the_earliest_order(step):
    customers = sc.read(log()[::step], covariates=["Channel", "Age"])
    order = np.argsort(customers.id)
    assert customers.covariates["Channel"][order].tolist() == ["Ads", "Ads", "Search", "Ads"]
    np.testing.assert_array_equal(customers.covariates["Age"][order], [30, np.nan, 44, 23])


def test_traits_may_be_on_the_list_of_signups():
    listed = pd.DataFrame({"customer_id": list("abcd"), "first_purchase": "2024-06-01"})
    customers = sc.read(
        log(), signups=listed.assign(Score=[4, 3, 2, 9]), covariates=["Score", "Channel"]
    )
    assert customers.covariates["Score"].tolist() == [4, 3, 2, 9]
    assert customers.covariates["Channel"][2] == "Search"


def test_a_summary_has_covariates():
    frame = pd.DataFrame({"x": [0, 2], "t_x": [0, 5], "T": [9, 9], "gender": [1, 0]})
    customers = sc.read(frame, unit="week", covariates=["gender", "x"])
    assert customers.covariates["gender"].tolist() == [1, 0]
    assert '"x" is one of the columns' in notes(customers)
    assert '"gender"' not in notes(customers)


def test_the_customer_table_keeps_traits(tmp_path):
    customers = sc.read(log(), by="Age:25,40", covariates=["Channel", "Age"])
    write_customer_table(customers, tmp_path / "customers.csv")
    again = sc.read(tmp_path / "customers.csv")
    assert again.segment_order == customers.segment_order
    np.testing.assert_equal(dict(again.covariates), dict(customers.covariates))
    assert list(sc.read(tmp_path / "customers.csv", covariates="Age").covariates) == ["Age"]


def test_edges_make_bins():
    customers = sc.read(survey(Age=[70, 24, 25, 39, 40, None]), by="Age:25,40,60")
    assert customers.segment.tolist()[:4] == ["60 or more", "Under 25", "25 to 39", "25 to 39"]
    assert customers.segment_order == ("Under 25", "25 to 39", "40 to 59", "60 or more", "(blank)")


def test_many_numbers_are_cut_near_their_quartiles():
    frame = survey(Income=np.linspace(10_000, 90_000, 200), Store=np.arange(200) % 20)
    customers = sc.read(frame, by="Income")
    assert customers.segment_order[1] == "30,000 to under 50,000"
    assert len(customers.segment_order) == 4
    assert len(sc.read(frame, by="Store").segment_order) == 20
    assert len(sc.read(frame, by="Income:each").segment_order) == 200


def test_a_recommendation_gives_nps_groups():
    answers = ["10 - Extremely likely", "9", "8", "7", "6", "0 (Not at all likely)"]
    customers = sc.read(survey(**{NPS: answers}), by=NPS)
    assert [name[:3] for name in customers.segment] == ["Pro", "Pro", "Pas", "Pas", "Det", "Det"]
    assert len(sc.read(survey(**{NPS: [1, 2, 3, 4, 5]}), by=NPS).segment_order) == 5
    long = "Please think back over all your visits to our shops. " * 6 + NPS
    assert len(sc.read(survey(**{long: answers}), by=long).segment_order) == 3


def test_two_columns_are_crossed():
    frame = survey(Region=["South", "north", "North", "North"], Tier=["Gold", "Gold", "Silver", ""])
    order = ("North / Silver", "North / Gold", "North / (blank)", "South / Gold")
    assert sc.read(frame, by=["Region", "Tier"]).segment_order == order
    assert sc.read(frame, by="Region,Tier").segment_order == order


@pytest.mark.parametrize(
    "ladder",
    [
        ["Under 18", "18-24", "25-34", "65+", "Prefer not to say"],
        ["Under 18 years old", "18 to 24 years old", "65 years or older"],
        ["Less than $25,000", "$25,000 - $49,999", "$100,000 or more"],
        ["Less than a month", "1-6 months", "Over 2 years"],
        ["Never", "Once a year", "Monthly", "Weekly", "Every day"],
        ["Very dissatisfied", "Dissatisfied", "Neutral", "Somewhat satisfied", "Very satisfied"],
        ["Sehr unzufrieden", "Eher unzufrieden", "Eher zufrieden", "Sehr zufrieden"],
        ["Low", "Medium", "High"],
        ["Store 2", "store 9", "Store 10"],
        ["East", "North", "Online", "West"],
    ],
)
def test_a_ladder_keeps_its_order(ladder):
    shuffled = ladder[1::2] + ladder[::2]
    assert sc.read(survey(Group=shuffled), by="Group").segment_order == tuple(ladder)


def test_a_file_may_give_the_order():
    kinds = pd.Categorical(["Tea", "Coffee", "Juice"], ["Tea", "Juice", "Coffee"])
    assert sc.read(survey(Kind=kinds), by="Kind").segment_order == ("Tea", "Juice", "Coffee")


@pytest.mark.parametrize(
    ("column", "is_outcome"),
    [(LAST, True), ("RFM score", True), ("Churned", True), ("Region", False), (NPS, False)],
)
def test_an_outcome_is_warned_of(column, is_outcome):
    frame = survey(**dict.fromkeys(("RFM score", "Churned", "Region", NPS), ("a", "b", "c")))
    assert ("overstated" in notes(sc.read(frame, by=column))) == is_outcome


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"covariates": ["Height"]}, '--covariate "Height" matches no column'),
        ({"by": ["Age", "Town", "Email"]}, "personal details"),
        ({"by": ["Age", "Town", LAST]}, "at most 2 columns"),
        ({"by": "Age:20,000,50,000"}, "edges must rise"),
        ({"by": "Town:1,2"}, "edges are for numbers"),
        ({"covariates": ["Town"]}, "60 different values"),
    ],
)
def test_what_cannot_be_a_trait_is_refused(options, message):
    frame = survey(Age=range(60), Town=[f"Town {n}" for n in range(60)], Email="a@example.org")
    with pytest.raises(sc.InputError, match=message):
        sc.read(frame, **options)


def test_the_command_takes_both_options(cli, tmp_path):
    log().to_csv(tmp_path / "log.csv", index=False)
    run = cli("ingest", tmp_path / "log.csv", "--covariate", "Age", "--by", "Channel")
    assert run.code == 0
    assert "covariate Age" in " ".join(run.out.split())
