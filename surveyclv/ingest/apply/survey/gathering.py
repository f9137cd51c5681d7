"""Reading each brand and wave of a survey, and returning one of them with the rest as its peers."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date

from surveyclv.data.audit import Audit
from surveyclv.data.customers import Customers
from surveyclv.data.panel import brand_peers, wave_peers
from surveyclv.data.peers import Peers
from surveyclv.errors import InputError
from surveyclv.ingest.apply.survey.respondents import read_sample
from surveyclv.ingest.apply.survey.samples import Sample, brands_of, quoted_names, waves_of
from surveyclv.ingest.id_types import id_heading, with_ids_like
from surveyclv.ingest.mapping.survey import SurveyMapping
from surveyclv.ingest.options import ReadOptions
from surveyclv.ingest.table import Table
from surveyclv.ingest.text import name_key, quote
from surveyclv.options import option

_CLOSEST_WAVES = 28


def apply_survey(table: Table, mapping: SurveyMapping) -> Customers:
    """Return a survey's customers: those of the latest wave and the user's brand, if several."""
    waves, each = waves_of(table, mapping), {}
    if len(waves) == 1:
        return _read_brands(waves[0], table.options)
    for wave in waves:
        try:
            each[wave.wave] = _read_brands(wave, table.options)
        except InputError as error:
            raise InputError(f"In the wave {quote(wave.wave)}: {error}") from None
    return join_waves(each)


def join_waves(waves: Mapping[str, Customers]) -> Customers:
    """Return the latest wave's customers, with all as their peers. Undated waves keep their order.

    Where the waves hold brands, the peers are the latest wave's brands, each with its own waves.
    """
    if all(customers.as_of for customers in waves.values()):
        waves = dict(sorted(waves.items(), key=lambda item: item[1].as_of or date.min))
    brands = [brand_peers(customers) for customers in waves.values()]
    if not any(brands):
        return _with_waves(waves)
    if (latest := brands[-1]) is None or not all(brands):
        raise InputError(
            "Some of the waves ask about several brands, and some about one. Compare waves of one "
            "questionnaire, or name the one brand's columns with "
            f"{option('last_column')} and so on."
        )
    samples = {}
    for brand in latest.samples:
        own = {
            wave: customers
            for wave, peers in zip(waves, brands, strict=True)
            for name, customers in (peers.samples if peers else {}).items()
            if name_key(name) == name_key(brand)
        }
        samples[brand] = _with_waves(own) if len(own) > 1 else latest.samples[brand]
    return _leading(replace(latest, samples=samples))


def _with_waves(waves: Mapping[str, Customers]) -> Customers:
    *_, latest = waves
    if any(map(wave_peers, waves.values())):
        raise InputError(
            "One of the files holds several waves itself. Give that file alone, or read each file "
            f"as one wave with {option('wave_column', 'none')}."
        )
    days = [customers.as_of for customers in waves.values()]
    notes = [
        f"There are {len(waves)} waves: {quoted_names(list(waves))}. The latest is {quote(latest)}."
    ]
    if None in days or len(set(days)) == 1:
        notes.append(
            "The waves have no dates of their own, so they are taken to run in that order."
        )
    elif (max(filter(None, days)) - min(filter(None, days))).days < _CLOSEST_WAVES:
        notes.append(
            "The waves end within a month of each other. If they are batches of one survey, read "
            f"them as one: in one file, with {option('wave_column', 'none')}."
        )
    noted = {**waves, latest: _noting(waves[latest], *notes)}
    return _leading(Peers("wave", noted, latest))


def _read_brands(wave: Sample, given: ReadOptions) -> Customers:
    brands, own = brands_of(wave)
    if len(brands) == 1:
        return _read(brands[0], given)
    samples: dict[str, Customers] = {}
    unread: dict[str, str] = {}
    for sample in brands:
        try:
            samples[sample.brand] = _read(sample, given)
        except InputError as error:
            if sample.brand == own or len(unread) == len(brands) - 1:
                raise
            unread[sample.brand] = str(error)
    notes = [f"There are {len(brands)} brands: {quoted_names([each.brand for each in brands])}."]
    notes += [f"{quote(name)} has no figures: {reason}" for name, reason in unread.items()]
    samples = {
        name: _noting(customers, f"These rows and answers are those for {quote(name)}.", *notes)
        for name, customers in samples.items()
    }
    return _leading(Peers("brand", samples, own, unread))


def _read(sample: Sample, given: ReadOptions) -> Customers:
    """Return a sample's customers, with the user's own options in the audit."""
    customers, table = read_sample(sample), sample.table
    if not table.separator:  # A text file has no types to keep.
        for column in [c for c in table.columns if c.heading == id_heading(customers)][:1]:
            customers = with_ids_like(customers, column.cells.iloc[:100])
    options = replace(given, opened=sample.mapping.opened).as_typed()
    return replace(customers, audit=replace(_audit(customers), options=options))


def _leading(peers: Peers[Customers]) -> Customers:
    return replace(peers.samples[peers.own or next(iter(peers.samples))], peers=peers)


def _noting(customers: Customers, *notes: str) -> Customers:
    audit = _audit(customers)
    return replace(customers, audit=replace(audit, notes=(*notes, *audit.notes)))


def _audit(customers: Customers) -> Audit:
    assert customers.audit is not None
    return customers.audit
