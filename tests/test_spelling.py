"""Messages name an option as whoever reads them would type it."""

import ast
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest
from distributed import LocalCluster
from typer.main import get_command

import surveyclv as sc
from surveyclv.cli import app
from surveyclv.options import as_flag, flag, option, spelled, with_spelling

PACKAGE = Path(sc.__file__).parent
ORDERS = pd.DataFrame(
    {"customer_id": [1, 1, 2], "date": ["2024-01-01", "2024-02-01", "2024-03-01"]}
)


@pytest.mark.parametrize(
    ("given", "in_command", "in_python"),
    [
        (["customer_count"], "--customer-count", "`customer_count`"),
        (["model", "interval"], "--model interval", '`model="interval"`'),
        (["margin", 0.3], "--margin 0.3", "`margin=0.3`"),
        (["opened", "2019-01-01"], "--opened 2019-01-01", '`opened="2019-01-01"`'),
        (["id_column", '"E-mail --x"'], '--id-column "E-mail --x"', '`id_column="E-mail --x"`'),
        (["covariates", '"Age"'], '--covariate "Age"', '`covariates=["Age"]`'),
        (["where", 'a="b&c"'], '--where a="b&c"', """`where='a="b&c"'`"""),
        (["where", "a=1", "b=2"], "--where a=1 --where b=2", '`where=["a=1", "b=2"]`'),
    ],
)
def test_each_front_end_spells_an_option(given, in_command, in_python):
    with spelled(as_flag):
        assert option(*given) == in_command
    assert option(*given) == in_python


def strings(tree):
    """Every string but the docstrings, with {} for each value in an f-string."""
    skipped = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        if isinstance(node, ast.JoinedStr):
            skipped.update(node.values)
            parts = (part.value if isinstance(part, ast.Constant) else "{}" for part in node.values)
            yield node.lineno, "".join(parts)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in skipped:
            yield node.lineno, node.value


@pytest.fixture(scope="module")
def trees():
    return {
        path.relative_to(PACKAGE).as_posix(): ast.parse(path.read_text("utf-8"))
        for path in PACKAGE.rglob("*.py")
        if path.parent.name != "cli" and path != PACKAGE / "options.py"
    }


def test_no_string_in_the_library_spells_a_flag(trees):
    spelt = [
        f"{name}:{line}"
        for name, tree in trees.items()
        for line, text in strings(tree)
        if re.search(r"(?<![\w-])--[a-z{]", re.sub(r"`surveyclv [^`]*`", "", text))
    ]
    assert not spelt


def calls(node, is_kept=True):
    """Each call of `option`, and whether it is made at import or under a cache."""
    if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "option":
        yield node, is_kept
    is_function = isinstance(node, ast.FunctionDef | ast.Lambda)
    decorators = map(ast.unparse, getattr(node, "decorator_list", ()))
    is_cached = any(re.search(r"cache\b", each) for each in decorators)
    for child in ast.iter_child_nodes(node):
        is_body = is_function and not isinstance(child, ast.arguments)
        yield from calls(child, is_cached if is_body else is_kept)


@pytest.fixture(scope="module")
def every_call(trees):
    return [(name, *found) for name, tree in trees.items() for found in calls(tree)]


def test_no_spelling_is_kept_for_another_front_end(every_call):
    assert not [f"{name}:{call.lineno}" for name, call, is_kept in every_call if is_kept]


def test_every_option_that_a_message_names_exists(every_call):
    commands = get_command(app).commands.values()
    flags = {each for command in commands for param in command.params for each in param.opts}
    names = [call.args[0] for _, call, _ in every_call]
    named = {flag(name.value) for name in names if isinstance(name, ast.Constant)}
    assert "--as-of" in named
    assert named <= flags


def test_python_names_the_keyword_and_the_command_the_flag(cli, tmp_path):
    with pytest.raises(sc.InputError, match=r"^`as_of`"):
        sc.read(ORDERS, as_of="soon")
    ORDERS.to_csv(path := tmp_path / "orders.csv", index=False)
    assert cli("ingest", path, "--as-of", "soon").err.startswith("--as-of")
    assert "For another, give --as-of." in cli("ingest", path).out
    assert "For another, give `as_of`." in " ".join(sc.read(path).audit.notes)


def test_a_task_takes_its_spelling_to_another_thread_and_leaves_none_there():
    with spelled(as_flag):
        task = with_spelling(option)
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(task, "as_of").result() == "--as-of"
        assert pool.submit(option, "as_of").result() == "`as_of`"


@pytest.mark.parametrize("processes", [False, True], ids=["threads", "processes"])
def test_one_worker_spells_for_each_of_its_callers(cli, tmp_path, processes):
    ORDERS.to_csv(tmp_path / "1.csv", index=False)
    with LocalCluster(
        n_workers=1,
        processes=processes,
        protocol="tcp://",
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        address = cluster.scheduler_address
        command = ("ingest", tmp_path, "--scheduler", address)
        assert "give --amount-column." in cli(*command).out
        assert "--where a=1 names no column" in cli(*command, "--where", "a=1").err
        assert "give `amount_column`." in " ".join(sc.read(tmp_path, scheduler=address).audit.notes)
        with pytest.raises(sc.InputError, match='`where="a=1"` names no column'):
            sc.read(tmp_path, scheduler=address, where="a=1")


def test_a_repeated_option_is_refused_unless_it_may_repeat(cli):
    run = cli("report", "a.csv", "--margin", "0.2", "--margin=0.3")
    assert (run.code, run.err) == (2, "--margin is given more than once. Give one.\n")
    assert "Cannot open" in cli("ingest", "a.csv", "--where", "a=1", "--where", "b=2").err
