"""One simulated survey, saved as each platform would save it, is the same customers."""

import csv
import json

import numpy as np
import pandas as pd
import pytest

import surveyclv as sc
from surveyclv.questionnaire import load
from surveyclv.simulation import AWKWARD, Business, simulate_population, simulate_survey

BUSINESS = Business(open_days=2400)
ASKED = load("ordinary").for_business("Café Zoë")
SIZE = 200
PERSONAL = {
    "email": "pat@example.org",
    "name": "Pat Example",
    "ip": "203.0.113.7",
    "lat": "48.8584",
}


@pytest.fixture(scope="module")
def survey():
    return simulate_survey(simulate_population(SIZE, BUSINESS), ASKED, faults=AWKWARD)


@pytest.fixture(scope="module")
def answers(survey):
    return survey.table()[list(ASKED.questions)]


def worded(answers):
    return answers.rename(columns={name: q.text for name, q in ASKED.questions.items()})


def stamps(form=None):
    """Late in the evening, so that a shift of time zone would change the day."""
    times = pd.date_range("2025-12-31 22:00", periods=SIZE, freq="20s")
    return times.strftime(form) if form else times


def ids(prefix=""):
    return [f"{prefix}{1000 + row}" for row in range(SIZE)]


def beside(before, answers, after=None):
    return pd.DataFrame(before | dict(answers.items()) | (after or {}))


def write(path, headers, frame, encoding="utf-8", **dialect):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows(
            [*headers, *frame.astype(object).fillna("").to_numpy().tolist()]
        )
    return path


def qualtrics_frame(answers):
    times = stamps("%Y-%m-%d %H:%M:%S")
    metadata = {"StartDate": times, "EndDate": times, "Status": "IP Address"}
    metadata |= {"IPAddress": PERSONAL["ip"], "Finished": "True", "RecordedDate": times}
    metadata |= {"ResponseId": ids("R_"), "RecipientEmail": PERSONAL["email"]}
    metadata |= {"LocationLatitude": PERSONAL["lat"]}
    frame = beside(metadata, answers.set_axis([f"Q{n}" for n in range(1, 7)], axis=1))
    unreal = frame.head(3).assign(Status=["Survey Preview", "Spam", "IP Address"])
    return pd.concat([frame, unreal], ignore_index=True), [*metadata, *worded(answers)]


def qualtrics_csv(answers, folder, name="q.csv", **options):
    frame, texts = qualtrics_frame(answers)
    imports = [json.dumps({"ImportId": name}) for name in frame]
    return write(folder / name, [list(frame), texts, imports], frame, **options)


def qualtrics_tsv(answers, folder):
    return qualtrics_csv(answers, folder, "q.tsv", encoding="utf-16", delimiter="\t")


def qualtrics_xlsx(answers, folder):
    frame, texts = qualtrics_frame(answers)
    both = pd.concat([pd.DataFrame([texts], columns=frame.columns), frame])
    both.to_excel(folder / "q.xlsx", index=False)
    return folder / "q.xlsx"


def monkey_metadata():
    times = stamps("%m/%d/%Y %I:%M:%S %p")
    return {
        "Respondent ID": ids(),
        "Collector ID": "77",
        "Start Date": times,
        "End Date": times,
        "IP Address": PERSONAL["ip"],
        "First Name": PERSONAL["name"],
    }


def surveymonkey_condensed(answers, folder):
    frame = beside(monkey_metadata(), worded(answers))
    kinds = [""] * 6 + ["Response"] * 5 + ["Open-Ended Response"]
    return write(folder / "m.csv", [list(frame), kinds], frame)


def surveymonkey_expanded(answers, folder):
    columns = monkey_metadata()
    headers = [(name, "") for name in columns]
    for name, question in ASKED.questions.items():
        labels = [option.label for option in question.options] or ["Open-Ended Response"]
        for label in labels:
            headers.append((question.text if label == labels[0] else "", label))
            cells = answers[name]
            columns[f"{name} {label}"] = cells.where(cells == label) if question.options else cells
    return write(folder / "m.csv", zip(*headers, strict=True), pd.DataFrame(columns))


def google_forms(answers, folder):
    metadata = {"Timestamp": stamps("%Y/%m/%d %I:%M:%S %p GMT-8"), "Username": PERSONAL["email"]}
    frame = beside(metadata, worded(answers))
    return write(folder / "g.csv", [list(frame)], frame, quoting=csv.QUOTE_ALL)


def microsoft_forms(answers, folder):
    metadata = {"ID": range(SIZE), "Start time": stamps(), "Completion time": stamps()}
    metadata |= {"Email": PERSONAL["email"], "Name": PERSONAL["name"]}
    beside(metadata, worded(answers)).to_excel(folder / "f.xlsx", index=False)
    return folder / "f.xlsx"


def typeform(answers, folder):
    times = stamps("%Y-%m-%d %H:%M:%S")
    answers = answers.assign(repeat=answers["repeat"].map({"Yes": "1", "No": "0"}))
    after = {"Start Date (UTC)": times, "Submit Date (UTC)": times, "Network ID": "ab12"}
    frame = beside({"#": ids("t")}, worded(answers), after)
    return write(folder / "t.csv", [list(frame)], frame)


def limesurvey(answers, folder):
    metadata = {"Response ID": ids(), "Date submitted": stamps("%Y-%m-%d %H:%M:%S")}
    metadata |= {"Last page": "2", "Start language": "en", "Seed": "42"}
    frame = beside(metadata, worded(answers).astype(object).fillna("N/A"))
    options = {"encoding": "utf-8-sig", "delimiter": ";", "quoting": csv.QUOTE_ALL}
    return write(folder / "l.csv", [list(frame)], frame, **options)


def kobo_frame(answers):
    times = stamps("%Y-%m-%dT%H:%M:%S.000-05:00")
    after = {"_id": ids(), "_uuid": ids("u"), "_submission_time": "2026-01-04T09:00:00"}
    return beside({"start": times, "end": times}, worded(answers), after)


def kobo_csv(answers, folder):
    frame = kobo_frame(answers)
    return write(folder / "k.csv", [list(frame)], frame, delimiter=";")


def kobo_xlsx(answers, folder):
    kobo_frame(answers).to_excel(folder / "k.xlsx", index=False)
    return folder / "k.xlsx"


def coded(answers):
    codes = {
        name: {option.label: int(option.code) for option in question.options}
        for name, question in ASKED.questions.items()
        if question.options
    }
    frame = answers.assign(**{name: answers[name].map(codes[name]) for name in codes})
    return frame, {name: {code: label for label, code in codes[name].items()} for name in codes}


def odk_central(answers, folder):
    before = {"SubmissionDate": stamps("%Y-%m-%dT%H:%M:%S.000Z")}
    after = {"KEY": ids("uuid:"), "SubmitterName": PERSONAL["name"], "ReviewState": ""}
    frame = beside(before, coded(answers)[0].add_prefix("purchases-"), after)
    return write(folder / "o.csv", [list(frame)], frame)


def labelled(answers):
    frame, labels = coded(answers)
    short = {name: f"q{n}" for n, name in enumerate(frame, 1)}
    texts = {short[name]: question.text for name, question in ASKED.questions.items()}
    frame = beside({"timestamp": stamps()}, frame.rename(columns=short))
    return frame, texts, {short[name]: labels[name] for name in labels}


def spss(answers, folder):
    frame, texts, labels = labelled(answers)
    pytest.importorskip("pyreadstat").write_sav(
        frame, folder / "s.sav", column_labels=texts, variable_value_labels=labels
    )
    return folder / "s.sav"


def stata(answers, folder):
    frame, texts, labels = labelled(answers)
    options = {"variable_labels": texts, "value_labels": labels, "version": 118}
    frame.to_stata(folder / "s.dta", write_index=False, **options)
    return folder / "s.dta"


def parquet(answers, folder):
    pytest.importorskip("pyarrow")
    beside({"timestamp": stamps()}, worded(answers)).to_parquet(folder / "p.parquet")
    return folder / "p.parquet"


SAVERS = [
    *(qualtrics_csv, qualtrics_tsv, qualtrics_xlsx, surveymonkey_condensed, surveymonkey_expanded),
    *(google_forms, microsoft_forms, typeform, limesurvey, kobo_csv, kobo_xlsx, odk_central),
    *(spss, stata, parquet),
]


def read_saved(save, answers, folder):
    # ODK exports codes alone, which only the questionnaire can explain.
    questionnaire = "ordinary" if save is odk_central else None
    return sc.read(save(answers, folder), opened=BUSINESS.opened(), questionnaire=questionnaire)


@pytest.mark.parametrize("save", SAVERS, ids=lambda save: save.__name__)
def test_every_layout_gives_the_same_customers(survey, answers, tmp_path, assert_same, save):
    read = read_saved(save, answers, tmp_path)
    assert_same(read, survey.customers().changed(volunteered=read.volunteered))
    assert read.audit.rows_used == len(read)
    shown = repr(read.audit) + sc.customer_table(read).to_csv()
    assert not [detail for detail in PERSONAL.values() if detail in shown]


def test_the_same_customers_give_the_same_fit(answers, tmp_path):
    one, other = (
        sc.fit(read_saved(save, answers, tmp_path).without_counts())
        for save in (surveymonkey_expanded, odk_central)
    )
    assert np.isfinite(one.log_likelihood)
    assert (one.params, one.log_likelihood) == (other.params, other.log_likelihood)
