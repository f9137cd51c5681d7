"""Which kind of input a table is, and which of a workbook's sheets holds it."""

from __future__ import annotations

from collections.abc import Callable

from surveyclv.data.audit import PERIODIC, Kind
from surveyclv.ingest.answers.ranges import Range
from surveyclv.ingest.opening import open_table
from surveyclv.ingest.options import ReadOptions, Source
from surveyclv.ingest.suggest.log.recognition import has_repeat_orders, looks_like_orders
from surveyclv.ingest.suggest.periodic.cohorts import looks_like_cohorts
from surveyclv.ingest.suggest.periodic.stacked import refuse_a_row_for_each_period
from surveyclv.ingest.suggest.periodic.subscriptions import (
    last_like_subscriptions,
    looks_like_subscriptions,
)
from surveyclv.ingest.suggest.periodic.table import looks_like_periods
from surveyclv.ingest.suggest.roles.catalogue import LAST_PURCHASE
from surveyclv.ingest.suggest.roles.finding import find_all
from surveyclv.ingest.suggest.sample import sample_of
from surveyclv.ingest.suggest.summaries.recognition import (
    looks_like_customer_table,
    looks_like_rfm,
    looks_like_summary,
)
from surveyclv.ingest.suggest.survey.crosstabs import open_crosstab
from surveyclv.ingest.suggest.survey.recognition import (
    holds_answers,
    is_plainly_survey,
    may_be_survey,
    tells_of_buying,
)
from surveyclv.ingest.suggest.survey.subjects import has_question
from surveyclv.ingest.table import Table
from surveyclv.options import option


def open_input(source: Source, options: ReadOptions) -> Table:
    """Open an input. Of a workbook's sheets, take the one that a reader can read."""

    def is_readable(table: Table) -> bool:
        kind = _recognise(table)
        return holds_answers(table) if kind == "survey" else kind is not None

    table = open_table(source, options, is_readable)
    kind = options.kind if options.mapping else _recognise(table)
    may_be_crosstab = (options.kind or kind or "survey") == "survey"
    if may_be_crosstab and (crosstab := open_crosstab(source, table)):
        return crosstab
    if kind is None and table.sheet and options.sheet is None:
        return open_table(source, options, lambda table: _recognise(table) is not None)
    table.kind = kind
    return table


def kind_of(table: Table) -> Kind:
    if str(table.options.kind) == "books":
        raise table.error(f"the books are no customers. Give them as {option('books')}.")
    kind = table.options.kind or table.kind or _recognise(table)
    if not table.options.kind and kind in (None, "survey"):
        refuse_a_row_for_each_period(table)
    return kind or _presume(table)


def periodic_kind(table: Table) -> Kind | None:
    """Return the kind of a table that follows customers from period to period, if it is one."""
    given = table.options.kind
    kinds = (k for k in PERIODIC if given == k or (not given and _SIGNS[k](table)))
    return next(kinds, None)


def _recognise(table: Table) -> Kind | None:
    if table.options.kind is None and _has_only_a_logs_names(table):
        return "log"
    for kind, looks_like in _SIGNS.items():
        if table.options.kind in (None, kind) and looks_like(table):
            return kind
    return None


def _has_only_a_logs_names(table: Table) -> bool:
    """Return whether the headings are the manual's for a log, and no option gives them a role."""
    headings, options = {column.heading for column in table.columns}, table.options
    is_plain = headings - {"amount"} == {"customer_id", "date"}
    return is_plain and not (options.columns_named or options.questionnaire)


def _presume(table: Table) -> Kind:
    """Return the kind that the platform or the options point to, whose reader says the rest."""
    options = table.options
    if may_be_survey(table) or options.brand:
        return "survey"
    if options.unit or table.named("t_x", "recency"):
        return "summary"
    if options.amount_column or options.date_column or options.signups is not None:
        return "log"
    raise table.error(
        f"cannot tell what kind of data this is. {table.list_columns()}\nA survey must ask when "
        f"they last bought or how often they buy (name the question with {option('last_column')} "
        f"or {option('how_often_column')}), an order log needs customer_id and date "
        f"({option('id_column')}, {option('date_column')}), and a summary needs t_x and T "
        f"({option('t_x_column')}, {option('age_column')}). Donors may have a column for each "
        "year, and subscribers the dates on which they started and cancelled."
    )


def _is_survey(table: Table) -> bool:
    options = table.options
    if is_plainly_survey(table, options) or options.brand_column or options.wave_column:
        return True
    if not tells_of_buying(table):
        return False
    # A log may have such headings too, but its customers come again. So do a tracker's respondents.
    return not (looks_like_orders(table) and has_repeat_orders(table)) or _is_banded(table)


def _is_subscriptions(table: Table) -> bool:
    if not looks_like_subscriptions(table):
        return False
    # Orders are cancelled too, and so are the accounts of people who buy when they like.
    is_log = looks_like_orders(table) and has_repeat_orders(table)
    is_log = is_log and not last_like_subscriptions(table)
    return bool(table.options.kind) or not (is_log or has_question(table, "last_purchase"))


def _is_banded(table: Table) -> bool:
    """Return whether last purchases are given in bands of time, as no log has them."""
    sample = sample_of(table)
    found = (
        LAST_PURCHASE.read(sample, column).values for column in find_all(sample, LAST_PURCHASE)
    )
    claims = (label.claim for answers in found for label in answers.labels)
    return any(isinstance(claim, Range) and not claim.is_point for claim in claims)


# In order of recognition: a survey can also have a customer_id and a date, as a log does.
_SIGNS: dict[Kind, Callable[[Table], bool]] = {
    "customers": looks_like_customer_table,
    "summary": looks_like_summary,
    "rfm": looks_like_rfm,
    "cohorts": looks_like_cohorts,
    "periods": looks_like_periods,
    "subscriptions": _is_subscriptions,
    "survey": _is_survey,
    "log": looks_like_orders,
}
