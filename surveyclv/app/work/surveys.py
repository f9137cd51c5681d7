"""For someone with no survey yet: a questionnaire, and how many people to ask."""

from surveyclv.app.fields import FORM, FORM_FIELDS
from surveyclv.app.project import Project
from surveyclv.app.views import Download, SurveySize
from surveyclv.errors import InputError
from surveyclv.planning import plan
from surveyclv.questionnaire import SHIPPED, export, load
from surveyclv.questionnaire.exports import FORMATS, choose_format

_FIGURES = {
    "new_clv": "a new customer's value",
    "purchases": "the average customer's purchases",
    "calibrated_total": "the total, given your books",
}


def size(project: Project) -> SurveySize:
    given = _given(project)
    found = plan(
        given["kind"], buys_every=given["buys_every"], stays=given["stays"], responses=1000
    )
    needed = found.needed.loc[found.asked].dropna()
    figures = [(f"{needed[n]:,}", words) for n, words in _FIGURES.items() if needed.get(n)]
    text = export(given["kind"], "text", *_names(given)).decode()
    step = FORMATS[choose_format(given["format"])].next_step
    return SurveySize(
        load(given["kind"]).suits, found.business, figures, [step, *found.notes], text
    )


def questionnaire(project: Project) -> Download:
    given = _given(project)
    if not given["name"]:
        raise InputError("Type the name that customers know you by, which the questions use.")
    format = choose_format(given["format"])
    content = export(given["kind"], format, *_names(given))
    return Download(f"questionnaire{FORMATS[format].suffixes[0]}", content)


def _given(project: Project) -> dict[str, str]:
    found = {c.key[1]: project.answers.get((FORM, c.key[1]), c.guess) for c in FORM_FIELDS}
    if found["kind"] not in SHIPPED:  # Any other name would be taken for a file.
        raise InputError("Choose one of the kinds of business.")
    return found


def _names(given: dict[str, str]) -> tuple[str | None, list[str] | None]:
    """Return the name of the business, or else those of the brands."""
    if given["kind"] != "brands":
        return given["name"] or "us", None
    return None, [name.strip() for name in (given["name"] or "Brand A, Brand B").split(",")]
