import math
import random
import re
from datetime import date
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from surveyclv.data.answer import Band, Habit, Period
from surveyclv.errors import InputError
from surveyclv.questionnaire import SHIPPED, Option, Question, Questionnaire, dump, load, loads

FORMAT_1 = Path(__file__).with_name("format_1.toml")
FORMAT_2 = Path(__file__).with_name("format_2.toml")


def with_options(role, *options):
    return f"format = 1\n[questions.{role}]\noptions = [{', '.join(options)}]"


def test_a_format_1_file_opens_with_every_key_understood():
    assert load(FORMAT_1) == Questionnaire(
        {
            "id": Question(column="Member no."),
            "weight": Question(column="w"),
            "first_purchase": Question(
                "When did you join {business}?",
                (
                    Option("Before 2020", "1", Period(None, date(2020, 1, 1))),
                    Option("2020", "2", Period(date(2020, 1, 1), date(2021, 1, 1))),
                    Option("Later", "3", Period(date(2021, 1, 1), None)),
                    Option("No idea", "dk", "dont_know"),
                ),
                column="Q1",
            ),
            "last_purchase": Question(
                "Months since your last purchase",
                (
                    Option("Today", meaning=Band(0, 0)),
                    Option("Lately", meaning=Band(0, 14)),
                    Option("A while ago", meaning=Band(14, 547.875)),
                    Option("Ages ago", meaning=Band(547.875, math.inf)),
                    Option("This is my first", meaning="first_time"),
                    Option("Not once", meaning="never"),
                    Option("1 to 2 days ago"),
                ),
                unit="month",
            ),
            "repeat": Question(options=(Option("Oui", None, "yes"), Option("Non", None, "no"))),
            "count": Question(
                options=(
                    Option("One", meaning=Band(1, 1)),
                    Option("A few", meaning=Band(2, 4)),
                    Option("Many", meaning=Band(5)),
                )
            ),
            "spend": Question(
                options=(Option("Little", None, Band(0, 9.5)), Option("Much", None, Band(9.5)))
            ),
            "attention": Question(
                "Please choose blue.",
                (Option("Blue"), Option("I work here", leave_out="staff")),
                leave_out_others="failed the attention check",
            ),
        },
        title="About {business}",
        introduction="Thank you.",
        suits="Tests",
        version=3,
        count_days=182.625,
    )


@pytest.mark.parametrize("source", [*SHIPPED, FORMAT_1, FORMAT_2])
def test_a_dumped_questionnaire_loads_the_same(source):
    original = load(source)
    again = loads(dump(original))
    assert again == original
    assert list(again.questions) == list(original.questions)


def test_a_format_2_file_opens_with_every_key_understood():
    habits = (
        Option("Monthly", meaning=Habit(12)),
        Option("Weekly", meaning=Habit(52, Band(25, 100))),
        Option("More", meaning=Habit(band=Band(100))),
        Option("I stopped", meaning="lapsed"),
    )
    assert load(FORMAT_2) == Questionnaire(
        {
            "source": Question(options=(Option("Till", recruited="purchase"), Option("Letter"))),
            "last_purchase": Question(before_today=True),
            "count": Question(before_today=True),
            "how_often": Question(options=habits, unit="week"),
            "spend": Question(),
        },
        spend_days=30.4375,
        recruited="current",
    )


@pytest.mark.parametrize("sample", [FORMAT_1, FORMAT_2])
def test_the_newest_format_is_written(sample):
    assert "\nformat = 2\n" in dump(load(sample))


@pytest.mark.parametrize(
    ("name", "reason"),
    [("fast", "while buying"), ("visit", "during a visit"), ("donation", "while donating")],
)
def test_a_format_1_file_still_inherits_the_exclusions_of_its_day(name, reason):
    own = loads(f'format = 1\nextends = "{name}"')
    reasons = {way.code: way.leave_out for way in own.questions["source"].options if way.leave_out}
    assert reasons == {"3": f"recruited {reason}", "4": "recruited from a receipt"}
    assert loads(dump(own)) == own


@given(st.text(min_size=1).filter(str.strip), st.integers(1, 10**6))
@example("".join(map(chr, range(256))), 1)
def test_any_text_and_span_survive_a_dump(text, sixteenths):
    option = Option(text, text, Band(0, sixteenths / 16), leave_out=text)
    original = Questionnaire({"last_purchase": Question(text, (option,), column=text)}, title=text)
    assert loads(dump(original)) == original


def test_extending_replaces_only_what_is_given():
    own = loads(
        'format = 1\nextends = "slow"\n[questions]\nrepeat.text = "Again?"\ncheck.text = "Blue?"'
    )
    slow = load("slow")
    assert own.questions["repeat"] == Question("Again?", slow.questions["repeat"].options)
    assert list(own.questions) == [*slow.questions, "check"]
    assert own.count_days == math.inf


def test_a_file_saved_by_notepad_opens(tmp_path):
    path = tmp_path / "own.toml"
    path.write_text(FORMAT_1.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert load(path) == load(FORMAT_1)


def test_answers_and_headings_are_matched_as_platforms_save_them():
    last = load("Ordinary").questions["last_purchase"]
    assert last.option_for(" i DON’T\u00a0remember ").meaning == "dont_know"
    assert last.option_for("10.0").meaning == "never"
    assert last.option_for("11") is None
    assert last.is_worded("when did you last buy from Café 2000?")
    assert not last.is_worded("When did you first buy from Café 2000?")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("format = ", "not valid TOML"),
        ("title = 'x'", 'starts with the line "format = 2"'),
        ("format = 3", "needs a later release"),
        ("format = 3\nextends = 'new'\nnew = 1", "needs a later release"),
        ("format = 2\nbrands = [1]", "brands must be names in quotes"),
        ("format = 2\nquestions.count = 1", "questions must be tables"),
        (with_options("repeat", "{ lable = 'a' }"), 'question repeat: option 1: "lable" is not'),
        ("format = true", "format must be a whole number"),
        ("format = 1", "no questions"),
        ("format = 1\ntitel = 'x'", '"titel" is not a key here'),
        ("format = 1\nextends = 'own.toml'", "not a shipped questionnaire"),
        ("format = 1\n[questions.last_purchse]", "did you mean last_purchase?"),
        ("format = 1\n[questions.'Q 1']", "question Q 1: a name has small letters"),
        ("format = 1\n[questions.count]\nperiod = '12'", 'period: cannot read "12"'),
        ("format = 1\n[questions.first_purchase]\nunit = 'mo'", '"mo" is not a unit'),
        ("format = 2\nrecruited = 'till'\n[questions.count]", '"till" is not a kind of sample'),
        (with_options("how_often", "{ label = 'a', per_year = 9, under = 5 }"), "within any"),
        (with_options("repeat", "{ code = 1 }"), "option 1: needs a label"),
        (with_options("repeat", "{ label = 'a', means = 'ja' }"), '"ja" is not a meaning'),
        (with_options("source", "{ label = 'a', leave_out = true }"), "must be the reason"),
        (with_options("source", "{ label = 'a', under = '1m' }"), '"under" is not a key'),
        (with_options("count", "{ label = 'a', under = 3 }"), "at_least, at_most"),
        (with_options("count", "{ label = 'a', exactly = 1.5 }"), "must be a whole number"),
        (with_options("spend", "{ label = 'a', under = nan }"), "must be a number"),
        (with_options("spend", "{ label = 'a', at_least = 5, under = 5 }"), "nothing lies"),
        (with_options("spend", "{ label = 'a', exactly = 5, under = 9 }"), "do not go together"),
        (with_options("last_purchase", "{ label = 'a', under = 3 }"), "number and its unit"),
        (with_options("last_purchase", "{ label = 'a', since = '2024' }"), "date without quotes"),
        (
            with_options("count", "{ code = 1, label = '0' }", "{ code = 2, label = '1' }"),
            '"1" is a label or code of both option 1 and option 2',
        ),
    ],
)
def test_a_mistake_is_named_and_located(tmp_path, text, message):
    path = tmp_path / "own.toml"
    path.write_text(text)
    with pytest.raises(InputError, match=f"own.toml: .*{re.escape(message)}"):
        load(path)


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "ordinary, fast"), ("é".encode("utf-16"), "as UTF-8"), (b"#" * 2_000_001, "over 2 MB")],
    ids=["missing", "utf-16", "huge"],
)
def test_what_is_not_a_questionnaire_file_is_refused(tmp_path, content, message):
    path = tmp_path / "own.toml"
    if content:
        path.write_bytes(content)
    with pytest.raises(InputError, match=message):
        load(path)


def test_a_damaged_file_is_refused_or_loads_as_something_that_can_be_saved():
    rng = random.Random(0)
    tokens = re.findall(r'"[^"]*"|[\w.-]+|\s+|.', FORMAT_1.read_text())
    words = [i for i, token in enumerate(tokens) if token[0].isalnum() or token[0] == '"']
    odd = ["[]", "{}", "-1", "0", "inf", "1e99", "true", '""', '"²"', "[[1]]", "12:00:00"]
    odd += ["2024-01-01T00:00:00", "9" * 5000, f'"{"9" * 5000}"', "[" * 2000, '"0.00000000001d"']
    loaded = 0
    for _ in range(800):
        damaged = tokens.copy()
        damaged[rng.choice(words)] = rng.choice([rng.choice(odd), tokens[rng.choice(words)]])
        try:
            questionnaire = loads("".join(damaged))
        except InputError:
            continue
        assert loads(dump(questionnaire)) == questionnaire
        loaded += 1
    assert 80 < loaded < 720


def test_the_manuals_example_loads():
    manual = (Path(__file__).parents[2] / "docs/questionnaires.md").read_text("utf-8")
    questions = loads(re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1]).questions
    assert questions["spend"].option_for("2").meaning == Band(20, 50)
    assert questions["attention"].leaves_out
