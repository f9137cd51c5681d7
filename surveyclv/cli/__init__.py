"""The `surveyclv` command. Commands import the library when they run, to keep --help quick."""

import atexit
import gc
import os
import signal
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from surveyclv.cli import page
from surveyclv.cli.asking import with_answers
from surveyclv.cli.backtest import backtest
from surveyclv.cli.fit import fit
from surveyclv.cli.flags import OnceEach, with_flag_groups
from surveyclv.cli.ingest import ingest
from surveyclv.cli.plan import plan
from surveyclv.cli.predict import predict
from surveyclv.cli.questionnaire import questionnaire
from surveyclv.cli.report import report
from surveyclv.cli.simulate import simulate
from surveyclv.errors import SurveyCLVError
from surveyclv.options import as_flag, spelled

COMMANDS: tuple[Callable[..., None], ...] = (
    page.app,
    report,
    ingest,
    fit,
    predict,
    backtest,
    questionnaire,
    plan,
    simulate,
)

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in COMMANDS:
    summary = (command.__doc__ or "").splitlines()[0]
    app.command(cls=OnceEach, short_help=summary)(with_flag_groups(command))


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(version("surveyclv"))
        raise typer.Exit


@app.callback()
def surveyclv(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """What your customers are worth, from a few survey answers or an incomplete order log.

    \b
    surveyclv app
    surveyclv simulate -o practice.csv
    surveyclv report practice.csv
    """


def main() -> None:
    # Leaving by an exception lets a half-written file be removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    # Starting threads that are never used slows the import of numpy.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A command is short, and tracing the libraries' objects again and again takes a tenth of it.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    with spelled(as_flag):
        try:
            with_answers(app, sys.argv[1:])
        except (SurveyCLVError, OSError) as error:
            print(error, file=sys.stderr)
            sys.exit(2)
