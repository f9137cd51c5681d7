"""`surveyclv simulate`: make practice data."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from surveyclv.cli.simulate_periods import Truth, by_period
from surveyclv.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from surveyclv.data.answer import Recruitment
    from surveyclv.simulation import Population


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


def simulate(
    kind: Annotated[Kind, typer.Argument(case_sensitive=False, help="What to make.")] = Kind.SURVEY,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE.csv", help="Write this and do not print."),
    ] = None,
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
    growth: Annotated[
        str, typer.Option(metavar="SHARE", help="Yearly growth in new customers, such as 20%.")
    ] = "0",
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
    from surveyclv.files import write_csv
    from surveyclv.ingest.options import ReadOptions
    from surveyclv.questionnaire import load
    from surveyclv.units import YEAR, parse_change

    for_survey = {"--questionnaire": questionnaire, "--recruited": recruited, "--awkward": awkward}
    _check_applies(kind, Kind.SURVEY, for_survey)
    _check_applies(kind, Kind.LOG, {"--records-start": records_start} if kind != Kind.TABLE else {})
    _check_applies(kind, Kind.LOG, {"--signups": signups})
    _check_outputs([path for path in (output, signups) if path])
    today = ReadOptions.parse(as_of=as_of).as_of or simulation.AS_OF
    dates = ReadOptions.parse(as_of=today, opened=opened, records_start=records_start)
    if model in (Model.BG_BB, Model.SUBSCRIPTION):
        for name in (
            name for name, value in (for_survey | {"--signups": signups}).items() if value
        ):
            raise InputError(f"{name} is not for --model {model}.")
        unit = period or (Period.YEAR if model is Model.BG_BB else Period.MONTH)
        yearly = parse_change(growth, "--growth")
        table, truth, options = by_period(
            kind, model, _parse_params(params), unit, size, yearly, dates, seed
        )
        _deliver(table, output, [truth], options)
        return
    if period or kind is Kind.TABLE:
        raise InputError("A table, and --period, need --model bg-bb or --model subscription.")
    business = simulation.Business.like_cdnow(model, **_parse_params(params))
    business = replace(business, growth=parse_change(growth, "--growth"))
    if dates.opened:
        business = replace(business, open_days=(today - dates.opened).days)
    population = simulation.simulate_population(size, business, seed)

    options = f"--opened {business.opened(today)}"
    truths = {"": population}
    asked = load(questionnaire or _QUESTIONNAIRES[recruited])
    if asked.brands is not None:
        if recruited not in (None, Recruited.LIST):
            raise InputError("A survey of several brands asks a panel, so leave out --recruited.")
        truths = _rivals(asked.brands or _BRANDS, population)
        faults = simulation.AWKWARD if awkward else None
        table = simulation.simulate_panel(
            truths, size, asked, as_of=today, faults=faults, seed=seed
        )
        options += f" --questionnaire {questionnaire} --population {size}"
    elif kind is Kind.SURVEY:
        asked = asked.for_business("Example Shop")
        sample = recruited.value if recruited else asked.sample
        truths[""] = population = _large_enough(population, sample)
        survey = simulation.simulate_survey(
            population,
            asked,
            None if sample == "list" else size,
            recruited=sample,
            faults=simulation.AWKWARD if awkward else None,
            seed=seed,
        )
        table = survey.table(today, worded=True)
        options += f" --questionnaire {questionnaire}" if questionnaire else ""
        options += f" --recruited {sample}" if recruited else ""
        options += f" --customer-count {len(population)}" if sample != "list" else ""
    elif kind is Kind.LOG:
        table = simulation.order_log(population, today, dates.records_start)
        options = f"--as-of {today}" + (f" {options}" if records_start else "")
        options += f" --records-start {dates.records_start}" if records_start else ""
        options += f" --signups {signups}" if signups else ""
    else:
        table = simulation.summary_table(population)
        options = "--unit week"

    if signups:
        write_csv(simulation.signups(population, today), signups)
    told = [
        Truth(brand, each.alive, each.expected_purchases(YEAR)) for brand, each in truths.items()
    ]
    _deliver(table, output, told, options)


def _deliver(
    table: "pd.DataFrame", output: Path | None, truths: Sequence[Truth], options: str
) -> None:
    from surveyclv.files import write_csv

    if output is None:
        typer.echo(table.to_csv(index=False, lineterminator="\n"), nl=False)
        return
    write_csv(table, output)
    typer.echo(f"Wrote {len(table):,} simulated rows to {output}.")
    for brand, alive, purchases in truths:
        typer.echo(
            f"The truth{brand and f' for {brand}'}: {alive.mean():.1%} of the {len(alive):,} "
            "customers are active, and the average customer can be expected to make "
            f"{purchases.mean():.2f} purchases in the next 12 months."
        )
    typer.echo(f"Compare with: surveyclv report {output} {options}")


def _rivals(names: Sequence[str], market: "Population") -> dict[str, "Population"]:
    """Return brands that share a market. Each has fewer customers than the last, who buy less."""
    from surveyclv.simulation import simulate_population

    rivals = {}
    for place, name in enumerate(names):
        standing = 1 - place / (len(names) + 1)
        params = dict(market.business.params) | {
            "alpha": market.business.params["alpha"] / standing
        }
        size = max(round(0.6 * standing * len(market)), 1)
        seed = market.seed * len(names) + place
        rivals[name] = simulate_population(size, replace(market.business, params=params), seed)
    return rivals


def _large_enough(population: "Population", sample: "Recruitment") -> "Population":
    """Return a population in which the survey can reach as many people as this one has."""
    from surveyclv.simulation import simulate_population
    from surveyclv.simulation.sampling import Fieldwork, invitable

    wanted = len(population)
    while (reached := len(invitable(population, Fieldwork(sample)))) < wanted:
        size = int(len(population) * min(1.2 * wanted / max(reached, 1), 100)) + 1
        population = simulate_population(size, population.business, population.seed)
    return population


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
    from surveyclv.files import check_output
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
