"""One made-up survey, laid out as each platform exports it."""

import io
from datetime import datetime, timedelta
from itertools import combinations_with_replacement

import pandas as pd
import pytest

import surveyclv as sc

FIRST, LAST = "When did you first buy from us?", "When did you last buy from us?"
LADDER = ["Less than 3 months ago", "3 to 6 months ago", "6 to 12 months ago", "1 to 3 years ago"]
ANSWERS = [(first, last) for last, first in combinations_with_replacement(LADDER, 2)]
# Before the 13th, and late in the evening: both the order and the zone could be misread.
TIMES = [datetime(2025, 3, 1, 23, 30) + timedelta(i) for i in range(len(ANSWERS))]
ISO = "%Y-%m-%d %H:%M:%S"


def export(headers, metadata, stamp=ISO, answers=lambda first, last: f"{first},{last}"):
    """`metadata` is a row's template, with {n} for its number and {t} for its time."""
    rows = [
        metadata.format(n=n, t=time.strftime(stamp), answers=answers(*pair))
        for n, (time, pair) in enumerate(zip(TIMES, ANSWERS, strict=True), 1)
    ]
    return "\n".join([*headers, *rows, ""])


def spread(first, last):
    return ",".join(label * (label == chosen) for chosen in (first, last) for label in LADDER)


def as_workbook(text, *times):
    frame = pd.read_csv(io.StringIO(text), parse_dates=list(times))
    frame.to_excel(stream := io.BytesIO(), index=False)
    return stream.getvalue()


BOTH = f"{FIRST},{LAST}"
QUALTRICS_HEADERS = [
    "StartDate,EndDate,Status,IPAddress,RecordedDate,ResponseId,DistributionChannel,Q1,Q2",
    f"Start Date,End Date,Response Type,IP Address,Recorded Date,Response ID,Channel,{BOTH}",
    '"{""ImportId"":""startDate"",""timeZone"":""America/Denver""}"'
    + ',"{""ImportId"":""x""}"' * 8,
]
QUALTRICS_ROW = "{t},{t},IP Address,192.0.2.{n},2025-04-01 00:00:00,R_{n},email,{answers}"
QUALTRICS = export(QUALTRICS_HEADERS, QUALTRICS_ROW)
MONKEY = "Respondent ID,Collector ID,Start Date,End Date,Email Address"
MONKEY_ROW = "{n},9,{t},{t},user{n}@example.com,{answers}"
KOBO = export(
    [f"start,end,{BOTH},_id,_uuid,_submission_time,_validation_status"],
    "{t},2025-04-01T00:00:00,{answers},{n},u{n},2025-04-02T00:00:00,",
    "%Y-%m-%dT%H:%M:%S.000-05:00",
)
ODK = export(
    ["SubmissionDate,buying-first_purchase,buying-last_purchase,KEY,SubmitterName,ReviewState"],
    "{t},{answers},uuid:{n},Ann,",
    "%Y-%m-%dT%H:%M:%S.000Z",
)
EXPORTS = {
    "Qualtrics": QUALTRICS,
    "Qualtrics: TSV": export(
        [*QUALTRICS_HEADERS[:2], ",".join(["{'ImportId': 'x'}"] * 9)], QUALTRICS_ROW
    )
    .replace(",", "\t")
    .encode("utf-16"),
    "Qualtrics: xlsx": as_workbook(export(QUALTRICS_HEADERS[:2], QUALTRICS_ROW)),
    "Qualtrics: legacy": export(
        ["V1,V2,V7,V8,V9,Q1,Q2,", f"ResponseID,ResponseSet,Status,StartDate,EndDate,{BOTH},"],
        "R_{n},Default Response Set,0,{t},{t},{answers},",
    ).encode("utf-8-sig"),
    "SurveyMonkey": export(
        [f"{MONKEY},{BOTH}", ",,,,,Response,Response"], MONKEY_ROW, "%m/%d/%Y %I:%M:%S %p"
    ),
    "SurveyMonkey: expanded": export(
        [f"{MONKEY},{FIRST},,,,{LAST},,,", ",,,,," + ",".join(LADDER * 2)], MONKEY_ROW, ISO, spread
    ),
    "Google Forms": export([f"Timestamp,{BOTH}"], "{t},{answers}", "%Y/%m/%d %I:%M:%S %p GMT-4"),
    "Google Forms: French": export([f"Horodateur,{BOTH}"], "{t},{answers}"),
    "Microsoft Forms": as_workbook(
        export([f"ID,Start time,Completion time,Email,Name,{BOTH}"], "{n},{t},{t},,Ann,{answers}"),
        "Start time",
        "Completion time",
    ),
    "Typeform": export(
        [f"#,{BOTH},Start Date (UTC),Submit Date (UTC),Network ID"], "ab{n},{answers},{t},{t},5f"
    ),
    "LimeSurvey": export(
        [f"Response ID,Date submitted,Last page,Start language,Q1. {FIRST},Q2. {LAST}"],
        "{n},{t},1,en,{answers}",
    ),
    "LimeSurvey: codes": export(
        ["id,submitdate,lastpage,datestamp,first_purchase,last_purchase"], "{n},,1,{t},{answers}"
    ).replace(",", ";"),
    "KoboToolbox": KOBO.replace(",", ";"),
    "KoboToolbox: tags": KOBO.replace("status\n", "status\n#date,,#first,#last,,,,\n"),
    "ODK": ODK,
}
PLAIN = export(["id,response_date,first_purchase,last_purchase"], "{n},{t},{answers}")


@pytest.mark.parametrize("name", EXPORTS)
def test_each_layout_gives_the_same_customers_and_dates(save, opened, name):
    table = opened(EXPORTS[name])
    assert table.layout == name.split(":")[0]

    exported, plain = (sc.read(save(text)) for text in (EXPORTS[name], PLAIN))
    assert [exported.as_of - timedelta(days) for days in exported.answered] == [
        t.date() for t in TIMES
    ]
    tables = [sc.customer_table(exported), sc.customer_table(plain)]
    assert len(tables[0]) == len(ANSWERS)
    assert not tables[0].id.astype(str).str.contains(r"@|192\.0|Ann").any()
    pd.testing.assert_frame_equal(*(table.drop(columns="id") for table in tables))


def left_out(table):
    return {group.reason: group.rows.tolist() for group in table.left_out}


@pytest.mark.parametrize(
    "statuses", [("Survey Preview", "Survey Test", "Spam", "IP Address"), ("1", "2", "8", "0")]
)
def test_previews_tests_spam_and_repeats_are_counted(save, statuses):
    *unwanted, normal = statuses
    text = QUALTRICS.replace("IP Address,192", f"{normal},192")
    for n, status in enumerate(unwanted, 1):
        text = text.replace(f"{normal},192.0.2.{n},", f"{status},,")
    audit = sc.read(save(text.replace("R_5,", "R_4,").replace("R_6,", "R_1,"))).audit
    assert left_out(audit) == {
        "preview": [4],
        "test response": [5],
        "spam": [6],
        "repeated ID": [8],
    }
    assert (audit.rows_read, audit.rows_used) == (10, 6)


def test_a_translated_preview_is_known_by_its_channel(opened):
    assert left_out(opened(QUALTRICS.replace("R_2,email", "R_2,preview"))) == {"preview": [5]}


def test_rejected_interviews_are_counted(opened):
    for text in (
        ODK.replace("uuid:2,Ann,", "uuid:2,Ann,rejected"),
        KOBO.replace("u2,2025-04-02T00:00:00,", "u2,2025-04-02T00:00:00,Not Approved"),
    ):
        assert left_out(opened(text)) == {"rejected in review": [3]}


@pytest.mark.parametrize("answer", ["3", "A while ago"])
def test_qualtrics_mark_for_a_skipped_question_is_no_answer(opened, texts, answer):
    text = export(QUALTRICS_HEADERS, QUALTRICS_ROW, answers=lambda *_: f"{answer},{answer}")
    assert texts(opened(text.replace(f"{answer}\n", "-99\n", 1)))[LAST][:2] == ["", answer]


def test_an_expanded_export_lists_the_whole_ladder(opened):
    assert [c.options for c in opened(EXPORTS["SurveyMonkey: expanded"]).questions] == [
        tuple(LADDER)
    ] * 2


def test_limesurvey_without_date_stamps_has_no_dates(save):
    path = save(export([f"id,submitdate,lastpage,{BOTH}"], "{n},1980-01-01 00:00:00,1,{answers}"))
    assert sc.read(path).as_of is None
    assert str(sc.read(path, as_of="2025-03-31").as_of) == "2025-03-31"


def test_an_undated_response_takes_the_latest_date_and_is_noted():
    read = sc.read(pd.DataFrame({"timestamp": ["2025-03-01", "", "2025-03-09"], LAST: LADDER[0]}))
    assert read.answered.tolist() == [8, 0, 0]
    assert "Responses with no date (1) are dated 2025-03-09." in read.audit.notes


def test_rows_without_an_id_are_not_repeats_of_each_other():
    read = sc.read(pd.DataFrame({"id": ["k", "", "NULL", "k"], LAST: LADDER[0]}))
    assert read.id.tolist() == ["k", "row 2", "row 3"]
    assert left_out(read.audit) == {"repeated ID": [4]}


def test_an_address_serves_only_as_the_id_and_only_on_request(save):
    path = save(EXPORTS["SurveyMonkey"])
    assert sc.read(path, id_column="Email Address").id[0] == "user1@example.com"
    with pytest.raises(sc.InputError, match="personal details"):
        sc.read(path, by="Email Address")
