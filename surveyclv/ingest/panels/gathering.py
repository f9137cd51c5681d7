"""Reading each brand and wave of a survey, and returning one of them with the rest as its peers."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from datetime import date
from typing import TypeAlias

from surveyclv.data.audit import Audit
from surveyclv.data.customers import Customers
from surveyclv.data.panel import brand_peers, wave_peers
from surveyclv.data.peers import Peers
from surveyclv.errors import InputError, name_some
from surveyclv.ingest.options import ReadOptions
from surveyclv.ingest.panels.grids import grid_tables
from surveyclv.ingest.panels.stacked import stacked_tables
from surveyclv.ingest.panels.waves import wave_tables
from surveyclv.ingest.table import Table
from surveyclv.ingest.text import name_key, quote
from surveyclv.options import option

Reader: TypeAlias = Callable[[Table], Customers]

_MOST_NAMES_SHOWN = 12
_CLOSEST_WAVES = 28


def read_samples(table: Table, read: Reader) -> Customers:
    """Return a survey's customers. `read` reads a table that holds one sample."""
    if not (waves := wave_tables(table)):
        return _read_brands(table, read, table.options)
    each = {}
    for name, wave in waves.items():
        try:
            each[name] = _read_brands(wave, read, table.options)
        except InputError as error:
            raise InputError(f"In the wave {quote(name)}: {error}") from None
    return gather(each)


def first_sample(table: Table) -> tuple[Table, list[str]]:
    """Return the table of one brand and wave, to stand for them all, and the brands' names."""
    *_, latest = table, *wave_tables(table).values()
    tables = _brand_tables(latest)
    own = _own_brand(latest, list(tables))
    return tables[own] if own else next(iter(tables.values()), latest), list(tables)


def _brand_tables(table: Table) -> dict[str, Table]:
    """Return a table for each brand, or none if the survey is about one."""
    return stacked_tables(table) or ({} if table.options.brand_column else grid_tables(table))


def gather(waves: Mapping[str, Customers]) -> Customers:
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
    notes = [f"There are {len(waves)} waves: {_listed(waves)}. The latest is {quote(latest)}."]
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


def _read_brands(table: Table, read: Reader, given: ReadOptions) -> Customers:
    tables = _brand_tables(table)
    own = _own_brand(table, list(tables))
    if len(tables) < 2:
        return _as_given(read(next(iter(tables.values()), table)), table, given)
    samples: dict[str, Customers] = {}
    unread: dict[str, str] = {}
    for name, part in tables.items():
        if own not in (None, name):  # The other brands may well be older.
            part.options = replace(part.options, opened=None, records_start=None)
        try:
            samples[name] = _as_given(read(part), part, given)
        except InputError as error:
            if name == own or len(unread) == len(tables) - 1:
                raise
            unread[name] = str(error)
    notes = [f"There are {len(tables)} brands: {_listed(tables)}."]
    notes += [f"{quote(name)} has no figures: {reason}" for name, reason in unread.items()]
    samples = {
        name: _noting(customers, f"These rows and answers are those for {quote(name)}.", *notes)
        for name, customers in samples.items()
    }
    return _leading(Peers("brand", samples, own, unread))


def _own_brand(table: Table, names: list[str]) -> str | None:
    """Return the name that `--brand` gives in full, or that it alone begins."""
    if (wanted := table.options.brand) is None:
        return None
    if not names:
        raise table.error(
            f"{option('brand', quote(wanted))} is for a survey of several brands, and none were "
            f"found. If a column names them, give {option('brand_column')}. Otherwise leave "
            f"{option('brand')} out."
        )
    key = name_key(wanted)
    found = [name for name in names if name_key(name) == key]
    found = found or [name for name in names if name_key(name).startswith(key)]
    if len(found) != 1:
        raise table.error(f"{option('brand', quote(wanted))} must be one of {_listed(names)}.")
    return found[0]


def _leading(peers: Peers[Customers]) -> Customers:
    return replace(peers.samples[peers.own or next(iter(peers.samples))], peers=peers)


def _as_given(customers: Customers, table: Table, given: ReadOptions) -> Customers:
    """Return the customers with the user's options and headings in the audit, not made-up ones."""
    audit = _audit(customers)
    if table.options is given:
        return customers
    options = replace(given, opened=table.options.opened).as_typed()
    written = {column.heading: column.written for column in table.columns if column.written}
    columns = {role: written.get(heading, heading) for role, heading in audit.columns.items()}
    return replace(customers, audit=replace(audit, options=options, columns=columns))


def _noting(customers: Customers, *notes: str) -> Customers:
    audit = _audit(customers)
    return replace(customers, audit=replace(audit, notes=(*notes, *audit.notes)))


def _audit(customers: Customers) -> Audit:
    assert customers.audit is not None
    return customers.audit


def _listed(names: Iterable[str]) -> str:
    return name_some(list(names), _MOST_NAMES_SHOWN, quote)
