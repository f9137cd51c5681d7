"""A survey's mapping is its whole reading: for any rows, and in any language."""

from dataclasses import fields

import numpy as np
import pandas as pd
import pytest

import surveyclv as sc
from surveyclv.ingest.layouts import LAYOUTS
from surveyclv.ingest.mapping.questions import OpenQuestions
from surveyclv.questionnaire import loads
from surveyclv.units import MONTH, YEAR

SIZE, AS_OF = 240, "2025-06-30"
FIRST, LAST = "When did you first buy from us?", "When did you last buy from us?"
NESTED = ["In the last week", "In the last month", "In the last year", "Longer ago"]
AGES = ["1-2 years ago", "3-4 years ago", "5 years or more"]
HABITS = ["Daily", "Once a week", "2-3 times a month", "Now and then", "Rarely"]


def asked(rng):
    """Nested bands, habits, a till, a screener, a check, strays and a slip."""
    is_buyer = rng.random(SIZE) < 0.8
    frame = pd.DataFrame(
        {
            "Timestamp": rng.choice(
                ["01/06/2025", "02/06/2025", "13/06/2025"], SIZE, p=[0.6, 0.38, 0.02]
            ),
            "Have you ever bought from us?": np.where(is_buyer, "Yes", "No"),
            "How did you find this survey?": rng.choice(["By e-mail", "On my receipt"], SIZE),
            "Attention check": rng.choice(["Passed", "Failed"], SIZE, p=[0.95, 0.05]),
        }
    )
    answers = {
        FIRST: rng.choice(AGES, SIZE),
        LAST: rng.choice([*NESTED, "ask Pat"], SIZE, p=[0.6, 0.15, 0.15, 0.095, 0.005]),
        "How often do you shop with us?": rng.choice(HABITS, SIZE),
        "How much do you spend per order?": [
            "5551234",
            *rng.choice(["12,50", "1.250", "40"], SIZE - 1),
        ],
    }
    return frame.assign(
        **{heading: np.where(is_buyer, cells, "") for heading, cells in answers.items()}
    )


def by_calendar(rng):
    lasts = ["This month", "Last month", "Earlier this year", "Last year", "Before last year"]
    return pd.DataFrame(
        {
            FIRST: rng.choice(["2019-2021", "Before 2019"], SIZE),
            LAST: rng.choice(lasts, SIZE),
            "Was this your first order?": rng.choice(["No", "Yes"], SIZE, p=[0.97, 0.03]),
        }
    )


def listed(rng):
    """Records that began late, with a placeholder, and totals in cents."""
    first = rng.integers(0, 2000, SIZE)
    orders = np.where(rng.random(SIZE) < 0.4, 1, rng.integers(2, 9, SIZE))
    last = np.where(orders == 1, first, rng.integers(0, first + 1))
    days = (np.datetime64(AS_OF) - np.minimum(ago, 1000) for ago in (first, last))
    columns = dict(zip(("First order", "Last order"), days, strict=True))
    return pd.DataFrame(columns).assign(Orders=orders, revenue_cents=3000 * orders)


def in_a_grid(rng):
    columns = {}
    for brand, share in (("Acme", 0.1), ("Zenith", 0.9)):
        never = rng.random(SIZE) < share
        columns[f"When did you last buy from these? [{brand}]"] = np.where(
            never, "Never", rng.choice(NESTED, SIZE)
        )
        columns[f"When did you first buy from these? [{brand}]"] = np.where(
            never, "", rng.choice(AGES, SIZE)
        )
    return pd.DataFrame(columns)


def in_waves(rng):
    """The first wave had a shorter band, and older customers."""
    is_early = np.arange(SIZE) < SIZE / 2
    early, late = ["Under 3 months", "3-6 months", "6-12 months"], ["Under 6 months", "6-12 months"]
    return pd.DataFrame(
        {
            "Wave": np.where(is_early, "A", "B"),
            FIRST: np.where(is_early & (rng.random(SIZE) < 0.5), AGES[-1], rng.choice(AGES, SIZE)),
            LAST: np.where(is_early, rng.choice(early, SIZE), rng.choice(late, SIZE)),
        }
    )


def facts(customers):
    arrays = {field.name: getattr(customers, field.name) for field in fields(customers)}
    kept = {name: x for name, x in arrays.items() if isinstance(x, np.ndarray) and x.dtype == float}
    return pd.DataFrame(kept, customers.id).drop(columns="answered")


def facts_by_sample(customers):
    """Return everyone's facts, with their ID. A brand's name tells one person's rows apart."""
    peers = customers.peers
    if peers is None or peers.kind == "wave":
        return {"": pd.concat(map(facts, peers.samples.values())) if peers else facts(customers)}
    return {name: facts(each) for name, each in peers.samples.items()}


@pytest.mark.parametrize("build", [asked, by_calendar, listed, in_a_grid, in_waves])
def test_with_a_saved_mapping_any_respondents_read_as_in_the_whole_file(build, tmp_path):
    rng = np.random.default_rng(1)
    frame = build(rng).rename_axis("id").reset_index()
    options = {"as_of": AS_OF, "wave_column": "Wave" if "Wave" in frame else None}
    sc.suggest(frame, **options).save(path := tmp_path / "survey.toml")
    whole = facts_by_sample(sc.read(frame, **options))
    # Each extract has a customer of every brand, since one with none is refused.
    buyers = [each.index for each in whole.values()]
    for size in (SIZE, 40, 5, 5, 2, 0, 0):
        ids = np.union1d(rng.permutation(SIZE)[:size], list(map(rng.choice, buyers)))
        parts = facts_by_sample(sc.read(frame.iloc[ids], mapping=path, as_of=AS_OF))
        for name, expected in whole.items():
            pd.testing.assert_frame_equal(parts[name], expected[expected.index.isin(ids)])


def test_one_waves_ladder_does_not_narrow_anothers():
    late = sc.read(in_waves(np.random.default_rng(1)), wave_column="Wave")
    assert set(late.last_min) == {0, 6 * MONTH}


@pytest.fixture
def swedish():
    rows = [
        ("Ja", "Över tre år", "Senaste året", 300),
        ("Ja", "Ett till tre år", "Senaste året", 900),
        ("Ja", "Ett till tre år", "Ett till tre år", 100),
        ("Nej", "", "", None),
    ]
    headings = [
        "Har du handlat hos oss?",
        "När handlade du första gången?",
        "När handlade du senast?",
    ]
    return pd.DataFrame(rows * 10, columns=[*headings, "Hur mycket handlar du för per år?"])


def test_a_survey_in_an_unknown_language_is_read_through_its_mapping(swedish, tmp_path):
    roles = {"screener": 1, "first_purchase": 2, "last_purchase": 3, "spend": 4}
    with pytest.raises(OpenQuestions, match=r"(?s)3 questions.*Senaste året.*--spend-period 12m"):
        sc.read(swedish, columns=roles)
    sc.suggest(swedish, columns=roles).save(path := tmp_path / "survey.toml")
    text = path.read_text("utf-8").replace('period = "?"', 'period = "12m"')
    path.write_text(text, "utf-8")
    with pytest.raises(sc.InputError, match="still needs a meaning"):
        sc.read(swedish, mapping=path)

    meanings = {
        "Senaste året": 'under = "1y"',
        "Ett till tre år": 'at_least = "1y", under = "3y"',
        "Över tre år": 'at_least = "3y"',
    }
    for label, meaning in meanings.items():
        text = text.replace(f'"{label}", means = "?"', f'"{label}", {meaning}')
    path.write_text(text, "utf-8")
    read = sc.read(swedish, mapping=path)
    assert (read.last_min[:3].tolist(), set(read.spend_days)) == ([0, 0, YEAR], {YEAR})
    assert (len(read), read.audit.never_bought, read.first_max[0]) == (30, 10, 4 * YEAR)


def test_any_role_may_be_named_or_done_without(left_out):
    frame = asked(np.random.default_rng(1))
    roles = ("screener", "source", "exclusion", "spend", "date")
    read = sc.read(frame, columns=dict.fromkeys(roles, "none"))
    assert set(read.audit.columns) == {"first_purchase", "last_purchase", "how_often"}
    marked = frame.assign(Skräp=np.arange(SIZE) == 7)
    assert left_out(sc.read(marked, columns={"exclusion": "Skräp"}))[
        'marked as invalid by "Skräp"'
    ] == [8]
    with pytest.raises(OpenQuestions, match='Which answers to "Skräp" leave a response out'):
        sc.read(frame.assign(Skräp=["a", "b"] * 120), columns={"exclusion": "Skräp"})


def test_a_mapping_of_columns_alone_reads_as_naming_them_does(assert_same):
    frame = pd.DataFrame({"a": NESTED * 5, "b": HABITS * 4})
    columns = {"last_purchase": "a", "how_often": "b"}
    assert_same(
        sc.read(frame, mapping={"kind": "survey", "columns": columns}),
        sc.read(frame, columns=columns),
    )


def test_a_list_in_an_unknown_language_needs_only_its_columns(assert_same):
    frame = listed(np.random.default_rng(1)).iloc[:, :2]
    columns = {"first_purchase": "Ensiosto", "last_purchase": "Viimeisin osto"}
    foreign = frame.set_axis(list(columns.values()), axis=1)
    for read in (
        sc.read(foreign, columns=columns),
        sc.read(foreign, mapping={"kind": "survey", "columns": columns}),
    ):
        assert read.audit.is_list
        assert_same(read, sc.read(frame))


def test_a_question_that_is_answered_in_the_file_reads_as_its_option_would(tmp_path, assert_same):
    frame = in_a_grid(np.random.default_rng(1))
    frame.columns = frame.columns.str.replace("first buy from these", "first stumble on them")
    sc.suggest(frame).save(path := tmp_path / "survey.toml")
    text = path.read_text("utf-8")
    path.write_text(text.replace('first_purchase = "?"', 'first_purchase = "2"'), "utf-8")
    answered, typed = sc.read(frame, mapping=path), sc.read(frame, first_column=2)
    assert "[Zenith]" in answered.peers.samples["Zenith"].audit.columns["first_purchase"]
    for brand, customers in typed.peers.samples.items():
        assert_same(answered.peers.samples[brand], customers)


def test_the_period_of_a_column_in_doubt_is_not_given_to_its_rival(tmp_path):
    spends = {"Spend per month": [10, 20] * 10, "Spend per year": [100, 300] * 10}
    frame = pd.DataFrame({LAST: NESTED * 5} | spends)
    sc.suggest(frame).save(path := tmp_path / "survey.toml")
    path.write_text(path.read_text("utf-8").replace('spend = "?"', 'spend = "3"'), "utf-8")
    assert set(sc.read(frame, mapping=path).spend_days) == {YEAR}


def test_an_answer_that_the_mapping_lacks_moves_no_other():
    others = [label for label in NESTED if "month" not in label] * 20
    mapping = sc.suggest(pd.DataFrame({LAST: others}))
    read = sc.read(pd.DataFrame({LAST: [*others, NESTED[1]]}), mapping=mapping)
    assert (read.last_min[1], read.last_max[-1]) == (7, MONTH)
    with pytest.raises(sc.InputError, match=r"overlap.*\[answers.last_purchase\]"):
        sc.read(pd.DataFrame({LAST: NESTED * 20}), mapping=mapping)
    with pytest.raises(sc.InputError, match='cannot read "Ages"'):
        sc.read(pd.DataFrame({LAST: others + ["Ages"] * 20}), mapping=mapping)


def test_a_mapping_repeats_no_free_text(tmp_path):
    frame = asked(np.random.default_rng(1))
    frame.loc[:1, LAST] = ["Said Pat Example (3 months ago)", "pat@example.org"]
    sc.suggest(frame).save(path := tmp_path / "survey.toml")
    assert "pat" not in path.read_text("utf-8").lower()


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ({"answers": {"count": {"period": "often"}}}, 'question count.*"often"'),
        ({"answers": {"spend": {"options": [{"label": "A", "under": "5"}]}}}, "must be a number"),
        ({"answers": ["count"]}, r"such as \[answers.count\]"),
        ({"brands": {"Acme": {"colour": "a"}}}, '"colour" is not among'),
        ({"columns": {"weight": ["a", "b"]}}, "one column"),
        ({"columns": {"source": "a"}}, "no column has one of the roles"),
        ({"presumed_age": {"everyone": -1}}, "above 0"),
        ({"crosstab": {"down": "a", "table": 3}}, "none is where"),
    ],
)
def test_a_mistake_in_a_mapping_is_named(entries, message):
    mapping = {"kind": "survey", "columns": {"last_purchase": "a"}} | entries
    with pytest.raises(sc.InputError, match=message):
        sc.read(pd.DataFrame({"a": NESTED}), mapping=mapping)


def test_a_platforms_columns_are_preset():
    frame = pd.DataFrame({"#": ["a", "b"], LAST: NESTED[:2], "Submit Date (UTC)": AS_OF})
    mapping = sc.suggest(frame)
    assert [mapping.origin_of("columns", role) for role in ("date", "last_purchase")] == [
        "preset",
        "guessed",
    ]
    assert all(layout.dates for layout in LAYOUTS)


def test_a_questionnaire_corrects_the_meanings_in_a_mapping(responses):
    frame = responses(("1-2 years ago", "In the last month"), ("1-2 years ago", "1-6 months ago"))
    given = loads(
        "format = 2\n[questions.last_purchase]\n"
        'options = [{ label = "In the last month", under = "20d" }]'
    )
    mapping = sc.read(frame).audit.mapping
    before, after = (sc.read(frame, mapping=mapping, questionnaire=q) for q in (None, given))
    assert after.last_max.tolist() == [20, before.last_max[1]]
