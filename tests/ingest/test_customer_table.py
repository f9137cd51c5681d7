from dataclasses import fields, replace

import numpy as np
import pytest

import surveyclv as sc
from surveyclv.ingest.customer_table import write_customer_table
from surveyclv.questionnaire import load
from surveyclv.simulation import (
    AWKWARD,
    order_log,
    simulate_population,
    simulate_survey,
    summary_table,
)
from surveyclv.units import YEAR

HEADER = "id,first_min_days,first_max_days,last_min_days,last_max_days,repeat\n"
SUBSCRIBERS = HEADER.replace("\n", ",period,grace_days\n")


@pytest.fixture(scope="module")
def population():
    return simulate_population(400, seed=1)


SOURCES = {
    "survey": lambda people: sc.read(simulate_survey(people, "ordinary", 300, seed=1).table()),
    "at a purchase": lambda people: sc.read(simulate_survey(people, "post-purchase").table()),
    "current": lambda people: sc.read(
        simulate_survey(people, replace(load("current"), spend_days=YEAR), faults=AWKWARD).table(),
        questionnaire=replace(load("current"), spend_days=YEAR),
    ),
    "log": lambda people: sc.read(order_log(people)),
    "late log": lambda people: sc.read(
        order_log(people).query("date >= '2024-01-01'"),
        records_start="2024-01-01",
        opened="2021-01-01",
    ),
    "summary": lambda people: sc.read(summary_table(people), unit="week"),
}


def read_back(customers, folder):
    sc.write_customer_table(customers, folder / "customers.csv")
    return sc.read(folder / "customers.csv")


@pytest.mark.parametrize("source", SOURCES)
def test_every_fact_reads_back_exactly(population, tmp_path, source):
    customers = SOURCES[source](population)
    again = read_back(customers, tmp_path)
    assert again.audit.kind == "customers"
    assert list(map(str, again.id)) == list(map(str, customers.id))
    for name in {field.name for field in fields(customers)} - {"id", "audit", "history"}:
        np.testing.assert_array_equal(getattr(again, name), getattr(customers, name), name)
    assert again.audit.never_bought == pytest.approx(customers.audit.never_bought)


@pytest.mark.parametrize("source", ["survey", "log"])
def test_reading_it_back_gives_the_same_fit(population, tmp_path, source):
    customers = SOURCES[source](population)
    first = sc.fit(customers, prior="weak", seasons="none", regularity="none")
    second = sc.fit(read_back(customers, tmp_path), prior="weak", seasons="none", regularity="none")
    assert second.model == first.model
    assert second.params == pytest.approx(first.params, rel=1e-6)


def test_text_that_a_spreadsheet_would_run_reads_back_as_it_was(tmp_path):
    ids = ["=1+1", "'=1+1", "-5", "@ann", "007", 'Zoë "Z", Jr', "'quoted"]
    customers = sc.Customers.of(
        id=ids,
        segment=np.array(ids, object),
        first_min=np.full(7, 9),
        first_max=9,
        last_min=1,
        last_max=1,
    )
    again = read_back(customers, tmp_path)
    assert again.id.tolist() == again.segment.tolist() == ids


def test_bounds_on_t_x_and_t_are_shown(save):
    table = sc.customer_table(sc.read(save(HEADER + "a,365,730,0,90,\nb,0,90,30,,false\n")))
    shown = ["t_x_min_days", "t_x_max_days", "T_min_days", "T_max_days"]
    assert table[shown].to_numpy().tolist() == [[275, 730, 365, 730], [0, 0, 30, 90]]


def test_a_table_typed_by_hand_or_saved_by_excel(save):
    customers = sc.read(save(HEADER + "a,100,200,10,,WAHR\nb,50,50,50,50,no\nc,9,20,0,5,\n"))
    assert customers.last_max.tolist() == [np.inf, 50, 5]
    np.testing.assert_array_equal(customers.repeat, [1, 0, np.nan])


def test_a_history_that_cannot_be_is_left_out_and_listed(save):
    audit = sc.read(save(HEADER + "a,100,200,10,20,\nb,10,20,100,200,\n")).audit
    assert [group.rows.tolist() for group in audit.left_out] == [[3]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + "a,200,100,0,9,\n", r"first_min is greater than first_max \(row 2\)"),
        (HEADER + "a,100,,0,9,\n", r"first_max_days: a value is missing \(row 2\)"),
        (HEADER + "a,100,200,0,9,maybe\n", "not true, false or empty"),
        (HEADER + "a,10,20,100,200,\n", "every row was left out"),
        (SUBSCRIBERS + "a,100,100,9,9,,month,some\n", 'grace_days: cannot read "some"'),
        (SUBSCRIBERS + "a,100,100,9,9,,month,-3\n", "grace_days: this must be from 0"),
        ("id,first_min_days\na,1\n", "needs first_max_days, last_min_days, last_max_days"),
    ],
)
def test_a_faulty_table_is_refused(save, text, message):
    with pytest.raises(sc.InputError, match=message):
        sc.read(save(text))


def test_a_lifetimes_spend_reads_back_as_one(population, tmp_path):
    survey = SOURCES["survey"](population)
    periods = np.resize([np.inf, 0, YEAR], len(survey))
    for days in (periods, np.full(len(survey), np.inf)):
        write_customer_table(survey.changed(spend_days=days), tmp_path / "customers.csv")
        np.testing.assert_array_equal(sc.read(tmp_path / "customers.csv").spend_days, days)


def test_an_empty_grace_is_none(save):
    assert sc.read(save(SUBSCRIBERS + "a,100,100,9,9,,month,\n")).cycle.grace_days == 0
