"""`surveyclv simulate`: make practice data."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from surveyclv.cli.assuming import Growth, output_file
from surveyclv.errors import InputError
from surveyclv.files import check_output, write_csv
from surveyclv.ingest.options import ReadOptions
from surveyclv.units import YEAR, parse_change

if TYPE_CHECKING:
    import pandas as pd

    from surveyclv.arrays import Bools, Floats
    from surveyclv.simulation import Periodic, Population


class Kind(StrEnum):
    SURVEY = "survey"
    LOG = "log"
    SUMMARY = "summary"
    TABLE = "table"


class Model(StrEnum):
    PARETO_NBD = "pareto-nbd"
    BG_NBD = "bg-nbd"
    MBG_NBD = "mbg-nbd"
    BG_BB = "bg-bb"
    SUBSCRIPTION = "subscription"


class Period(StrEnum):
    YEAR = "year"
    QUARTER = "quarter"
    MONTH = "month"


class Recruited(StrEnum):
    LIST = "list"
    CURRENT = "current"
    PURCHASE = "purchase"


_QUESTIONNAIRES = {
    None: "ordinary",
    Recruited.LIST: "ordinary",
    Recruited.CURRENT: "current",
    Recruited.PURCHASE: "post-purchase",
}
_BRANDS = ("Acme", "Meridian", "Zenith")
_USUAL_YEARS = {"year": 10, "quarter": 5, "month": 5}
_IN_A_YEAR = {"year": 1, "quarter": 4, "month": 12}


class _Practice(NamedTuple):
    table: "pd.DataFrame"
    truths: list[str]
    """A sentence for the business, or for each brand."""
    options: str
    """The options with which `report` reads the table."""


def simulate(
    kind: Annotated[Kind, typer.Argument(case_sensitive=False, help="What to make.")] = Kind.SURVEY,
    output: Annotated[Path | None, output_file("FILE.csv", "Write this and do not print.")] = None,
    size: Annotated[
        int, typer.Option("--size", "-n", metavar="N", help="How many customers, or responses.")
    ] = 1500,
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed gives the same data.")] = 0,
    model: Annotated[
        Model, typer.Option(case_sensitive=False, help="How customers buy and leave.")
    ] = Model.PARETO_NBD,
    params: Annotated[
        str,
        typer.Option(
            metavar="NAME=VALUE,...",
            help="Parameters to change from CDNOW's, in weeks: r, alpha, s and beta, or for bg-nbd "
            "and mbg-nbd r, alpha, a and b; p, q and gamma for spend. For bg-bb, alpha, beta, "
            "gamma and delta, and for subscription, alpha and beta.",
        ),
    ] = "",
    period: Annotated[
        Period | None,
        typer.Option(
            case_sensitive=False, help="By default, year for bg-bb, and month for subscription."
        ),
    ] = None,
    as_of: Annotated[
        str | None, typer.Option(metavar="DATE", help="The last day. By default, 2025-12-31.")
    ] = None,
    opened: Annotated[
        str | None, typer.Option(metavar="DATE", help="The first day. By default, 5 years before.")
    ] = None,
    growth: Growth = "0",
    questionnaire: Annotated[
        str | None,
        typer.Option(metavar="NAME|FILE", help="Survey: what is asked."),
    ] = None,
    recruited: Annotated[
        Recruited | None,
        typer.Option(
            case_sensitive=False,
            help="Survey: who is asked. By default, those whom the questionnaire is for.",
        ),
    ] = None,
    awkward: Annotated[
        bool,
        typer.Option(
            "--awkward",
            help="Survey: add a few who never bought, forget, mix up dates or came from the till.",
        ),
    ] = False,
    records_start: Annotated[
        str | None, typer.Option(metavar="DATE", help="Log: leave out the orders before this day.")
    ] = None,
    signups: Annotated[
        Path | None,
        typer.Option(metavar="FILE.csv", help="Log: also write everyone's first purchase date."),
    ] = None,
) -> None:
    """Make a simulated survey, order log, summary or table of periods to practise on.

    \b
    surveyclv simulate -o practice.csv
    surveyclv simulate --recruited purchase -o practice.csv
    surveyclv simulate --questionnaire brands -o practice.csv
    surveyclv simulate log -n 10000 --records-start 2024-01-01 -o practice_log.csv
    surveyclv simulate summary --model bg-nbd --params r=0.5,alpha=8 -o practice.csv
    surveyclv simulate table --model bg-bb -o practice.csv
    """
    from surveyclv import simulation

    for_survey = {"--questionnaire": questionnaire, "--recruited": recruited, "--awkward": awkward}
    _check_applies(kind, Kind.SURVEY, for_survey)
    _check_applies(kind, Kind.LOG, {"--records-start": records_start} if kind != Kind.TABLE else {})
    _check_applies(kind, Kind.LOG, {"--signups": signups})
    _check_outputs([path for path in (output, signups) if path])
    today = ReadOptions.parse(as_of=as_of).as_of or simulation.AS_OF
    dates = ReadOptions.parse(as_of=today, opened=opened, records_start=records_start)
    changes, yearly = _parse_params(params), parse_change(growth, "--growth")
    if model in (Model.BG_BB, Model.SUBSCRIPTION):
        if idle := [name for name, value in (for_survey | {"--signups": signups}).items() if value]:
            raise InputError(f"{idle[0]} is not for --model {model}.")
        unit = period or (Period.YEAR if model is Model.BG_BB else Period.MONTH)
        years = (today - dates.opened).days / YEAR if dates.opened else _USUAL_YEARS[unit]
        people = simulation.simulate_periods(
            size,
            model,
            changes,
            period=unit,
            periods=round(years * _IN_A_YEAR[unit]),
            growth=yearly,
            seed=seed,
        )
        _deliver(_by_period(kind, people, today, dates.records_start), output)
        return
    if period or kind is Kind.TABLE:
        raise InputError("A table, and --period, need --model bg-bb or --model subscription.")
    business = replace(simulation.Business.like_cdnow(model, **changes), growth=yearly)
    if dates.opened:
        business = replace(business, open_days=(today - dates.opened).days)
    population = simulation.simulate_population(size, business, seed)
    if kind is Kind.SURVEY:
        _deliver(_survey(population, questionnaire, recruited, awkward, today), output)
        return
    if kind is Kind.SUMMARY:
        table, options = simulation.summary_table(population), "--unit week"
    else:
        table = simulation.order_log(population, today, dates.records_start)
        options = f"--as-of {today}"
        if records_start:
            options += f" --opened {business.opened(today)} --records-start {dates.records_start}"
        if signups:
            write_csv(simulation.signups(population, today), signups)
            options += f" --signups {_quoted(signups)}"
    _deliver(_Practice(table, [_truth(population)], options), output)


def _survey(
    population: "Population",
    questionnaire: str | None,
    recruited: Recruited | None,
    is_awkward: bool,
    today: date,
) -> _Practice:
    """Return as many responses as the population has customers, about one business or several."""
    from surveyclv.questionnaire import load
    from surveyclv.simulation import AWKWARD, simulate_panel, simulate_survey
    from surveyclv.simulation.panel import rival_brands
    from surveyclv.simulation.sampling import large_enough

    size, seed, faults = len(population), population.seed, AWKWARD if is_awkward else None
    asked = load(questionnaire or _QUESTIONNAIRES[recruited])
    options = f"--opened {population.business.opened(today)}"
    options += f" --questionnaire {_quoted(questionnaire)}" if questionnaire else ""
    if asked.brands is not None:
        if recruited not in (None, Recruited.LIST):
            raise InputError("A survey of several brands asks a panel, so leave out --recruited.")
        brands = rival_brands(asked.brands or _BRANDS, population)
        table = simulate_panel(brands, size, asked, as_of=today, faults=faults, seed=seed)
        truths = [_truth(each, brand) for brand, each in brands.items()]
        return _Practice(table, truths, f"{options} --population {size}")
    asked = asked.for_business("Example Shop")
    sample = recruited.value if recruited else asked.sample
    population, responses = large_enough(population, sample), None if sample == "list" else size
    survey = simulate_survey(
        population, asked, responses, recruited=sample, faults=faults, seed=seed
    )
    options += f" --recruited {sample}" if recruited else ""
    options += f" --customer-count {len(population)}" if sample != "list" else ""
    return _Practice(survey.table(today, worded=True), [_truth(population)], options)


def _by_period(kind: Kind, people: "Periodic", today: date, start: date | None) -> _Practice:
    options = f"--period {people.period} --as-of {today}"
    if kind is Kind.SUMMARY:
        table = people.summary()
    else:
        records = people.table if kind is Kind.TABLE else people.log
        table = people.survey(today) if kind is Kind.SURVEY else records(today, start)
        options += f" --opened {people.opened(today)}"
    rows = table["customer_id"].unique() - 1
    purchases = people.expected_purchases(_IN_A_YEAR[people.period])
    return _Practice(table, [_in_words(people.alive[rows], purchases[rows])], options)


def _truth(population: "Population", brand: str = "") -> str:
    return _in_words(population.alive, population.expected_purchases(YEAR), brand)


def _in_words(alive: "Bools", purchases: "Floats", brand: str = "") -> str:
    return (
        f"The truth{brand and f' for {brand}'}: {alive.mean():.1%} of the {len(alive):,} "
        "customers are active, and the average customer can be expected to make "
        f"{purchases.mean():.2f} purchases in the next 12 months."
    )


def _deliver(practice: _Practice, output: Path | None) -> None:
    if output is None:
        typer.echo(practice.table.to_csv(index=False, lineterminator="\n"), nl=False)
        return
    write_csv(practice.table, output)
    typer.echo(f"Wrote {len(practice.table):,} simulated rows to {output}.")
    typer.echo("\n".join(practice.truths))
    typer.echo(f"Compare with: surveyclv report {_quoted(output)} {practice.options}")


def _quoted(path: Path | str) -> str:
    return f'"{path}"' if " " in str(path) else str(path)


def _parse_params(text: str) -> dict[str, float]:
    try:
        pairs = (pair.split("=") for pair in text.split(",") if pair.strip())
        return {name.strip().lower(): float(value) for name, value in pairs}
    except ValueError:
        raise InputError(f'--params: cannot read "{text}". Write it as r=0.5,alpha=8.') from None


def _check_applies(kind: Kind, meant_for: Kind, options: Mapping[str, object]) -> None:
    for option, value in options.items():
        if value and kind is not meant_for:
            raise InputError(f"{option} is for a {meant_for}: surveyclv simulate {meant_for} ...")


def _check_outputs(paths: list[Path]) -> None:
    from surveyclv.simulation.records import is_simulated

    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("--output and --signups name the same file. Give each its own.")
    for path in paths:
        if path.suffix.lower() != ".csv":
            raise InputError(f"Simulated data are written as CSV. Name {path} with .csv.")
        check_output(path)
        if path.exists() and path.stat().st_size and not is_simulated(path):
            raise InputError(
                f"Cannot write {path}: it exists and is not marked as simulated, so it may hold "
                "real data. Choose another name."
            )
