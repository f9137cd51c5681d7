"""How survey platforms lay out their exports. Each is one file in presets/surveys.

Column names match whatever their case, spacing and punctuation.
"""

import tomllib
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from importlib.resources import files

from surveyclv.ingest.text import name_key


@dataclass(frozen=True)
class Layout:
    """The keys of a preset file."""

    name: str
    signs: Sequence[Sequence[str]] = ()
    """Sets of columns, of which any one set identifies the platform."""
    ids: Sequence[str] = ()
    dates: Sequence[str] = ()
    """Columns that date a response, best first. The next serves where one is empty."""
    metadata: Sequence[str] = ()
    """The platform's other columns."""
    unwanted: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """For a column, each value that marks a row as no real response, and the reason to give."""
    blanks: Sequence[str | int] = ()
    """What stands in an unanswered cell."""
    has_question_row: bool = False
    """Whether a row of question texts follows the row of short names."""
    has_unworded_grids: bool = False
    """Whether a grid loses its question, and a row's name gains a number when it comes again."""
    heading_pattern: str = "(?P<code>.*)"
    """Picks a question's short `code`, and perhaps its `text`, out of a heading."""
    month_first_with_am_pm: bool = False

    @classmethod
    def of(cls, preset: str) -> "Layout":
        """Return the layout in a preset's text, which lists unwanted values under their reason."""
        keys = tomllib.loads(preset)
        unwanted = {
            column: {value: reason for reason, values in reasons.items() for value in values}
            for column, reasons in keys.pop("unwanted", {}).items()
        }
        return cls(**keys, unwanted=unwanted)

    @property
    def metadata_keys(self) -> set[str]:
        return set(map(name_key, (*self.ids, *self.dates, *self.metadata)))

    def matches(self, keys: Set[str]) -> bool:
        return any(keys >= set(map(name_key, sign)) for sign in self.signs)


def layout_named(name: str | None) -> Layout:
    return next((layout for layout in LAYOUTS if layout.name == name), None) or PLAIN


_PRESETS = sorted((files(__package__) / "presets" / "surveys").iterdir(), key=str)
LAYOUTS = [Layout.of(each.read_text("utf-8")) for each in _PRESETS if each.name.endswith(".toml")]
GOOGLE_FORMS, SURVEYMONKEY = map(layout_named, ("Google Forms", "SurveyMonkey"))
PLAIN: Layout = Layout(
    "plain",
    ids=(
        *("id", "customer_id", "respondent_id", "response_id", "client_id", "user_id"),
        *("member_id", "donor_id", "account_id", "cust_id", "respid"),
    ),
    dates=(
        *("response_date", "survey_date", "interview_date", "submitted", "submitted_at"),
        *("submit_date", "submission_date", "date_submitted", "completed_at"),
        *GOOGLE_FORMS.dates,
        "date",
    ),
)
