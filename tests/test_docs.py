"""The manual's commands print what it shows, its links lead somewhere, and it leaves nothing out.

In a `console` block, `...` marks a cut in the output, and `# stops` a command that exits with 2.
`cat` of a file that does not exist yet writes the lines shown to it.
"""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from typer.main import get_command

import surveyclv
from examples import priors_page
from surveyclv.cli import app
from surveyclv.model.part import PARTS
from surveyclv.model.processes.process import PUBLISHED

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
TEXTS = {page: page.read_text(encoding="utf-8") for page in PAGES}
RUNNABLE = re.compile(r"^```(console|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
# Years and dates are not figures, so they must match exactly.
FIGURE = r"(?<![\d.,])(?<!\d-)(?!20\d\d\b)(\d+(?:,\d{3})*(?:\.\d+)?)"


def name(page):
    return page.relative_to(ROOT).as_posix()


def is_near(shown, printed):
    """Figures move a little with the platform, which can also tip a rounded one over."""
    shown, printed = (figure.replace(",", "") for figure in (shown, printed))
    rounding = 10 ** (len(shown) - 2) if shown.isdigit() and len(shown) > 1 else 0
    return float(printed) == pytest.approx(float(shown), rel=0.05, abs=rounding)


def first_missing(shown, printed):
    """Return the first stretch between cuts that is not in the output, however that is wrapped."""
    shown, printed = (" ".join(re.sub("─+", "─", text).split()) for text in (shown, printed))
    stretches, start = [each.strip() for each in shown.split("...")], 0
    for place, stretch in enumerate(stretches):
        parts = re.split(FIGURE, stretch)
        pattern = FIGURE.join(map(re.escape, parts[::2]))
        pattern = "^" * (place == 0) + pattern + "$" * (place == len(stretches) - 1)
        matches = re.compile(pattern).finditer(printed, start)
        found = next((m for m in matches if all(map(is_near, parts[1::2], m.groups()))), None)
        if not found:
            return stretch or "..."
        start = found.end()
    return None


@pytest.mark.parametrize(
    ("shown", "is_true"),
    [
        ("On 2025-12-31:\n£1,200 (41%). Done.", True),
        ("... £1,300 (40%) ...", True),
        ("... £1,200 (47%) ...", False),
        ("On 2025-12-30: ...", False),
        ("... Done. ... £1,200 ...", False),
        ("On 2025-12-31: £1,200 (41%).", False),
        ("", False),
    ],
)
def test_output_is_compared_in_order_and_to_a_few_per_cent(shown, is_true):
    assert (first_missing(shown, "On 2025-12-31: £1,200   (41%).\nDone.\n") is None) == is_true


@pytest.fixture(autouse=True)
def without_the_recipes_process():
    yield
    PARTS.pop("lomax", None)
    PUBLISHED.pop("lomax", None)


@pytest.fixture
def output_of(cli):
    def run(line, shown):
        program, *arguments = shlex.split(line, comments=True)
        if program == "cat":
            if not (path := Path(*arguments)).exists():
                path.write_text(shown, encoding="utf-8")
            return path.read_text(encoding="utf-8")
        run = cli(*arguments)
        assert (program, run.code) == ("surveyclv", 2 * line.endswith("# stops")), run.err
        return run.err + run.out

    return run


@pytest.mark.parametrize("page", [page for page in PAGES if RUNNABLE.search(TEXTS[page])], ids=name)
def test_a_page_runs_from_top_to_bottom(page, output_of, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    variables = {"__name__": __name__}
    for language, block in RUNNABLE.findall(TEXTS[page]):
        if language == "python":
            exec(block, variables)
            continue
        for step in re.split(r"^\$ ", block.replace("\\\n", " "), flags=re.MULTILINE)[1:]:
            line, shown = step.split("\n", 1)
            printed = output_of(line, shown)
            assert first_missing(shown, printed) is None, f"{line}\n{printed}"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", TEXTS[page], re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    text = page.read_text(encoding="utf-8")
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        yield (page.parent / path).resolve() if path else page, anchor


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=name)
def test_links_lead_somewhere(page):
    for target, anchor in links(page):
        assert target.exists(), target
        assert not anchor or anchor in anchors(target), (target, anchor)


def test_the_readme_links_to_every_page():
    assert set(PAGES[1:]) <= {target for target, _ in links(PAGES[0])}


def test_the_reference_names_every_command_and_export():
    reference = TEXTS[ROOT / "docs" / "reference.md"]
    for word in (*get_command(app).commands, *surveyclv.__all__):
        assert re.search(rf"`{word}\b", reference), word


def test_the_page_of_priors_is_as_the_code_has_them():
    assert TEXTS[priors_page.PAGE] == priors_page.page()


def test_every_option_in_the_manual_exists():
    commands = get_command(app).commands.values()
    options = {flag for command in commands for each in command.params for flag in each.opts}
    mentioned = {flag for text in TEXTS.values() for flag in re.findall(r"`(--[a-z-]+)", text)}
    assert mentioned <= {*options, "--help", "--version", "--logs", "--pymc"}


def test_every_path_in_the_recipes_exists():
    for path in re.findall(r"`([\w.]+/[\w./]*)`", TEXTS[ROOT / "docs" / "contributing.md"]):
        assert (ROOT / path).exists() or (ROOT / "surveyclv" / path).exists(), path


def test_the_manual_stays_short():
    assert sum(len(text.split()) for text in TEXTS.values()) < 19_000
