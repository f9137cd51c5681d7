"""The page's calls on the library. Each keeps what the next is likely to need."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from surveyclv.analysis.analysis import Analysis
from surveyclv.analysis.entry import analyse, revalue
from surveyclv.app.fields import BOOKS, FIELDS, TERMS
from surveyclv.app.project import DATA, READING_FILE, Project
from surveyclv.app.views import Download, Reading, Result, SurveySize
from surveyclv.app.work import examples, surveys
from surveyclv.app.work.business import business_questions
from surveyclv.app.work.inputs import Inputs, keywords
from surveyclv.app.work.reading import file_readings
from surveyclv.files import write_csv
from surveyclv.ingest import read
from surveyclv.ingest.mapping.loading import load_mapping
from surveyclv.ingest.mapping.writing import dump_mapping
from surveyclv.report.evidence import report_command
from surveyclv.report.findings import title
from surveyclv.report.report import Report
from surveyclv.report.subject import Subject

_SUFFIXES = {"workbook": ".xlsx", "slide": ".pptx", "page": ".html", "scores": "_customers.csv"}


class Work:
    """Each public method is a task that the page can ask for."""

    def __init__(self, step: Callable[[str], None]) -> None:
        """`step` is called with the name of each step of a task, as it begins."""
        self._step = step
        self._inputs: Inputs | None = None
        self._fitted: tuple[Project, Analysis] | None = None
        self._valued: tuple[Project, Analysis] | None = None

    def warm_up(self) -> None:
        """Read two small tables, so that the user's first file finds every vocabulary loaded."""
        for table in examples.samples():
            if audit := read(table).audit:
                load_mapping(dict(audit.mapping or {}))

    def reading(self, project: Project) -> Reading:
        inputs = self._read(project)
        return Reading(file_readings(inputs), *business_questions(inputs))

    def result(self, project: Project, depth: str = "") -> Result:
        analysis = self._analysis(project)
        report = Report(analysis)
        html = report.html("main")
        if depth:
            self._step("Fitting again under each doubt")
            html += report.html("what-ifs")
        has_headline = Subject(analysis).has_headline
        has_rate = has_headline and analysis.business.is_known and analysis.business.is_counted
        terms = [n for n in TERMS if n != "business" and (has_rate or n != "new_customers")]
        downloads = ["workbook", "slide", "page", *["scores"] * has_headline, "command"]
        heading = report.worded(title(analysis))
        controls = [
            FIELDS[name]._replace(label=report.worded(FIELDS[name].label)) for name in terms
        ]
        return Result(heading, report.subtitle, html, controls, downloads)

    def download(self, project: Project, what: str) -> Download:
        if what == "questionnaire":
            return surveys.questionnaire(project)
        stem = Path(project.files[DATA][-1]).name.partition(".")[0]
        if what.endswith("reading"):
            inputs = self._read(project)
            mapping = inputs.require_mapping() if what == "reading" else inputs.suggest_for_books()
            return Download(f"{stem}_{what}.toml", dump_mapping(mapping).encode())
        analysis = self._analysis(project.as_valued)
        if what == "command":
            return Download(f"{stem}_command.txt", _command(analysis).encode())
        self._step(f"Writing the {what}")
        with TemporaryDirectory(dir=".") as folder:
            path = Path(folder, f"{stem}_clv{_SUFFIXES[what]}")
            if what == "scores":
                write_csv(analysis.scores, path)
            else:
                Report(analysis).save(path)
            return Download(path.name, path.read_bytes())

    def example(self, _: Project, name: str) -> dict[str, list[Download]]:
        return examples.survey() if name == "survey" else examples.log()

    def survey_size(self, project: Project) -> SurveySize:
        self._step("Working out how many to ask")
        return surveys.size(project)

    def _read(self, project: Project) -> Inputs:
        if not self._inputs or self._inputs.project != project.as_read:
            self._step("Reading your files")
            self._inputs = Inputs(project.as_read, self._inputs)
        return self._inputs

    def _analysis(self, project: Project) -> Analysis:
        """Return the analysis, with all that a page shows at once worked out."""
        if self._valued and self._valued[0] == project:
            return self._valued[1]
        if not self._fitted or self._fitted[0] != project.as_fitted:
            inputs, self._valued = self._read(project), None
            customers = inputs.require_customers()
            given = keywords(project.as_fitted, of_reading=False)
            given = {name: value for name, value in given.items() if name not in BOOKS}
            given |= {"books": inputs.books, "targets": inputs.files.get("targets")}
            self._step("Fitting the model")
            self._fitted = project.as_fitted, analyse(customers, **given)
        earlier = (self._valued or self._fitted)[1]
        found = revalue(earlier, **keywords(project.only(TERMS), of_reading=False))
        if not found.withheld:
            self._step("Working out the ranges")
            assert found.figures
            assert found.targets is not None
        self._step("Checking the fit")
        assert found.checks
        self._valued = project, found
        return found


def _command(analysis: Analysis) -> str:
    command = report_command(analysis)
    first = f"# First save the reading, at step 2, as {READING_FILE}.\n"
    return f"{first * (READING_FILE in command)}{command}\n"
