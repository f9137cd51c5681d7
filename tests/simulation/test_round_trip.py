"""What the simulator writes, the readers read as what it meant."""

from dataclasses import fields, replace

import numpy as np
import pytest

import surveyclv as sc
from surveyclv.files import write_csv
from surveyclv.questionnaire import SHIPPED, load, save
from surveyclv.questionnaire.definition import FOR_ONE_BUSINESS
from surveyclv.simulation import AWKWARD, Business, simulate_population, simulate_survey

BUSINESS = Business(open_days=6000, growth=0.2)
FAULTS = replace(AWKWARD, habit_noise=2.5)  # so that someone picks every habit


@pytest.fixture(scope="module")
def people():
    return simulate_population(1500, BUSINESS)


def assert_same(read, direct):
    assert read.id.astype(int).tolist() == direct.id.tolist()
    for field in fields(direct):
        expected = getattr(direct, field.name)
        if isinstance(expected, np.ndarray) and field.name != "id":
            np.testing.assert_allclose(getattr(read, field.name), expected, err_msg=field.name)


@pytest.mark.parametrize("name", SHIPPED)
@pytest.mark.parametrize("codes", [False, True], ids=["labels", "codes"])
def test_an_exported_questionnaire_reads_its_own_answers(people, tmp_path, name, codes):
    own, responses = tmp_path / "own.toml", tmp_path / "responses.csv"
    save(name, own, business="Zoë & Co")
    survey = simulate_survey(people, own, faults=FAULTS)
    write_csv(survey.table(worded=not codes, codes=codes), responses)
    for questionnaire in (own, name):
        read = sc.read(responses, questionnaire=questionnaire, opened=BUSINESS.opened())
        assert_same(read, survey.customers())


@pytest.mark.parametrize("name", FOR_ONE_BUSINESS)
def test_answers_read_the_same_when_the_questionnaire_is_not_named(people, name):
    survey = simulate_survey(people, load(name).for_business("Acme"), faults=FAULTS)
    assert_same(sc.read(survey.table(worded=True), opened=BUSINESS.opened()), survey.customers())


@pytest.mark.parametrize("name", ["ordinary", "slow", "minimal", "current"])
@pytest.mark.parametrize("recruited", ["list", "current", "purchase"])
def test_any_questionnaire_reads_alike_from_any_sample(people, name, recruited):
    survey = simulate_survey(people, name, recruited=recruited, faults=FAULTS, fieldwork_days=200)
    options = {"questionnaire": name, "recruited": recruited, "opened": BUSINESS.opened()}
    assert_same(sc.read(survey.table(), **options), survey.customers())


@pytest.mark.parametrize("name", ["ordinary", "fast", "slow", "post-purchase", "current"])
def test_each_label_says_what_its_option_means(people, name):
    asked = load(name).for_business("Acme")
    labels_only = {
        role: replace(question, options=tuple(replace(o, meaning=None) for o in question.options))
        for role, question in asked.questions.items()
    }
    survey = simulate_survey(people, asked, faults=FAULTS)
    read = sc.read(
        survey.table(),
        questionnaire=replace(asked, questions=labels_only),
        opened=BUSINESS.opened(),
    )
    assert_same(read, survey.customers())
