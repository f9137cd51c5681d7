"""The columns beside the answers that say who answered and when, and how values are written."""

from dataclasses import replace

from surveyclv.ingest.apply.survey.identities import holds_personal_ids
from surveyclv.ingest.currency import per_unit
from surveyclv.ingest.dates import orders_that_fit
from surveyclv.ingest.layouts import PLAIN, layout_named
from surveyclv.ingest.numbers import evident_decimal
from surveyclv.ingest.options import DateOrder
from surveyclv.ingest.suggest.choices import date_order_question
from surveyclv.ingest.suggest.log.money import find_currency
from surveyclv.ingest.suggest.roles.catalogue import ID, QUESTIONS, RESPONSE_DATE, WEIGHT
from surveyclv.ingest.suggest.roles.finding import MOST_CANDIDATES, best_match, candidates
from surveyclv.ingest.suggest.roles.role import Strength
from surveyclv.ingest.suggest.sample import sample_of
from surveyclv.ingest.suggest.survey.draft import Draft
from surveyclv.ingest.table import Column
from surveyclv.ingest.text import name_key, quote
from surveyclv.questionnaire.definition import TIME_ROLES


def find_identities(draft: Draft) -> None:
    """Take the ID, the weight and the dates of the responses."""
    table, layout = draft.table, layout_named(draft.table.layout)
    keys = map(name_key, () if table.options.date_column or layout is PLAIN else layout.dates)
    stamps = [c for key in keys for c in table.columns if c.is_metadata and key in c.keys]
    draft.take("date", *dict.fromkeys(stamps))
    matches = {
        "customer": best_match(table, ID, named=table.named(*layout.ids)),
        "weight": best_match(table, WEIGHT),
        "date": None if stamps else best_match(table, RESPONSE_DATE),
    }
    for role, match in matches.items():
        if match is None:
            continue
        column = match.column
        if role == "date" and match.reading.objection and match.strength is not Strength.NAMED:
            objection = match.reading.objection
            draft.note(f"{quote(column.heading)} is not used to date the responses: {objection}.")
            continue
        draft.take(role, column)
        if match.ties:
            choices = (draft.choice(role, c, quote(c.heading)) for c in (column, *match.ties))
            draft.ask(("columns", role), f"Several columns could be the {role}. Which is?", choices)
        if role == "customer" and draft.mapping.ids != "shown":
            draft.enter(ids="personal" if holds_personal_ids(table, column) else "codes")
    if layout is not PLAIN:
        preset = {("columns", "customer"): "preset", ("columns", "date"): "preset"}
        draft.enter(origins=preset | draft.mapping.origins)
    if draft.mapping.has("date"):
        _enter_order(
            draft, [matches["date"].column] if matches["date"] else stamps[:1], "stamp_order"
        )


def find_date_orders(draft: Draft) -> None:
    """Enter the order of day and month in the columns that may hold the dates of purchases."""
    table = draft.table
    columns = [
        column
        for role in TIME_ROLES
        for column in draft.named(role)
        or draft.columns_asking(role)
        or candidates(table, QUESTIONS[role], Strength.NAMED, Strength.WORDED)
    ]
    _enter_order(draft, columns[:MOST_CANDIDATES], "date_order")


def find_notation(draft: Draft) -> None:
    """Enter how the answers write dates and money, which a few rows might not show."""
    times = [answers for answers in draft.asked.among(*TIME_ROLES) if answers.dates]
    _enter_order(draft, [answers.column for answers in times], "date_order")
    stamps, usual = draft.mapping.stamp_order, draft.mapping.date_order
    draft.enter(
        date_order=usual or (None if times else stamps),
        stamp_order=stamps if times and stamps != usual else None,
        whole_months=tuple(each.role for each in times if each.dates and each.dates.are_months),
    )
    if "spend" not in draft.answers:
        return
    money, account = draft.answers["spend"].column, draft.table.draft()
    draft.enter(decimal=draft.mapping.decimal or evident_decimal(money))
    if (divisor := per_unit(account, money)) != 1:
        draft.enter(scale=1 / divisor)
        draft.note(*account.notes)
    sample, named = sample_of(account), draft.named("currency")
    if named is None and (found := find_currency(sample, money)):
        named = [account.columns[sample.columns.index(found)]]
    if named and not draft.mapping.has("currency"):
        draft.take("currency", *named)


def _enter_order(draft: Draft, columns: list[Column], entry: str) -> None:
    """Enter the order that fits all the columns, or ask for it and carry on with any."""
    table = draft.table
    if table.options.date_order:
        return
    fitting = {column: orders for column in columns if (orders := orders_that_fit(table, column))}
    common: list[DateOrder] = [
        o for o in next(iter(fitting.values()), ()) if all(o in each for each in fitting.values())
    ]
    if entry == "stamp_order" and table.stamp_order in common and columns[0].is_metadata:
        common = [table.stamp_order]
    if len(common) > 1:
        column, orders = next(iter(fitting.items()))
        draft.ask(*date_order_question(column, {order: orders[order] for order in common}))
    if common:
        draft.enter(**{entry: common[0] if len(common) == 1 else None})
    if common and (entry == "date_order" or len(common) > 1):
        table.options = replace(table.options, date_order=common[0])
