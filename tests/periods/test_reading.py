"""The same customers read alike from every layout."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

import surveyclv as sc
from surveyclv.data.whole_periods import in_whole_periods

YEARS = [str(year) for year in range(2016, 2026)]
MONTHS = pd.period_range("2024-07", "2025-12", freq="M")
TODAY = {"as_of": "2025-12-31"}


def lives(customers):
    """Return how many have each age, time since the last purchase and, if it can vary, count."""
    own, days = in_whole_periods(customers, customers.cycle), customers.cycle.days
    facts = [own.first_min / days, own.last_min / days, own.count_min]
    return pd.DataFrame(np.transpose(facts).round()).value_counts().to_dict()


def true_lives(people):
    latest, count = people.bought.shape[1] - 1, people.bought.sum(axis=1) * (not people.is_contract)
    return (
        pd.DataFrame([latest - people.first, latest - people.last, count])
        .T.value_counts()
        .to_dict()
    )


@pytest.fixture
def read(tmp_path):
    """Read a table as a file, and again by the mapping that this saves."""

    def read(frame, title="", **options):
        (path := tmp_path / "data.csv").write_text(title + frame.to_csv(index=False), "utf-8")
        customers = sc.read(path, **options)
        sc.suggest(path, **options).save(tmp_path / "mapping.toml")
        again = sc.read(path, mapping=tmp_path / "mapping.toml", as_of=options.get("as_of"))
        assert (lives(again), again.cycle) == (lives(customers), customers.cycle)
        return customers

    return read


def marked(table, yes, no):
    return table.assign(**{year: table[year].map({1: yes, 0: no}) for year in YEARS})


def scattered(people):
    """Return a log with gifts on any day, and some second ones in a year."""
    log = pd.concat([people.log(), people.log().iloc[::3]])
    days = np.random.default_rng(0).integers(0, 365, len(log))
    return log.assign(date=log["date"] + pd.to_timedelta(days, "D"))


def grouped(frame, name):
    return frame.drop(columns=["customer_id", "data"]).value_counts().rename(name).reset_index()


BY_YEAR = {"period": "year"}
DONORS = {
    "yes and no": (lambda d: marked(d.table(), "Yes", "no"), {"title": "Giving by year\n\n"}),
    "ticks": (lambda d: marked(d.table(), "x", ""), {}),
    "amounts": (lambda d: marked(d.table(), "£1,200.50", "-"), {}),
    "accounting": (lambda d: marked(d.table(), " £40.00 ", " £-   "), {}),
    "years and gifts": (lambda d: d.survey().assign(count=d.bought.sum(axis=1)), TODAY),
    "latest first": (lambda d: d.table()[["customer_id", *YEARS[::-1]]], {}),
    "worded": (lambda d: d.table().rename(columns={y: f"gave_{y}" for y in YEARS}), {}),
    "fiscal": (lambda d: d.table().rename(columns={y: f"{int(y) - 1}/{y[2:]}" for y in YEARS}), {}),
    "numbered": (
        lambda d: d.table().rename(columns={y: f"Year {n}" for n, y in enumerate(YEARS, 1)}),
        {},
    ),
    "a year under way": (lambda d: d.table().assign(**{"2026 YTD": 1}), {}),
    "patterns": (lambda d: grouped(d.table(), "count"), {}),
    "summary": (lambda d: d.summary(), BY_YEAR),
    "grouped summary": (lambda d: grouped(d.summary(), "weights"), BY_YEAR),
    "log": (scattered, BY_YEAR | TODAY),
    "customer table": (lambda d: sc.customer_table(sc.read(d.table())), {}),
}


@pytest.mark.parametrize("layout", DONORS)
def test_donors(donors, read, layout):
    made, options = DONORS[layout]
    customers = read(made(donors), **options)
    assert lives(customers) == true_lives(donors)
    assert (customers.cycle.name, customers.cycle.is_contract) == ("year", False)
    assert not customers.design.is_survey


def by_calendar(people):
    left = pd.DataFrame(people.bought, columns=MONTHS.astype(str)).groupby(people.first).sum()
    return left.mask(np.tri(18, k=-1, dtype=bool)).set_axis(MONTHS.strftime("%b %Y"))


def by_age(people):
    rows = [row.dropna().reset_index(drop=True) for _, row in by_calendar(people).iterrows()]
    return pd.DataFrame(rows, MONTHS.astype(str)).rename_axis("Cohort")


def in_percent(people):
    left = by_age(people)
    shares = left.iloc[:, 1:].div(left[0], axis=0).map("{:.1%}".format, na_action="ignore")
    return shares.add_prefix("Month ").assign(**{"Cohort size": left[0]}).reset_index()


def paid_late(people):
    """Return a log in which each pays on a day of their own, and some payments come late."""
    log = people.log()
    days = log["customer_id"] % 20 + np.random.default_rng(0).choice([0, 0, 0, 1, 2], len(log))
    return log.assign(date=log["date"] + pd.to_timedelta(days, "D"))


BY_MONTH = {"period": "month"} | TODAY
SUBSCRIBERS = {
    "two dates": (lambda s: s.table(), BY_MONTH),
    "worded": (
        lambda s: (
            s.table()
            .astype({"cancelled": "string"})
            .fillna("Still active")
            .rename(columns={"start": "Joined", "cancelled": "End date"})
            .assign(Plan="Monthly")
        ),
        TODAY,
    ),
    "payments": (paid_late, TODAY),
    "a column for each month": (
        lambda s: pd.DataFrame(1 * s.bought, columns=MONTHS.strftime("%b-%y")),
        {},
    ),
    "cohorts by age": (lambda s: by_age(s).fillna(0).reset_index(), {}),
    "cohorts in percent": (in_percent, {}),
    "cohorts by calendar": (lambda s: by_calendar(s).reset_index(names="Cohort"), {}),
    "cohorts in rows": (
        lambda s: by_age(s).reset_index().melt("Cohort", None, "Month", "Active").dropna(),
        {},
    ),
    "customer table": (lambda s: sc.customer_table(sc.read(s.table(), **BY_MONTH)), TODAY),
}


@pytest.mark.parametrize("layout", SUBSCRIBERS)
def test_subscribers(subscribers, read, layout):
    made, options = SUBSCRIBERS[layout]
    customers = read(made(subscribers), **options)
    assert lives(customers) == true_lives(subscribers)
    assert (customers.cycle.name, customers.cycle.is_contract) == ("month", True)


def test_payments_fall_on_the_day_of_the_start_until_it_is_cancelled():
    rows = [
        ("2025-01-31", None, 6, 0),  # The last is on 30 June.
        ("2025-01-15", "2025-03-15", 2, 0),
        ("2025-01-15", "2025-03-16", 3, 0),
        ("2025-01-15", "2025-01-15", 1, 0),
        ("2025-01-15", "2025-06-20", 6, 1),
        ("2025-01-15", "2025-08-01", 6, 0),
        ("2025-07-01", None, 0, 0),
        ("2025-03-01", "2025-02-01", 0, 0),
    ]
    table = pd.DataFrame(rows, columns=["start", "cancelled", "x", "y"])
    customers = sc.read(table.iloc[:, :2], period="month", as_of="2025-06-30")
    assert list(customers.count_min) == list(table["x"][:6])
    assert list(customers.notice) == list(table["y"][:6])
    reasons = [group.reason for group in customers.audit.left_out]
    assert reasons == ["began after 2025-06-30", "cancelled before it began"]


def test_a_list_that_lacks_early_leavers_is_read_as_late(subscribers):
    late = sc.read(subscribers.table(records_start=date(2025, 3, 1)), **BY_MONTH)
    assert set(late.screened_days) == {275}  # From 1 April, after the first cancellation.
    assert np.isinf(sc.read(subscribers.table(), **BY_MONTH).screened_days).all()


def test_an_earlier_day_sees_only_the_whole_periods_before_it(donors):
    customers = sc.read(donors.table(), as_of="2021-06-30")
    assert customers.as_of == date(2020, 12, 31)
    assert customers.count_min.sum() == donors.bought[:, :5].sum()
    assert customers.audit.rows_used == np.sum(donors.first < 5)


def test_amounts_are_spend_with_the_first_apart():
    table = pd.DataFrame(
        {"id": range(20), "2023": 10.0, "2024": [0, 30] * 10, "2025": [0, 50] * 10}
    )
    customers = sc.read(table, tax="25%")
    assert list(customers.spend_first[:2]) == [8, 8]
    assert list(customers.spend_min[:2]) == [8, 32]


def test_years_alone_are_periods_unless_the_user_says_not(donors):
    assert sc.read(donors.survey(), **TODAY).cycle.name == "year"
    assert sc.read(donors.survey(), period="none", **TODAY).cycle is None
    assert sc.fit(donors.survey()[:300], model="interval", **TODAY).model == "interval"


@pytest.mark.parametrize("form", ["FY{1}", "{0}/{2}", "{0}-{2}"])
def test_financial_years_end_with_the_as_of_date(donors, read, form):
    names = {y: form.format(int(y) - 11, int(y) - 10, f"{int(y) - 2010:02}") for y in YEARS}
    fiscal = read(donors.survey().replace(names), as_of="2015-03-31")
    assert lives(fiscal) == lives(sc.read(donors.survey(), **TODAY))


def test_a_row_may_stand_for_several_donors(donors):
    counted = sc.read(grouped(donors.survey(), "Donors"), **TODAY)
    assert lives(counted) == lives(sc.read(donors.survey(), **TODAY))


def test_a_shops_log_has_no_period(cdnow_log):
    assert sc.read(cdnow_log[["customer_id", "date"]]).cycle is None


REFUSED = {
    "a period is missing": (lambda d, s: d.table().drop(columns="2020"), {}),
    'cannot read "maybe" .row 8': (
        lambda d, s: d.table().astype(str).assign(**{"2020": ["1"] * 7 + ["maybe"] + ["0"] * 2992}),
        {},
    ),
    "nobody bought in this period": (lambda d, s: d.table().assign(**{"2020": 0}), {}),
    "What period is each opportunity": (lambda d, s: d.summary(), {}),
    "How often do these subscribers pay": (lambda d, s: s.table(), {}),
    "paid by the year and the month": (
        lambda d, s: s.table().assign(Plan=["Monthly", "Annual"] * 1500),
        BY_MONTH,
    ),
    "ended on 2025-12-31": (lambda d, s: d.survey(), {"as_of": "2026-04-10"}),
    "not their money": (
        lambda d, s: marked(d.table()[:30], "$40", "").rename(columns={"customer_id": "Cohort"}),
        {},
    ),
    "a cohort grows": (lambda d, s: by_age(s).reset_index().assign(**{"18": 500}), {}),
    "skip 1.% of their periods": (lambda d, s: d.table(), {"model": "subscription"}),
    "Give --period year": (lambda d, s: scattered(d), {"model": "bg-bb"}),
    "cannot allow for --seasons": (lambda d, s: d.table(), {"seasons": [1] * 12}),
}


@pytest.mark.parametrize("message", REFUSED)
def test_what_cannot_be_read_says_why(donors, subscribers, message):
    made, options = REFUSED[message]
    with pytest.raises(sc.InputError, match=message):
        sc.fit(made(donors, subscribers), **options)


def test_a_last_year_that_looks_unfinished_is_asked_about(donors):
    whole = donors.table()
    part = whole.assign(**{"2025": whole["2025"] * (np.arange(len(whole)) % 2)})
    with pytest.raises(sc.InputError, match=r'(?s)Is "2025" a whole year.*--as-of 2024-12-31'):
        sc.read(part)
    earlier, cut = sc.read(part, as_of="2024-12-31"), sc.read(whole.drop(columns="2025"))
    assert earlier.count_min.tolist() == cut.count_min.tolist()
    for vouched in ({"accept": "gaps"}, {"as_of": "2025-12-31"}):
        assert sc.read(part, **vouched).audit.as_of.year == 2025


def test_a_crowd_of_one_time_donors_does_not_make_the_next_year_unfinished(donors):
    whole = donors.table()
    crowd = whole.assign(**{str(year): int(year == 2024) for year in range(2016, 2026)})
    both = pd.concat([whole, crowd]).assign(customer_id=range(2 * len(whole)))
    assert not sc.suggest(both).questions


def test_yearly_payers_in_a_monthly_log_are_named(subscribers):
    log = subscribers.log()
    days = pd.to_datetime(["2024-09-01", "2025-09-01"])
    rows = [(9000 + n, day) for n in range(300) for day in days]
    yearly = pd.DataFrame(rows, columns=["customer_id", "date"])
    with pytest.raises(sc.InputError, match="300 of these subscribers pay by the year"):
        sc.fit(pd.concat([log[["customer_id", "date"]], yearly]))
