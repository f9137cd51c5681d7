"""The audit's account of a log's statuses."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from surveyclv.ingest.apply.log.statuses import Status
from surveyclv.ingest.mapping.log import BLANK, Fate
from surveyclv.ingest.text import quote
from surveyclv.options import option

_OUTCOMES = {
    Fate.PAID: "counted",
    Fate.UNKNOWN: "not in the mapping, and counted",
    Fate.PAID_IF_POSITIVE: "counted where money comes in",
    Fate.REFUNDED: "counted, less the refund",
    Fate.REFUND: "taken as refunds",
    Fate.REFUND_IF_NEGATIVE: "taken as refunds",
}


def list_statuses(tally: Counter[Status]) -> Iterator[str]:
    """Return a sentence for each column of statuses, with every status, its rows and its fate."""
    columns: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for status in sorted(tally, key=lambda each: (min(each.fate, Fate.UNPAID), -tally[each], each)):
        outcome = _OUTCOMES.get(status.fate, "left out")
        columns[status.heading][outcome].append(f"{quote(status.label)} ({tally[status]:,})")
    for heading, outcomes in sorted(columns.items()):
        own = [status for status in tally if status.heading == heading]
        if any(status.label != BLANK for status in own):
            listed = "; ".join(f"{', '.join(each)} {fate}" for fate, each in outcomes.items())
            has_unpaid = any(status.fate is Fate.UNPAID for status in own)
            remedy = f" To count another, give {option('paid_status')}." * has_unpaid
            yield f"Rows by {quote(heading)}: {listed}.{remedy}"
