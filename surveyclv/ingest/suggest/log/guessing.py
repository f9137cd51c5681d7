"""A log's suggested mapping, with a question for each doubt that matters."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from surveyclv.errors import InputError
from surveyclv.ingest.apply.log.rows import orders_of
from surveyclv.ingest.currency import per_unit
from surveyclv.ingest.dates import orders_that_fit
from surveyclv.ingest.mapping.log import LogMapping
from surveyclv.ingest.mapping.questions import Choice, Question
from surveyclv.ingest.numbers import evident_decimal
from surveyclv.ingest.suggest.choices import date_order_question
from surveyclv.ingest.suggest.log.deductions import guess_deductions
from surveyclv.ingest.suggest.log.draft import LogDraft
from surveyclv.ingest.suggest.log.keys import guess_keys, guess_order_details, require_keys
from surveyclv.ingest.suggest.log.money import guess_money
from surveyclv.ingest.suggest.log.presets import enter_preset, preset_for
from surveyclv.ingest.suggest.log.repeats import guess_repeats
from surveyclv.ingest.suggest.log.statuses import guess_statuses
from surveyclv.ingest.suggest.sample import sample_of
from surveyclv.ingest.suggest.stakes import Size
from surveyclv.ingest.table import Table


def suggest_log(table: Table) -> LogMapping:
    draft = _guess(table, sample_of(table))
    mapping = draft.mapping()
    return replace(mapping, questions=(*mapping.questions, *_worth_asking(draft)))


def _guess(table: Table, sample: Table) -> LogDraft:
    draft = LogDraft(table, sample)
    if preset := preset_for(sample):
        enter_preset(draft, preset)
    guess_keys(draft)
    if require_keys(draft):
        guess_order_details(draft)
        guess_money(draft)
        guess_notation(draft)
        guess_statuses(draft)
        guess_deductions(draft)
        guess_repeats(draft)
    return draft


def _worth_asking(draft: LogDraft) -> list[Question]:
    """Return the doubts in which another answer moves the totals, alone or with the others'."""
    if not draft.doubts:
        return []
    # A question that must be asked anyway should not hide the rest.
    assumed = [question.choices[0] for question in draft.questions if question.choices]
    if (guessed := _size(draft, assumed)) is None:
        return draft.doubts

    def effect_of(*choices: Choice) -> str:
        other = _size(draft, [*assumed, *choices])
        return "" if other is None else guessed.effect_of(other)

    asked: list[Question] = []
    slight: list[Question] = []
    for doubt in draft.doubts:
        first, *others = doubt.choices
        others = [choice._replace(effect=effect_of(choice)) for choice in others]
        weighed = doubt._replace(choices=(first._replace(effect="the guess"), *others))
        (asked if any(choice.effect for choice in others) else slight).append(weighed)
    return asked + slight if slight[1:] and effect_of(*(d.choices[1] for d in slight)) else asked


def _size(draft: LogDraft, choices: Sequence[Choice]) -> Size | None:
    """Return what the sample comes to with these options typed, or None if it cannot be read so."""
    options = draft.options
    for choice in choices:
        options = options.also(choice.keyword, choice.typed)
    try:
        orders, _ = orders_of(*_guess(draft.table, replace(draft.sample, options=options)).trial())
    except InputError:
        return None
    buyers = orders.purchases().customer
    return Size(len(np.unique(buyers)), len(buyers), float(np.nansum(orders.amount)))


def guess_notation(draft: LogDraft) -> None:
    """Enter what the whole file shows, and five of its rows might not."""
    if draft.options.date_order is None:
        _guess_date_order(draft)
    if (money := draft.money) is None:
        return
    draft.entries["decimal"] = evident_decimal(money)
    account = draft.sample.draft()
    if (divisor := per_unit(account, money)) != 1:
        draft.entries["scale"] = 1 / divisor
        draft.notes += account.notes


def _guess_date_order(draft: LogDraft) -> None:
    date = draft.columns["date"]
    if len(fitting := orders_that_fit(draft.sample, date)) > 1:
        fitting = orders_that_fit(draft.table, draft.whole(date))
    usual = draft.entries.pop("date_order", None)
    if usual in fitting or len(fitting) == 1:
        draft.entries["date_order"] = usual if usual in fitting else next(iter(fitting))
    elif fitting:
        draft.questions.append(date_order_question(date, fitting))
