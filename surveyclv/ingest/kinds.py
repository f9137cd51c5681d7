"""Each kind of input, with the two halves of its reader."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from surveyclv.data.audit import Kind
from surveyclv.data.customers import Customers
from surveyclv.ingest.apply.periodic.cohorts import apply_cohorts
from surveyclv.ingest.apply.periodic.subscriptions import apply_subscriptions
from surveyclv.ingest.apply.periodic.table import apply_periods
from surveyclv.ingest.apply.summaries.customers import apply_customer_table
from surveyclv.ingest.apply.summaries.summary import apply_rfm, apply_summary
from surveyclv.ingest.apply.survey import apply_survey
from surveyclv.ingest.mapping.base import CycleMapping, Mapping, Origin
from surveyclv.ingest.mapping.loading import MAPPINGS
from surveyclv.ingest.mapping.questions import Key
from surveyclv.ingest.mapping.survey import SurveyMapping
from surveyclv.ingest.orders.reading import read_log
from surveyclv.ingest.suggest.cycles import are_donors
from surveyclv.ingest.suggest.log.guessing import suggest_log
from surveyclv.ingest.suggest.periodic.cohorts import suggest_cohorts
from surveyclv.ingest.suggest.periodic.subscriptions import suggest_subscriptions
from surveyclv.ingest.suggest.periodic.table import suggest_periods
from surveyclv.ingest.suggest.summaries import suggest_customer_table, suggest_rfm, suggest_summary
from surveyclv.ingest.suggest.survey import completed, suggest_survey
from surveyclv.ingest.table import Table
from surveyclv.ingest.text import quote
from surveyclv.options import option


class Reader(NamedTuple):
    suggest: Callable[[Table], Mapping]
    apply: Callable[[Table, Any], Customers]


READERS: dict[Kind, Reader] = {
    "customers": Reader(suggest_customer_table, apply_customer_table),
    "summary": Reader(suggest_summary, apply_summary),
    "rfm": Reader(suggest_rfm, apply_rfm),
    "periods": Reader(suggest_periods, apply_periods),
    "subscriptions": Reader(suggest_subscriptions, apply_subscriptions),
    "cohorts": Reader(suggest_cohorts, apply_cohorts),
    "survey": Reader(suggest_survey, apply_survey),
    "log": Reader(suggest_log, read_log),
}


def mapping_for(table: Table, kind: Kind) -> Mapping:
    """Return the user's mapping or else a suggested one, with their other options laid over it."""
    options = table.options
    options.check_applies(kind, table.source)
    MAPPINGS[kind].check_roles(list(options.columns or ()), option("columns"))
    if options.mapping is not None:
        given: Mapping = options.mapping.overridden_by(options)
        given = given.ignoring_what_is_new_in(table)
        return completed(table, given) if isinstance(given, SurveyMapping) else given
    mapping = READERS[kind].suggest(table.draft())
    origins: dict[Key, Origin] = {(): "guessed", **mapping.origins}
    mapping = replace(mapping, sheet=mapping.sheet or table.sheet, origins=origins)
    mapping = mapping.overridden_by(options)
    # Only its orders show whether a log has a period.
    if isinstance(mapping, CycleMapping) and (mapping.cycle or kind == "log") and are_donors(table):
        mapping = replace(mapping, donors=True)
    return mapping.ignoring_the_rest_of(table)


def with_traits_mapped(customers: Customers) -> Customers:
    """Return the customers with the grouping of their traits in the audit's mapping."""
    audit, by, covariates = customers.audit, customers.by_typed, customers.covariates_typed
    if not (audit and audit.mapping and (by or covariates)):
        return customers
    levels = {name: list(each) for name, each in customers.trait_levels.items()}
    traits = {"by": list(by), "covariates": list(covariates), "levels": levels}
    mapping = {
        name: value
        for name, value in {**audit.mapping, **traits}.items()
        if value or name not in traits
    }
    return replace(customers, audit=replace(audit, mapping=mapping))


def bound(table: Table, mapping: Mapping) -> Table:
    """Return the table, made ready to be read by a mapping that leaves no question open."""
    mapping.require_answers(table.source)
    table.options = replace(mapping.completing(table.options), kind=table.options.kind)
    table.mapping = mapping.as_data()
    table.notes += mapping.notes
    if isinstance(mapping, CycleMapping) and mapping.cycle and mapping.kind != "log":
        table.cycle = mapping.cycle
        table.notes.append(table.cycle.note(is_optional=mapping.kind == "survey"))
    if table.options.tax:
        table.notes.append(_tax_note(table, mapping))
    return table


def _tax_note(table: Table, mapping: Mapping) -> str:
    """Return what is done about sales tax, unless the rate has no amounts or a rival column."""
    rate = f"{100 * (table.options.tax or 0):g}%"
    if not (
        any(map(mapping.has, ("amount", "price", "spend"))) or getattr(mapping, "amounts", None)
    ):
        raise table.error(
            f"there are no amounts for {option('tax', rate)} to come out of. Leave it out, and "
            f"give any {option('spend')} and {option('books')} without tax."
        )
    for role in filter(mapping.has, ("tax", "tax_percent")):
        raise table.error(
            f"the tax in {quote(mapping.columns[role])} already comes off, so "
            f"{option('tax', rate)} would take it out twice. Leave that out, or give "
            f"{option('columns', f'{role}=none')}."
        )
    return (
        f"Sales tax of {rate} is taken out of every amount. Any books, costs and other sums that "
        "you give are taken to be without it."
    )
