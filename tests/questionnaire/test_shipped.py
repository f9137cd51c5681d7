import hashlib
import math
import subprocess
import sys
from dataclasses import replace
from importlib.resources import files
from itertools import pairwise
from pathlib import Path

import pandas as pd
import pytest

import surveyclv as sc
from surveyclv.questionnaire import SHIPPED, Question, load
from surveyclv.questionnaire.definition import FOR_ONE_BUSINESS
from surveyclv.questionnaire.loading import shipped_sources
from surveyclv.simulation.respondents import band_of


def bands(name, role):
    meanings = (option.meaning for option in load(name).questions[role].options)
    return list(filter(None, map(band_of, meanings)))


def test_every_shipped_file_is_listed():
    names = {file.name for file in files("surveyclv.questionnaires").iterdir()}
    assert {name for name in names if name.endswith(".toml")} == {f"{n}.toml" for n in SHIPPED}


def asking(*roles):
    return [(name, role) for name in SHIPPED for role in roles if role in load(name).questions]


@pytest.mark.parametrize(("name", "role"), asking("first_purchase", "last_purchase", "how_often"))
def test_bands_touch_and_leave_nothing_out(name, role):
    ladder = sorted(bands(name, role), key=lambda band: band.low)
    assert (ladder[0].low, ladder[-1].high) == (0, math.inf)
    assert all(lower.high == upper.low for lower, upper in pairwise(ladder))


@pytest.mark.parametrize("name", [name for name, _ in asking("count")])
def test_every_count_has_one_band(name):
    ladder = bands(name, "count")
    assert (ladder[0].low, ladder[-1].high) == (math.isinf(load(name).count_days), math.inf)
    assert all(lower.high + 1 == upper.low for lower, upper in pairwise(ladder))


@pytest.mark.parametrize("name", [name for name in SHIPPED if load(name).sample == "list"])
def test_everyone_has_a_true_answer_and_the_till_is_told_apart(name):
    questions = load(name).questions
    assert {"never", "dont_know"} <= {o.meaning for o in questions["last_purchase"].options}
    assert "dont_know" in {o.meaning for o in questions["first_purchase"].options}
    ways = questions["source"].options
    assert sum(option.recruited == "purchase" or bool(option.leave_out) for option in ways) == 2


def test_codes_keep_their_meaning():
    """Surveys in the field are read by these codes. A new design needs a new name."""

    def released(role, options):
        kept = [(o.code, o.meaning, o.recruited == "purchase") for o in options]
        return sorted(kept)[:5] if role == "source" else kept

    codes = [
        (name, role, load(name).count_days, released(role, q.options))
        for name in ("ordinary", "fast", "slow", "minimal", "visit", "donation")
        for role, q in load(name).questions.items()
    ]
    assert hashlib.sha256(repr(codes).encode()).hexdigest()[:12] == "b0e8aa9648a7"


@pytest.mark.parametrize("name", ["ordinary", "visit", "donation", "current"])
def test_a_mailing_list_is_told_from_a_personal_invitation(name):
    ways = {way.code: way.label for way in load(name).questions["source"].options}
    volunteered = {"1": math.nan, "2": 0, "5": math.nan, "6": 1, "7": 0}
    answers = {"first_purchase": "1 to 2 years ago"}
    answers |= {"how_often": "Monthly"} if name == "current" else {"last_purchase": "1-3 months"}
    by_code = pd.DataFrame(answers | {"source": list(volunteered)})
    by_label = by_code.assign(source=by_code.source.map(ways))
    for read in (sc.read(by_code, questionnaire=name), sc.read(by_label)):
        assert list(read.volunteered) == pytest.approx(list(volunteered.values()), nan_ok=True)


def test_the_ways_of_coming_are_the_same_without_the_schema():
    sources = (load(name).questions.get("source", Question()) for name in FOR_ONE_BUSINESS)
    ways = {way.label: replace(way, code=None) for source in sources for way in source.options}
    assert shipped_sources() == list(ways.values())


def test_reading_a_survey_imports_nothing_for_questionnaire_files():
    example = Path(__file__).parents[2] / "examples/simulated_survey.csv"
    script = "import sys, surveyclv.cli; surveyclv.read(sys.argv[1]); print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", script, example], capture_output=True, text=True)
    assert "surveyclv.questionnaire.loading" in run.stdout.split()
    assert not {"pydantic", "tomlkit"} & set(run.stdout.split())
