"""A billing system's export gives the same subscribers and payments as a plain list."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

import surveyclv as sc

TODAY = {"as_of": "2025-12-31"}
TRIAL = pd.Timedelta(days=14)


@pytest.fixture(scope="module")
def plain(subscribers):
    table = subscribers.table()[:400].drop(columns="data")
    return table.assign(amount=table["amount"].round() + 1, interval="month")


def facts(table):
    own = sc.read(table, **TODAY)
    columns = [own.first_min, own.last_min, own.count_min, own.spend_min.round(6)]
    return pd.DataFrame(np.transpose(columns), own.id).sort_index()


def with_trials(table):
    """Return the list with a trial before each start, and with some who went no further."""
    paying = table.assign(trial_ends_at=table["start"], start=table["start"] - TRIAL)
    tried = paying[:50].assign(cancelled=lambda t: t["trial_ends_at"], customer_id=range(900, 950))
    return pd.concat([paying, tried])


def with_failures(table):
    statuses = np.where(table["cancelled"].isna(), "active", "canceled")
    failed = table[:50].assign(status="incomplete_expired", customer_id=range(900, 950))
    return pd.concat([table.assign(status=statuses), failed])


def with_upgrades(table):
    change = table["start"] + pd.DateOffset(months=2)
    moves = table["cancelled"].fillna(pd.Timestamp("2025-12-01")) > change
    earlier = table.assign(cancelled=change, amount=1)[moves]
    both = pd.concat([table.assign(start=table["start"].mask(moves, change)), earlier])
    return both.assign(id=[f"sub_{n}" for n in range(len(both))])


EXPORTS = {
    "trials": with_trials,
    "failed sign-ups": with_failures,
    "changes of plan": with_upgrades,
    "seats": lambda t: t.drop(columns="amount").assign(unit_amount=t["amount"] / 4, quantity=4),
    "cents": lambda t: t.drop(columns="amount").assign(**{"plan.amount": 100 * t["amount"]}),
    "recurring revenue": lambda t: t.rename(columns={"amount": "MRR"}),
    "yearly recurring revenue": lambda t: t.drop(columns="amount").assign(ARR=12 * t["amount"]),
    "that in full": lambda t: t.drop(columns="amount").assign(
        **{"Annual recurring revenue": 12 * t["amount"]}
    ),
    "a gym's": lambda t: t.drop(columns="interval").set_axis(
        ["Member", "Joined", "Left", "Monthly fee"], axis=1
    ),
}


@pytest.mark.parametrize("export", EXPORTS)
def test_an_export_reads_as_the_plain_list(plain, export):
    pd.testing.assert_frame_equal(facts(EXPORTS[export](plain)), facts(plain))


def test_an_unknown_column_of_money_is_named(plain):
    notes = sc.read(plain.rename(columns={"amount": "ACV"}), **TODAY).audit.notes
    assert any('If "ACV" should be' in note for note in notes)


def test_three_months_are_a_quarter_and_two_are_refused(plain):
    assert sc.read(plain.assign(interval_count=3), **TODAY).cycle.name == "quarter"
    with pytest.raises(sc.InputError, match="paid every 2 months"):
        sc.read(plain.assign(interval_count=2), **TODAY)


def test_a_quantity_beside_what_may_be_the_whole_payment_is_asked_about(plain):
    with pytest.raises(sc.InputError, match='Is "amount" for each of "seats"'):
        sc.read(plain.assign(seats=3), **TODAY)


def test_a_log_that_opens_with_older_subscribers_is_read_as_late(subscribers):
    assert not sc.read(subscribers.log()).first_unrecorded.any()
    assert sc.read(subscribers.log(records_start=date(2024, 11, 1))).first_unrecorded.all()


def test_a_backtest_of_a_late_list_begins_with_its_records(subscribers):
    late = subscribers.table(records_start=date(2025, 1, 1))
    result = sc.backtest(late, period="month", cutoffs=1, **TODAY)
    assert result.start >= date(2025, 1, 1)
    assert result.rolling["held"].all()


def test_a_least_term_is_found_and_forecast(subscribers):
    """These pay for five more periods than the simulator's, so for six at least."""
    table = subscribers.table()
    bound = table.assign(cancelled=table["cancelled"] + pd.offsets.MonthEnd(5))
    free, held = (sc.fit(each, period="month", **TODAY) for each in (table, bound))
    assert "within_term" not in free.params
    newcomer = table[table["start"] == "2025-12-01"][:1]
    (own,), (usual,) = (
        fit.predict(newcomer, horizon=span, **TODAY)["purchases"]
        for fit, span in ((held, "12m"), (free, "7m"))
    )
    assert own == pytest.approx(5 + usual, rel=0.03)
