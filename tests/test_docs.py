"""The manual's commands and snippets run, its links lead somewhere, and it leaves nothing out."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from typer.main import get_command

import surveyclv
from examples import priors_page
from surveyclv.cli import app

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
TEXTS = {page: page.read_text(encoding="utf-8") for page in PAGES}
RUNNABLE = re.compile(r"^```(console|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def name(page):
    return page.relative_to(ROOT).as_posix()


@pytest.mark.parametrize("page", [page for page in PAGES if RUNNABLE.search(TEXTS[page])], ids=name)
def test_a_page_runs_from_top_to_bottom(page, cli, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    variables = {}
    for language, block in RUNNABLE.findall(TEXTS[page]):
        if language == "python":
            exec(block, variables)
            continue
        for line in re.findall(r"^\$ (.*)", block.replace("\\\n", " "), re.MULTILINE):
            program, *arguments = shlex.split(line, comments=True)
            run = cli(*arguments)
            assert (program, run.code) == ("surveyclv", 0), f"{line}\n{run.err}"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", TEXTS[page], re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", TEXTS[page]):
        yield (page.parent / path).resolve() if path else page, anchor


@pytest.mark.parametrize("page", PAGES, ids=name)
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
