"""Surveys of several brands, in each layout, against each brand read alone."""

import numpy as np
import pandas as pd
import pytest

import surveyclv as sc
from surveyclv.data.panel import penetration

BUYERS = {"Aurora": 80, "First Direct": 60, "Aurora Plus": 40, "Ember (ours)": 30}
GRID = {
    "last": "When did you last buy from each of these brands?",
    "first": "And when did you first shop with the following?",
    "spend": "How much do you spend on a typical order with each?",
}
SINGLE = {
    "last": "When did you last buy from {}?",
    "first": "When did you first buy from {}?",
    "spend": "How much do you spend on a typical order from {}?",
}
NAMES = {"last": "last_purchase", "first": "first_purchase", "spend": "spend"}
STAMP = "2026-03-15 10:00:00"


@pytest.fixture(scope="module")
def panel(answers):
    return {brand: answers(buyers) for brand, buyers in BUYERS.items()}


def wide(panel, heading, **before):
    columns = {heading(key, brand): panel[brand][key] for key in GRID for brand in panel}
    return pd.DataFrame(before | columns)


def google(panel, **before):
    return wide(panel, lambda key, brand: f"{GRID[key]} [{brand}]", Timestamp=STAMP, **before)


def qualtrics(panel, heading=lambda key, brand: f"{GRID[key]} - {brand}"):
    frame = wide(panel, heading, StartDate=STAMP, EndDate=STAMP, Finished="True")
    codes = [*frame.columns[:3], *(f"Q{q}_{b + 1}" for q in (1, 2, 3) for b in range(len(panel)))]
    return pd.DataFrame([list(frame.columns), *frame.to_numpy()], columns=codes)


def surveymonkey(panel, cell=None):
    columns = [["Respondent ID", "", *range(120)], ["Collector ID", "", *[7] * 120]]
    for key, question in GRID.items():
        options = sorted({label for each in panel.values() for label in each[key]} - {""})
        own = [["", brand, *each[key]] for brand, each in panel.items()]
        if cell:
            own = [
                ["", f"{brand} - {option}", *np.where(each[key] == option, cell(option, n), "")]
                for brand, each in panel.items()
                for n, option in enumerate(options, 1)
            ]
        own[0][0] = question
        columns += own
    names, *rows = zip(*columns, strict=True)
    return pd.DataFrame(rows, columns=names)


def microsoft(panel):
    numbers = {"first": "", "last": "2", "spend": "3"}
    columns = {brand + n: panel[brand][key] for key, n in numbers.items() for brand in panel}
    return pd.DataFrame({"ID": range(120), "Start time": STAMP, "Completion time": STAMP} | columns)


def stacked(panel, heading="Brand", ids=True):
    parts = [each.assign(**{heading: brand}) for brand, each in panel.items()]
    frame = pd.concat(parts).rename(columns=NAMES).sort_index(kind="stable")
    return frame.rename_axis("id").reset_index(drop=not ids)


def numbered(panel):
    pairs = enumerate(((key, brand) for brand in panel for key in SINGLE), 1)
    return pd.DataFrame({f"{n}. {SINGLE[k].format(b)}": panel[b][k] for n, (k, b) in pairs})


LAYOUTS = {
    "Qualtrics": qualtrics,
    "a Qualtrics loop": lambda p: qualtrics(p, lambda k, b: f"{b} - {SINGLE[k].format('them')}"),
    "a loop that pipes the name": lambda p: qualtrics(
        p, lambda k, b: f"{b} - {SINGLE[k].format(b)}"
    ),
    "SurveyMonkey, condensed": surveymonkey,
    "SurveyMonkey, trimmed": lambda p: surveymonkey(p).drop(columns="Collector ID"),
    "SurveyMonkey, expanded": lambda p: surveymonkey(p, lambda option, n: option),
    "SurveyMonkey, expanded numbers": lambda p: surveymonkey(p, lambda option, n: str(n)),
    "Google Forms": google,
    "Microsoft Forms": microsoft,
    "a question for each": numbered,
    "short names": lambda p: wide(p, lambda key, brand: f"{NAMES[key]}_{brand}"),
    "stacked": stacked,
    "stacked with no ID": lambda p: stacked(p, ids=False),
    "stacked by company": lambda p: stacked(p, "Company"),
}


def assert_read_alone(customers, panel):
    assert list(customers.peers.samples) == list(panel)
    for brand, found in customers.peers.samples.items():
        alone = sc.read(panel[brand].rename(columns=NAMES))
        for fact in ("last_min", "last_max", "first_min", "first_max", "spend_min"):
            np.testing.assert_array_equal(getattr(found, fact), getattr(alone, fact), brand)
        assert penetration(found) == pytest.approx(BUYERS[brand] / 120)
        assert found.audit.rows_read == 120


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_brand_reads_as_it_would_alone(panel, layout, tmp_path):
    LAYOUTS[layout](panel).to_csv(tmp_path / "panel.csv", index=False)
    customers = sc.read(tmp_path / "panel.csv")
    assert (customers.peers.kind, customers.peers.own, len(customers)) == ("brand", None, 80)
    assert_read_alone(customers, panel)


def test_the_brand_named_leads_and_its_opening_is_its_own(panel):
    customers = sc.read(google(panel), brand="ember", opened="2020-01-01")
    assert (customers.peers.own, len(customers)) == ("Ember (ours)", 30)
    assert customers.audit.options == {"opened": "2020-01-01", "brand": "ember"}
    other = customers.peers.samples["First Direct"].audit
    assert other.options == {"brand": "ember"}
    assert other.columns["last_purchase"] == f"{GRID['last']} [First Direct]"


def test_a_brand_must_be_among_them(panel):
    with pytest.raises(sc.InputError, match='must be one of "Aurora", "First Direct"'):
        sc.read(google(panel), brand="Zenith")
    with pytest.raises(sc.InputError, match="none were found"):
        sc.read(panel["Aurora"].rename(columns=NAMES), brand="Aurora")


def test_weights_bear_on_every_brand(panel):
    weight = np.where(panel["Aurora"]["last"] == "Never", 2.0, 1.0)
    assert penetration(sc.read(google(panel).assign(Weight=weight))) == pytest.approx(0.5)


@pytest.mark.parametrize("ticks", ["one cell", "a column each"])
def test_those_routed_past_a_brand_are_its_non_buyers(panel, ticks):
    question = "Which of these brands have you ever bought?"
    bought = pd.DataFrame({brand: each["last"] != "Never" for brand, each in panel.items()})
    screener = {f"{question} - {brand}": np.where(bought[brand], brand, "") for brand in panel}
    if ticks == "one cell":
        screener = {question: [", ".join(bought.columns[row]) for row in bought.to_numpy()]}
    routed = {brand: each.replace("Never", "") for brand, each in panel.items()}
    assert_read_alone(sc.read(google(routed, **screener)), panel)


def test_buyers_who_were_not_asked_about_a_brand_still_count(panel):
    bought = {b: np.where(each["last"] == "Never", "No", "Yes") for b, each in panel.items()}
    screeners = {f"Have you ever bought from {brand}?": each for brand, each in bought.items()}
    routed = {brand: each.replace("Never", "") for brand, each in panel.items()}
    routed["Aurora"].iloc[::2] = ""
    customers = sc.read(google(routed, **screeners))
    assert len(customers) < 50
    assert penetration(customers) == pytest.approx(80 / 120)


def test_each_brand_has_its_own_base(panel):
    asked = {brand: each.copy() for brand, each in panel.items()}
    asked["Aurora"].iloc[60:] = ""
    customers = sc.read(google(asked))
    assert penetration(customers) == pytest.approx(len(customers) / 60)


def test_a_question_on_the_whole_category_is_no_brands(panel):
    general = {
        "When did you last buy pet food?": "In the last month",
        "How often do you buy pet food?": np.resize(["Weekly", "Monthly"], 120),
    }
    customers = sc.read(google(panel, **general))
    assert_read_alone(customers, panel)
    assert not customers.has_pace.any()
    assert any("names no brand" in note for note in customers.audit.notes)


def test_a_brand_that_nobody_bought_is_noted_and_other_is_no_brand(panel, answers):
    peers = sc.read(google(panel | {"Zenith": answers(0), "Other": answers(9)})).peers
    assert (list(peers.samples), list(peers.unread)) == (list(panel), ["Zenith"])


def test_traits_follow_each_brand(panel):
    liking = {f"Rating [{brand}]": place for place, brand in enumerate(panel)}
    frame = google(panel, Region=np.resize(["N", "S"], 120), **liking)
    samples = sc.read(frame, by="Region", covariates="Rating [Aurora]").peers.samples
    assert samples["Aurora Plus"].segment_order == ("N", "S")
    assert samples["Aurora Plus"].covariates["Rating [Aurora Plus]"][0] == 2


def test_naming_a_column_picks_one_brand(panel):
    customers = sc.read(
        qualtrics(panel), last_column="Q1_4", first_column="Q2_4", spend_column="none"
    )
    assert (customers.peers, len(customers)) == (None, 30)


def test_grids_that_the_answers_cannot_tell_apart_are_named(panel):
    frame = microsoft(panel).assign(**{f"{b}4": each["first"] for b, each in panel.items()})
    with pytest.raises(sc.InputError, match="lacks its grids' questions"):
        sc.read(frame)
    named = {"last_column": "Aurora2", "first_column": "Aurora", "spend_column": "Aurora3"}
    assert_read_alone(sc.read(frame, brand="Aurora", **named), panel)


@pytest.mark.parametrize(
    "headings",
    [
        ("When did you last buy from us?", "When did you last buy from Zenith?"),
        ("When did you last buy from us?", "When did you last buy from us? - Online"),
        ("last_order_date", "last_order_date_online"),
    ],
)
def test_one_business_is_not_taken_for_several(panel, headings):
    columns = dict(zip(headings, (each["last"] for each in panel.values()), strict=False))
    customers = sc.read(pd.DataFrame(columns).assign(first_purchase=panel["Aurora"]["first"]))
    assert (customers.peers, len(customers)) == (None, 80)


def test_a_grid_of_products_beside_the_main_question_is_no_brands(panel):
    habits = np.resize(["Daily", "Weekly", "Monthly"], 120)
    columns = {f"How often do you order these? [{item}]": habits for item in ("Latte", "Muffin")}
    assert sc.read(pd.DataFrame({"How often do you visit Acme?": habits} | columns)).peers is None


@pytest.mark.parametrize("names", [("Next", "Best Buy", "H&M", "O2"), ("Brand A", "Brand B")])
def test_a_brand_may_be_called_anything(panel, names):
    pairs = zip(names, panel.values(), strict=False)
    frame = pd.DataFrame({f"When did you last shop at these? - {n}": p["last"] for n, p in pairs})
    assert tuple(sc.read(frame).peers.samples) == names


def test_a_lists_orders_by_product_are_no_brands(panel):
    parts = {
        f"{what} {item}": np.arange(120) % 7
        for what in ("Orders", "Spend")
        for item in ("Shoes", "Bags")
    }
    assert sc.read(panel["Aurora"].rename(columns=NAMES).assign(**parts)).peers is None


def test_a_favourite_brand_is_just_an_answer(panel):
    frame = panel["Aurora"].rename(columns=NAMES)
    assert sc.read(frame.assign(**{"Favourite brand": np.resize(["A", "B"], 120)})).peers is None


def test_a_draft_serves_every_brand(panel, tmp_path):
    frame = qualtrics(panel).replace("1-6 months ago", "A little while")
    draft = sc.draft(frame)
    draft.save(path := tmp_path / "survey.toml")
    meant = '"A little while", at_least = "1m", under = "6m"'
    path.write_text(path.read_text().replace('"A little while"', meant))
    samples = sc.read(frame, questionnaire=path).peers.samples
    assert {brand: len(each) for brand, each in samples.items()} == BUYERS


def test_ingest_lists_the_brands(cli, panel, tmp_path):
    google(panel).to_csv(path := tmp_path / "panel.csv", index=False)
    assert "4 brands" in cli("ingest", path).out
    assert "--brand" in cli("ingest", path, "-o", tmp_path / "table.csv").err
