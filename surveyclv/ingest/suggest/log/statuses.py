"""Guessing which columns say what became of an order, and what their labels mean."""

import glob
import re
from collections import Counter
from dataclasses import replace
from itertools import islice

import numpy as np

from surveyclv.arrays import Bools
from surveyclv.errors import name_some
from surveyclv.ingest.apply.log.copies import overlaps_in
from surveyclv.ingest.apply.log.rows import Census
from surveyclv.ingest.apply.log.statuses import labels_of
from surveyclv.ingest.dates import day_codes
from surveyclv.ingest.mapping.base import Origin
from surveyclv.ingest.mapping.log import (
    BLANK,
    Fate,
    FateName,
    Fates,
    LogMapping,
    fates_by,
    stated_fates,
)
from surveyclv.ingest.mapping.questions import Choice, Question
from surveyclv.ingest.numbers import numbers_in
from surveyclv.ingest.options import NO_COLUMN
from surveyclv.ingest.orders.record import has_opposite
from surveyclv.ingest.suggest.log import roles
from surveyclv.ingest.suggest.log.draft import LogDraft
from surveyclv.ingest.suggest.log.fates import are_modes, ledger_fates, read_labels
from surveyclv.ingest.suggest.log.values import MOST_STATUSES, says_refund
from surveyclv.ingest.suggest.roles.finding import find_all
from surveyclv.ingest.suggest.roles.role import Strength
from surveyclv.ingest.suggest.sample import key_codes, share_with_several
from surveyclv.ingest.suggest.terms import terms_of
from surveyclv.ingest.table import Column
from surveyclv.ingest.text import as_text, name_key, quote

_MOST_DOUBTS = 8
_FEWEST_ROWS = 20
_MOST_UNSOLD = 0.4
_NEARLY_ALL = 0.9
_SHORTEST_CREDIT = 5  # Days, assumed. A card or a transfer clears sooner.


def guess_statuses(draft: LogDraft) -> None:
    sample, stated = draft.sample, draft.stated("status")
    if draft.options.column_for("status") == NO_COLUMN:
        draft.statuses.clear()
    found, kinds = _find_columns(draft) if stated is None else ([*draft.statuses], [])
    found += filter(None, [draft.called("status", stated or NO_COLUMN)])
    found += _holding_stated_labels(draft, [*found, *kinds])
    for column in dict.fromkeys([*found, *kinds]):
        _guess_fates(draft, column, found)

    if (wanted := draft.stated("cancelled")) is not None:
        draft.cancelled += filter(None, [draft.called("cancelled", wanted)])
    else:
        marks = find_all(sample, roles.CANCEL_DATE, draft.taken)
        marks += [] if found else find_all(sample, roles.FAILURE, draft.taken)
        is_marked = {column: key_codes(draft.whole(column)) >= 0 for column in marks}
        draft.cancelled += [c for c in marks if not _is_set_aside(draft, c, is_marked[c])]
    if stated is None:
        _guess_remarks(draft)


def _is_signed(draft: LogDraft) -> bool:
    return draft.money is not None and bool((numbers_in(draft.sample, draft.money) < 0).any())


def _shows_refunds(draft: LogDraft) -> bool:
    return _is_signed(draft) or bool(find_all(draft.sample, roles.REFUND, draft.taken))


def _find_columns(draft: LogDraft) -> tuple[list[Column], list[Column]]:
    """Return the columns of statuses, and those that say what kind each row is."""
    sample, taken = draft.sample, [c for r, c in draft.columns.items() if r != "product"]
    found = find_all(sample, roles.STATUS, taken) or find_all(sample, roles.OUTCOME, taken)
    # A column of codes gives way to one that has their names.
    if any(terms_of(column.heading).fits("status !id") for column in found):
        found = [column for column in found if not terms_of(column.heading).has("id")]
    found += find_all(sample, roles.MODE, [*taken, *found])
    found += [] if _is_signed(draft) else find_all(sample, roles.LEDGER_SIDE, [*taken, *found])
    return found or _in_another_language(draft), find_all(sample, roles.TYPE, [*taken, *found])


def _in_another_language(draft: LogDraft) -> list[Column]:
    """Return the columns that would be statuses, in a log whose own headings are not known."""
    known = {"customer": roles.CUSTOMER, "date": roles.DATE}
    is_known = all(
        role.strength(draft.columns[r].heading) is Strength.WORDED for r, role in known.items()
    )
    if is_known and (draft.money is None or terms_of(draft.money.heading).cues - {"alone"}):
        return []
    keys, rows = key_codes(draft.columns["customer"]), np.arange(len(draft.sample))
    return [
        column
        for column in find_all(draft.sample, roles.FOREIGN_STATUS, draft.taken)
        # A customer's own traits do not change from one order to the next.
        if share_with_several(keys, key_codes(column)) > 0.05 * share_with_several(keys, rows)
    ]


def _holding_stated_labels(draft: LogDraft, found: list[Column]) -> list[Column]:
    """Return the columns with any status that the user names and those `found` lack."""

    def keys_in(column: Column) -> set[str]:
        return {name_key(as_text(value)) for value in draft.whole(column).distinct.values}

    if not (wanted := set(map(name_key, stated_fates(draft.options)))):
        return []
    wanted = wanted.difference(*map(keys_in, found))
    few = (c for c in draft.sample.columns if len(c.distinct.values) <= MOST_STATUSES)
    holding = (c for c in few if c not in draft.columns.values() and wanted & keys_in(c))
    return list(islice(holding, 1)) if wanted else []


def _guess_fates(draft: LogDraft, column: Column, statuses: list[Column]) -> None:
    """Enter the fate of every label in a column, and doubt those that the words do not settle."""
    codes, labels = labels_of(draft.table, draft.whole(column))
    rows = np.bincount(codes[draft.table.kept], minlength=len(labels))
    tally = +Counter(dict(zip(labels, rows.tolist(), strict=True)))
    if not tally:
        return
    fates, unknown = read_labels(column.heading, tally, [each.heading for each in statuses])
    awaited = [label for label, fate in fates.items() if fate is Fate.UNPAID]
    fates |= dict.fromkeys(_bring_no_money(draft, column, fates, unknown), Fate.UNPAID)
    unknown = [label for label in unknown if fates[label] is Fate.PAID]
    doubtful = unknown + _too_often_unsold(draft, column, statuses, fates, tally)
    doubtful += _receipts_for_invoices(draft, column, tally)
    if column not in statuses and not terms_of(column.heading).has("bare"):
        doubtful += [label for label, fate in fates.items() if fate >= Fate.REFUNDED]

    name, preset = draft.sample.name_of(column), draft.statuses.get(column, {})
    sources: dict[Origin, Fates] = {"preset": preset, "given": stated_fates(draft.options)}
    settled = set()
    for origin, source in sources.items():
        fate_of = fates_by(source)
        for label in [x for x in fates if x != BLANK and fate_of(x) is not Fate.UNKNOWN]:
            fates[label], draft.origins["statuses", name, label] = fate_of(label), origin
            settled.add(label)
    for label, is_recent in _not_yet_paid(draft, column, awaited).items():
        if fates[label] is Fate.UNPAID and draft.origins.get(("statuses", name, label)) != "given":
            fates[label] = Fate.PAID
            draft.origins.pop(("statuses", name, label), None)
            draft.notes.append(
                f"{quote(label)} is counted, since the latest sales are yet to be paid."
            )
            doubtful = [x for x in doubtful if x != label] + [label] * (not is_recent)
    if not (settled or are_modes(list(fates), column.heading)):
        is_marked = np.array([bool(fates.get(x)) or x in unknown for x in labels])[codes]
        is_rare = codes != rows.argmax()
        if _is_set_aside(draft, column, is_rare if is_marked.all() else is_marked):
            return

    is_of_sales = terms_of(column.heading).fits("type alone|transaction|order|invoice")
    if not (column in statuses or is_of_sales or unknown or any(fates.values())):
        return
    present = set(map(name_key, fates))
    spare = {x: fate for x, fate in preset.items() if "*" in x or name_key(x) not in present}
    draft.origins |= {("statuses", name, label): "preset" for label in spare}
    draft.statuses[column] = {x: fate.word for x, fate in fates.items() if x != BLANK} | spare
    if unknown := [label for label in unknown if label not in settled]:
        named = name_some(unknown, _MOST_DOUBTS, quote)
        draft.notes.append(f"Not understood under {quote(column.heading)}, and counted: {named}.")
    if not draft.options.accepts("statuses"):
        doubtful = [label for label in dict.fromkeys(doubtful) if label not in settled]
        draft.doubts += [question_on(name, x, fates[x], tally[x]) for x in doubtful[:_MOST_DOUBTS]]


def question_on(column: str, label: str, guess: Fate, rows: int) -> Question:
    fates: list[FateName] = [guess.word, "cancelled" if guess is Fate.PAID else "paid"]
    fates += ["refund"] * (guess is Fate.PAID)
    text = f"What does {quote(label)} mean under {quote(column)} ({rows:,} rows)?"
    choices = tuple(Choice(fate, "status", f"{label}={fate}") for fate in fates)
    return Question(("statuses", column, label), text, choices)


def _bring_no_money(
    draft: LogDraft, column: Column, fates: dict[str, Fate], among: list[str]
) -> list[str]:
    """Return the labels that never have an amount, where sales nearly always do."""
    if draft.money is None or not among:
        return []
    codes, labels = labels_of(draft.sample, column)
    has_money = np.abs(numbers_in(draft.sample, draft.money)) > 0
    is_sale = np.array([fates.get(x) is Fate.PAID and x not in among for x in labels])[codes]
    if np.count_nonzero(is_sale & has_money) <= _NEARLY_ALL * np.count_nonzero(is_sale):
        return []
    paid = np.bincount(codes, has_money, len(labels))
    return [label for label, rows in zip(labels, paid, strict=True) if label in among and not rows]


def _receipts_for_invoices(draft: LogDraft, column: Column, tally: Counter[str]) -> list[str]:
    """Return a second kind of document, such as "Receipt", if it repeats the first's sums."""
    kinds = [x for x, _ in tally.most_common(2) if terms_of(x).fits("invoice !payment !refund")]
    if draft.money is None or len(kinds) < 2 or tally[kinds[1]] < _FEWEST_ROWS:
        return []
    codes, labels = labels_of(draft.table, draft.whole(column))
    is_first, is_second = ((labels == kind)[codes] for kind in kinds)
    sums = numbers_in(draft.table, draft.whole(draft.money))
    keys = key_codes(draft.whole(draft.columns["customer"]))
    is_repeat = has_opposite(keys, np.where(is_first, -sums, sums), is_first) & (sums > 0)
    return kinds[1:] if is_repeat[is_second].mean() > _NEARLY_ALL else []


def _not_yet_paid(draft: LogDraft, column: Column, unpaid: list[str]) -> dict[str, bool]:
    """Return the unpaid labels that take over at the log's end, and whether most of each is there.

    The business then sells on credit, and without them its last weeks would be all but empty.
    """
    if not unpaid:
        return {}
    codes, labels = labels_of(draft.table, draft.whole(column))
    ago = draft.days_ago(draft.table, draft.whole(draft.columns["date"]))
    is_dated = ~np.isnan(ago)
    codes, ago = codes[is_dated], ago[is_dated].astype(int)
    lead = np.bincount(ago, np.where(np.isin(labels, unpaid), 1, -1)[codes], 1).cumsum()
    is_late = ago <= lead.argmax()
    if lead.argmax() < _SHORTEST_CREDIT or min(lead.max(), np.sum(~is_late)) < _FEWEST_ROWS / 2:
        return {}
    rows = {label: is_late[(labels == label)[codes]] for label in unpaid}
    return {label: bool(late.mean() > 0.5) for label, late in rows.items() if late.any()}


def _too_often_unsold(
    draft: LogDraft,
    column: Column,
    statuses: list[Column],
    fates: dict[str, Fate],
    tally: Counter[str],
) -> list[str]:
    """Return the labels that say "no sale" of too many rows, or of orders that were sent out."""
    if tally.total() < _FEWEST_ROWS:
        return []
    plain = (Fate.CANCELLED, Fate.NO_SALE) if terms_of(column.heading).has("status", "type") else ()
    suspects = [x for x, fate in fates.items() if fate >= Fate.REFUNDED and fate not in plain]
    found = [label for label in suspects if tally[label] > _MOST_UNSOLD * tally.total()]
    codes, labels = labels_of(draft.sample, column)
    for other in statuses:
        places, said = labels_of(draft.sample, other)
        is_sent = np.array([terms_of(x).fits("delivered !not") for x in said])[places]
        sent = zip(labels, np.bincount(codes, is_sent, len(labels)), strict=True)
        found += [x for x, rows in sent if fates.get(x) is Fate.UNPAID and rows > _FEWEST_ROWS]
    return found


def _is_set_aside(draft: LogDraft, column: Column, is_marked: Bools) -> bool:
    """Return whether a mark is on every order of some customers, as a subscription's end is."""
    is_of_orders = terms_of(column.heading).has("order", "invoice", "transaction", "payment")
    if is_of_orders or not is_marked.any():
        return False
    keys = key_codes(draft.whole(draft.columns["customer"]))
    date = draft.whole(draft.columns["date"])
    is_marked = is_marked & (keys >= 0)
    if np.isin(keys[is_marked], keys[~is_marked & date.is_filled]).any():
        return False
    marked = keys[is_marked]
    if share_with_several(marked, day_codes(date)[is_marked]) * len(np.unique(marked)) < 2.5:
        return False
    draft.notes.append(
        f"{quote(column.heading)} describes customers and not orders, so it is not used."
    )
    return True


def _guess_remarks(draft: LogDraft) -> None:
    """Enter a column of text that is all that tells a refund or a payment from a sale."""
    ledgers = find_all(draft.sample, roles.LEDGER_ENTRY, list(draft.statuses))
    if not ledgers and _shows_refunds(draft):
        return
    for column in (ledgers or find_all(draft.sample, roles.REMARK, list(draft.statuses)))[:1]:
        texts = map(as_text, draft.whole(column).distinct.values)
        kinds = {
            re.sub(r"\S*\d\S*", "*", glob.escape(text.strip())): text
            for text in (texts if ledgers else filter(says_refund, texts))
        }
        fates = ledger_fates(column.heading, list(kinds))
        fates |= {kind: Fate.REFUND for kind, text in kinds.items() if says_refund(text)}
        draft.statuses[column] = {kind: fate.word for kind, fate in fates.items()} | {"*": "paid"}
        name, stated = draft.sample.name_of(column), fates_by(stated_fates(draft.options))
        for kind in [x for x in fates if fates[x] is Fate.NO_SALE][:_MOST_DOUBTS]:
            if stated(kind) is Fate.UNKNOWN and not draft.options.accepts("statuses"):
                text = f"Does {quote(kind)} under {quote(name)} settle an invoice, or is it a sale?"
                choices = (Choice(fate, "status", f"{kind}={fate}") for fate in ("no sale", "paid"))
                draft.doubts.append(Question(("statuses", name, kind), text, tuple(choices)))


def amended(mapping: LogMapping, census: Census) -> LogMapping:
    """Return a mapping that was guessed from some of a log's rows, in the light of them all."""
    statuses = dict(mapping.statuses)
    for name, known in mapping.statuses.items():
        own = [each for each in census.statuses if name_key(each.heading) == name_key(name)]
        if new := [status.label for status in own if status.fate is Fate.UNKNOWN]:
            tally = Counter({status.label: census.statuses[status] for status in own})
            fates, doubtful = read_labels(name, tally, list(statuses))
            statuses[name] = known | {x: fates[x].word for x in new if x not in doubtful}
    return replace(mapping, statuses=statuses, overlaps=overlaps_in(census.times_exported))
