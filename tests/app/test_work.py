"""What the page asks of the library, and the ending of work."""

import asyncio
from io import BytesIO

import pytest

from surveyclv.app.fields import EDIT, FIELDS, READING
from surveyclv.app.project import Project
from surveyclv.app.views import Problem, Reading
from surveyclv.app.work import Work
from surveyclv.app.work.inputs import keywords
from surveyclv.app.worker import Job, Worker
from surveyclv.simulation import order_log, simulate_population

LOG = order_log(simulate_population(100)).to_csv(index=False)


@pytest.fixture
def project_of(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def project(**texts):
        files = [(f"{name}.csv", BytesIO(text.encode())) for name, text in texts.items()]
        return Project().with_files(tmp_path, "data", files)

    return project


def test_every_reading_option_can_be_given():
    by_other_controls = {"columns", "status", "paid_status"}
    assert {n for n in READING if not n.endswith("_column")} - by_other_controls <= FIELDS.keys()


def test_an_answer_that_is_not_understood_is_retyped(project_of):
    rows = ["1 to 2 years ago,1 to 3 months ago", "2 to 3 years ago,ages ago"] * 20
    project = project_of(
        survey="\n".join(["When did you first buy?,When did you last buy?", *rows])
    )
    work = Work(print)
    file = work.reading(project).files["data"]
    assert "ages ago" in file.problem.questions[0].text
    answers = dict(file.groups)["What the answers mean"]
    (unread,) = (each for _, controls in answers for each in controls if each.label == "ages ago")
    project = project.with_answer(unread.key, "1 to 2 years ago")
    assert ("40", "of 40 rows used") in work.reading(project).files["data"].totals


@pytest.mark.parametrize(
    ("keyword", "typed", "meant"),
    [
        ("population", "54 million", 54e6),
        ("population", "54,000", 54_000),
        ("revenue_last_year", "£1.2m", 1.2e6),
        ("margin", "1", "1%"),
        ("margin", "0.5%", "0.5%"),
    ],
)
def test_numbers_are_read_as_people_type_them(keyword, typed, meant):
    assert keywords(Project().with_answer((keyword,), typed), False) == {keyword: meant}


def test_several_logs_are_one(project_of):
    heading, *rows = LOG.splitlines()
    halves = {name: "\n".join([heading, *rows[n::2]]) for n, name in enumerate("ab")}
    whole = Work(print).reading(project_of(orders=LOG)).files["data"]
    assert Work(print).reading(project_of(**halves)).files["data"].totals == whole.totals


def test_a_new_assumption_takes_no_new_fit(project_of):
    steps, project = [], project_of(orders=LOG)
    work = Work(steps.append)
    first = work.result(project)
    assert work.result(project.with_answer(("margin",), "30")).html != first.html
    assert steps.count("Fitting the model") == 1


def test_cancelled_work_ends_and_can_be_asked_for_again(project_of, tmp_path):
    job = Job("reading", project_of(orders=LOG))

    async def cancel_and_repeat(worker):
        waiting = asyncio.create_task(worker.outcome(job, 60))
        while not worker.step:
            await asyncio.sleep(0)
        worker.cancel()
        return await waiting, await worker.outcome(job, 60)

    with Worker(tmp_path) as worker:
        stopped, done = asyncio.run(cancel_and_repeat(worker))
    assert isinstance(stopped, Problem)
    assert isinstance(done, Reading)
    assert done.is_settled


def test_a_currency_code_stands_apart_from_its_amount(project_of):
    rows = ["1 to 2 years ago,1 to 3 months ago,CHF 5 to CHF 10"] * 40
    heading = "When did you first buy?,When did you last buy?,How much do you usually spend?"
    totals = (
        Work(print).reading(project_of(survey="\n".join([heading, *rows]))).files["data"].totals
    )
    assert "CHF 5 to CHF 10" in dict(totals)


def test_books_of_another_time_are_questioned_at_the_reading(project_of, tmp_path):
    books = "Month,Revenue\n" + "".join(
        f"2005-{month:02},{900 + month}\n" for month in range(1, 13)
    )
    project = project_of(orders=LOG).with_files(
        tmp_path, "books", [("b.csv", BytesIO(books.encode()))]
    )
    file = Work(print).reading(project).files["books"]
    assert "cannot belong to the data" in file.problem.questions[0].text
    assert file.columns


def test_a_saved_reading_tells_guesses_from_answers(project_of):
    project = project_of(orders=LOG).with_answer(("date_order",), "ymd")
    project = project.with_answer((EDIT, "scale"), "0.01")
    lines = Work(print).download(project, "reading").content.decode().splitlines()
    origins = {line.split()[0]: line.split()[-1] for line in lines if "  # " in line}
    assert origins["kind"] == origins["customer"] == "guessed"
    assert origins["date_order"] == origins["scale"] == "given"
