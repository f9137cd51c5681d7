"""Books that divide their sales by site, and the segments that their lines match."""

import pytest

import surveyclv as sc
from surveyclv.groups.booked import BookedShares

SITES = {"Leeds": 0.45, "Leeds North": 0.35, "York": 0.2}


def columns(truth, total=True):
    rows = [
        [str(m), *(r * s for s in SITES.values()), *[r] * total] for m, _, r in truth.to_numpy()
    ]
    return [["Month", *(f"{site} sales" for site in SITES), *["Total sales"] * total], *rows]


def accounts(truth):
    money = truth.revenue
    lines = {f"Sales - {site}": money * share for site, share in SITES.items()}
    lines |= {"Other income": money * 0 + 90, "Total Income": money + 90, "Rent - York": money / 9}
    top = [["York Coffee Ltd"], ["", *truth.month.dt.strftime("%b %Y")], ["Income"]]
    return [*top, *([name, *values] for name, values in lines.items())]


def long(truth, total=False):
    sites = SITES | ({"Total": 1} if total else {})
    rows = [[str(m), site, r * s] for m, _, r in truth.to_numpy() for site, s in sites.items()]
    return [["Month", "Site", "Revenue"], *rows]


def by_product(truth):
    head, *rows = long(truth)
    kinds = {"Food": 0.25, "Drink": 0.75}
    return [[*head, "Kind"], *([*r[:2], r[2] * s, k] for r in rows for k, s in kinds.items())]


def paired(truth):
    sites = SITES | {"Total": 1}
    head = [f"{site} {what}" for site in sites for what in ("orders", "revenue")]
    rows = [
        [str(m), *(x for s in sites.values() for x in (round(o * s), r * s))]
        for m, o, r in truth.to_numpy()
    ]
    return [["Month", *head], *rows]


@pytest.mark.parametrize(
    "layout",
    [
        columns,
        lambda t: columns(t, False),
        accounts,
        long,
        lambda t: long(t, True),
        by_product,
        paired,
    ],
)
def test_each_site_has_its_share_under_a_saved_mapping(books, saved, truth, layout):
    mapping = sc.suggest(saved(layout(truth.head(20))), kind="books")
    sales = books(layout(truth), mapping=mapping)
    assert sales.revenue == pytest.approx(truth.revenue, rel=0.005)
    assert BookedShares.of(sales, [*SITES, "Other"]).sales == pytest.approx(SITES)


def test_a_sheet_for_each_site(books, truth):
    sheets = {
        site: [["Month", "Sales"], *([str(m), r * share] for m, _, r in truth.to_numpy())]
        for site, share in SITES.items()
    }
    sales = books(columns={"revenue": [f"{site} > Sales" for site in SITES]}, **sheets)
    assert BookedShares.of(sales, list(SITES)).sales == pytest.approx(SITES)


def test_names_match_loosely_or_as_the_user_says(books, truth):
    levels = ["Our LEEDS shop", "Our Minster shop", "Our Hull shop"]
    alone = BookedShares.of(books(accounts(truth)), ["York", "Hull"])
    assert not alone.sales
    assert "shares need two" in next(alone.notes())
    settings = {"segments.Our Minster shop": "York", "segments.Our Hull shop": "none"}
    booked = BookedShares.of(books(accounts(truth), settings=settings), levels)
    assert booked.sales == pytest.approx(dict(zip(levels, (45 / 65, 20 / 65), strict=False)))
    matched, others = booked.notes()
    assert 'Our Minster shop 31% (from "Sales - York")' in matched
    assert '"Our Hull shop"' in others
    crossed = [f"{age} / {site}" for age in ("Young", "Old") for site in SITES]
    assert BookedShares.of(booked.books, crossed).sales == pytest.approx(SITES)


def test_a_new_site_counts_from_its_opening(books, truth):
    rows = [row for row in long(truth) if row[1] != "York" or row[0] >= "2024-04"]
    assert BookedShares.of(books(rows), list(SITES)).sales == pytest.approx(SITES)


@pytest.mark.parametrize("role", ["parts", "segment"])
def test_a_name_that_is_not_there_is_refused(books, truth, role):
    with pytest.raises(sc.InputError, match="Branch"):
        books(long(truth), columns={role: "Branch"})
