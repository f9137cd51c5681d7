import html
import io
import json
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest
from openpyxl import load_workbook
from pyxform.xls2xform import convert

import surveyclv as sc
from surveyclv.errors import InputError
from surveyclv.questionnaire import SHIPPED, export, load, loads, save

AWKWARD_NAME = (
    "=Zoë's \"M*A*S*H\" & <b>Co</b> ${spend} [[PageBreak]] [a](b) _#1_ \\ instance('count')/root"
)
TYPED = loads(
    """format = 1
    [questions]
    id.column = "Member"
    first_purchase.text = "First?"
    last_purchase = { text = "=Weeks since?", unit = "week" }
    count.text = "How often?"
    """
)
needs_node = pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")


def xform(questionnaire, business=None):
    result = convert(io.BytesIO(export(questionnaire, "xlsform", business)), file_type=".xlsx")
    assert result.warnings == []
    return ElementTree.fromstring(result.xform)


def binds(form):
    return {bind.get("nodeset").split("/")[-1]: bind for bind in form.iterfind(".//{*}bind")}


def google_form(questionnaire, business=None):
    stand_in = Path(__file__).with_name("forms_stand_in.js")
    script = export(questionnaire, "google-forms", business)
    return json.loads(subprocess.check_output(["node", stand_in], input=script))


@pytest.mark.parametrize("name", SHIPPED)
def test_pyxform_builds_the_same_questions_and_codes(name):
    form = xform(name, "Acme")
    for key, question in load(name).for_business("Acme").questions.items():
        assert form.find(f".//*[@ref='/data/{key}']/{{*}}label").text == question.text
        items = form.iterfind(f".//{{*}}instance[@id='{key}']//{{*}}item")
        offered = [(item.findtext("{*}name"), item.findtext("{*}label")) for item in items]
        assert offered == [(option.code, option.label) for option in question.options]


def test_an_xlsform_ends_at_never():
    skips = {k: bind.get("relevant") for k, bind in binds(xform("ordinary", "Acme")).items()}
    assert skips["source"] is skips["last_purchase"] is None
    for later in ("first_purchase", "repeat", "count", "spend"):
        assert skips[later].split() == ["/data/last_purchase", "!=", "'10'"]


def test_a_name_stays_text_in_an_xlsform():
    form = xform("ordinary", AWKWARD_NAME)
    assert form.find(".//{*}output") is None
    label = form.findtext(".//*[@ref='/data/last_purchase']/{*}label")
    assert not re.search(r"(?<!\\)[*_#]|\]\(|<[a-z/]", label)
    shown = re.sub(r"\\(.)", r"\1", label).replace("\u2060", "")
    assert shown == f"When did you last buy from {AWKWARD_NAME}?"
    assert load("ordinary").for_business(AWKWARD_NAME).questions["last_purchase"].is_worded(label)


def test_typed_answers_get_their_types_and_no_cell_is_a_formula():
    types = {key: bind.get("type") for key, bind in binds(xform(TYPED)).items()}
    assert types.items() >= {"first_purchase": "date", "last_purchase": "decimal"}.items()
    assert (types["count"], "id" in types) == ("int", False)
    sheet = load_workbook(io.BytesIO(export(TYPED, "xlsform")))["survey"]
    assert (sheet["C5"].value, sheet["C5"].data_type) == ("=Weeks since?", "s")


@pytest.mark.parametrize("name", SHIPPED)
def test_a_qualtrics_file_holds_the_same_questions_and_codes(name):
    text = export(name, "qualtrics", AWKWARD_NAME).decode()
    assert text.startswith("[[AdvancedFormat]]\n")
    assert text.count("[[PageBreak]]") == (name != "post-purchase")
    assert not re.search(r"\$\{|<", text)
    blocks = {m[1]: m for m in re.finditer(r"\[\[ID:(\w+)\]\]\n(.+)\n((?:.+\n)*)", text)}
    for key, question in load(name).for_business(AWKWARD_NAME).questions.items():
        assert html.unescape(blocks[key][2]) == question.text
        offered = re.findall(r"\[\[Choice:(\d+)\]\]\n(.+)", blocks[key][3])
        assert [(code, html.unescape(label)) for code, label in offered] == [
            (option.code, option.label) for option in question.options
        ]


@needs_node
@pytest.mark.parametrize("name", SHIPPED)
def test_the_google_script_builds_the_same_questions(name):
    form = google_form(name, AWKWARD_NAME)
    expected = load(name).for_business(AWKWARD_NAME)
    assert (form["title"], form["description"]) == (expected.title, expected.introduction)
    items = iter(form["items"])
    for question in expected.questions.values():
        item = next(items)
        steps = ["submit" if o.meaning == "never" else "continue" for o in question.options]
        if "submit" in steps:
            assert [choice["next"] for choice in item["choices"]] == steps
            assert next(items)["kind"] == "page"
        assert item["title"] == question.text
        assert [c["label"] for c in item.get("choices", [])] == [o.label for o in question.options]


@needs_node
def test_the_google_script_checks_typed_answers():
    items = [(item["kind"], item.get("validation")) for item in google_form(TYPED)["items"]]
    assert items == [("date", None), ("text", {"least": 0}), ("text", {"least": 0})]


def test_printed_text_says_where_to_stop():
    text = export("visit", business="Café\n Rouge").decode()
    assert "2. When did you last visit Café Rouge?\n   [ ] Less than 1 week ago\n" in text
    assert re.findall(r"\] (.*)  \(stop here\)", text) == ["Never"]


def test_a_name_stays_text_in_toml():
    own = loads(export("fast", "toml", AWKWARD_NAME).decode())
    assert own == load("fast").for_business(AWKWARD_NAME)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("ordinary", "xlsform"), "--business"),
        (("ordinary", "text", " "), "1 to 200 printable"),
        (("ordinary", "text", "a\x1b"), "1 to 200 printable"),
        (("ordinary", "word"), "text, xlsform, qualtrics, google-forms or toml"),
        ((loads("format = 1\nquestions.repeat.column = 'Q'"), "text"), "repeat has no wording"),
        (
            (loads("format = 1\n[questions.repeat]\ntext = 'a'\noptions = ['b']"), "qualtrics"),
            'option "b": this format needs a code',
        ),
    ],
)
def test_what_cannot_be_exported_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        export(*arguments)


def test_an_edited_file_is_never_saved_over_itself(tmp_path):
    path = tmp_path / "own.toml"
    save("minimal", path)
    with pytest.raises(InputError, match="it is an input"):
        save(path, path, business="Acme")
    assert load(path) == load("minimal")


def test_a_question_may_have_a_name_that_the_form_uses_too():
    own = loads("""
        format = 2
        extends = "minimal"
        questions.start.text = "Ready?"
        questions.start.options = [
            { code = 1, label = "No", leave_out = "no" },
            { code = 2, label = "Yes" },
        ]
    """)
    assert {"start", "q_start"} <= binds(xform(own, "Acme")).keys()
    frame = pd.DataFrame({"q_start": [1, 2], "last_purchase": 3, "first_purchase": 5})
    assert len(sc.read(frame, questionnaire=own)) == 1


def test_an_xlsform_skips_only_the_brand_never_bought():
    form = binds(xform(load("brands").for_brands(["Acme", "Zoë's"])))
    assert form["last_purchase_zoes"].get("relevant") is None
    assert form["spend_zoes"].get("relevant").split() == ["/data/last_purchase_zoes", "!=", "'10'"]


@needs_node
def test_the_google_script_goes_on_to_the_next_brand():
    items = google_form(load("brands").for_brands(["Acme", "Zenith"]))["items"]
    first, second = (item for item in items if "last buy" in item.get("title", ""))
    assert items[first["choices"][-1]["next"] + 1] is second
    assert second["choices"][-1]["next"] == "submit"


@pytest.mark.parametrize("form", ["text", "qualtrics", "xlsform", "google-forms"])
def test_a_form_needs_something_to_ask(form):
    with pytest.raises(InputError, match="nothing to ask"):
        export(loads('format = 2\n[questions.weight]\ncolumn = "w"'), form)
