"""Imports run one way: file, customers, fit, valuation, report, command."""

import ast
import subprocess
import sys
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import surveyclv

PACKAGE = Path(surveyclv.__file__).parent
LAYERS = [
    "data",
    "numerics",
    "model",
    "questionnaire",
    "ingest",
    "simulation",
    "inference",
    "forecast",
    "valuation",
    "fitting",
    "diagnostics",
    "groups",
    "analysis",
    "backtesting",
    "planning",
    "report",
    "app",
    "cli",
]
MODULES = sorted(set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py", PACKAGE / "__main__.py"})


@cache
def imports_of(path):
    return [
        f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    ]


def layer_of(name):
    """The modules at the top of the package come before every folder."""
    return LAYERS.index(name) if name in LAYERS else -1


def test_every_folder_has_its_place():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(LAYERS)


def test_a_folder_imports_only_from_those_before_it():
    backwards = [
        f"{path.relative_to(PACKAGE)} imports {name}"
        for path in MODULES
        for name in imports_of(path)
        if name.startswith("surveyclv.")
        and layer_of(name.split(".")[1]) > layer_of(path.relative_to(PACKAGE).parts[0])
    ]
    assert not backwards


def test_applying_a_mapping_imports_no_guess():
    applying = [path for path in MODULES if path.is_relative_to(PACKAGE / "ingest" / "apply")]
    assert applying
    assert not [(p.name, name) for p in applying for name in imports_of(p) if ".suggest." in name]


def test_no_module_imports_itself_by_way_of_others():
    names = {
        ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts): path for path in MODULES
    }
    names = {name.removesuffix(".__init__"): path for name, path in names.items()}
    graph = {
        name: {each if each in names else each.rpartition(".")[0] for each in imports_of(path)}
        - {name}
        for name, path in names.items()
    }
    assert set(TopologicalSorter(graph).static_order()) >= names.keys()


@pytest.mark.parametrize("library", ["typer", "rich"])
def test_only_the_command_knows_of_the_terminal(library):
    users = {
        path.relative_to(PACKAGE).parts[0]
        for path in MODULES
        if any(name.split(".")[0] == library for name in imports_of(path))
    }
    assert users == {"cli"}


def test_help_needs_no_numerical_library():
    script = "import sys, surveyclv.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "typer" in loaded.stdout.split()
    assert not {"numpy", "pandas", "scipy", "openpyxl"} & set(loaded.stdout.split())
