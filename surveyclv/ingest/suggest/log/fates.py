"""What a status says became of an order."""

from collections import Counter
from collections.abc import Iterable, Sequence

from surveyclv.ingest.mapping.log import BLANK, Fate
from surveyclv.ingest.suggest.parse import Wording
from surveyclv.ingest.suggest.terms import terms_of
from surveyclv.ingest.text import is_missing

_OF_A_STATUS = frozenset(
    {
        *("paid", "delivered", "done", "under_way", "credit", "pending", "cancelled", "failed"),
        *("reversed", "deleted", "test_mode", "refund", "also_a_ticket", "refunded", "partial"),
        *("not", "no", "no_sale", "outgoing", "fee", "order", "invoice", "transaction", "payment"),
        *("won", "sales", "customer", "total", "id", "filler", "bare", "alone"),
    }
)
_LONGEST_CODE = 2
# The first pattern that a label fits gives its fate.
_PATTERNS = (
    ("pending no_sale", Fate.UNPAID),
    ("no_sale", Fate.NO_SALE),
    ("not refund|refunded|cancelled|reversed|delivered", Fate.PAID),
    ("partial paid|refund|refunded|delivered|cancelled", Fate.PAID),
    # A refund that is only asked for, or was turned down, leaves the sale standing.
    ("refund pending|failed|cancelled|under_way", Fate.PAID),
    ("reversed", Fate.REVERSED),
    ("cancelled|failed", Fate.CANCELLED),
    ("refunded", Fate.REFUNDED),
    ("fee", Fate.PAID_IF_POSITIVE),
    ("refund", Fate.REFUND),
    ("pending shipping|delivered", Fate.PAID),
    ("pending", Fate.UNPAID),
    ("not paid|done|payment", Fate.UNPAID),
    ("outgoing", Fate.PAID_IF_POSITIVE),
    ("paid|delivered|done|under_way|credit", Fate.PAID),
    ("order|invoice|transaction|payment|sales|created !id !yes", Fate.PAID),
)


def read_labels(
    heading: str, tally: Counter[str], statuses: Sequence[str]
) -> tuple[dict[str, Fate], list[str]]:
    """Return each label's fate by its words, and the unknown ones that may be no sales.

    `statuses` are the headings of the columns of statuses. Any other column tells kinds apart.
    """
    labels, about = [label for label, _ in tally.most_common()], terms_of(heading)
    fates = {
        label: fate_of(label, heading) if heading in statuses or _is_whole(label) else Fate.UNKNOWN
        for label in labels
    }
    if is_tick(marks := [label for label in labels if label != BLANK]):
        fates[marks[0]] = fate_of("yes", heading)
    if any(terms_of(label).has("won") for label in labels):
        # Of a pipeline's deals, only those that were won are sales.
        open_ones = (x for x in marks if fates[x] <= Fate.UNKNOWN and not terms_of(x).has("won"))
        fates |= dict.fromkeys(open_ones, Fate.UNKNOWN)
    fates |= ledger_fates(heading, labels)

    unknown = [label for label in labels if fates[label] is Fate.UNKNOWN and label != BLANK]
    of_payment = [each for each in statuses if terms_of(each).has("payment")]
    is_final = heading in of_payment or about.has("ledger_side") or are_modes(labels, heading)
    if of_payment and not is_final:
        # Whether it was paid for is for the payment's own status to say.
        fates |= {label: Fate.PAID for label in labels if fates[label] is Fate.UNPAID}
        unknown = []
    elif about.fits("type alone") and all(x.isalpha() and len(x) <= _LONGEST_CODE for x in marks):
        unknown = unknown[1:]  # A ledger's codes, such as SI and SR, may count each sale twice.
    elif not _may_hide_unsold(heading, labels[0], statuses):
        # "Refund, damaged" may be one, though "Return flight" is not.
        unknown = [x for x in unknown if fate_of(x.split()[0], "") >= Fate.REFUNDED]
    elif labels[0] in unknown and Fate.PAID not in fates.values():
        unknown.remove(labels[0])
    return {x: Fate.PAID if fate is Fate.UNKNOWN else fate for x, fate in fates.items()}, unknown


def ledger_fates(heading: str, labels: Sequence[str]) -> dict[str, Fate]:
    """Return a ledger's credits, and its payments, which settle invoices that already count."""
    about, said = terms_of(heading), {label: terms_of(label) for label in labels}
    if about.has("payment") or not any(each.fits("invoice alone") for each in said.values()):
        return {}
    patterns = {"payment alone": Fate.NO_SALE, "credit alone": Fate.REFUND}
    if not about.has("status"):  # As a status, "Payment received" is said of the sale itself.
        patterns["payment done|paid|customer|invoice bare !refund"] = Fate.NO_SALE
    return {x: fate for each, fate in patterns.items() for x in labels if said[x].fits(each)}


def _is_whole(label: str) -> bool:
    """Return whether a label says nothing but a fate. An eye test is no test."""
    said = terms_of(label)
    return said.has("alone") or (said.has("bare") and said.cues <= _OF_A_STATUS)


def _may_hide_unsold(heading: str, usual: str, statuses: Sequence[str]) -> bool:
    """Return whether an unknown label may be no sale: a status, or one set against "Sale"."""
    about, said = terms_of(heading), terms_of(usual)
    is_only = len(statuses) == 1 and (says_completed(usual) or not about.cues - {"alone"})
    if heading in statuses and (is_only or about.has("status", "done", "ledger_side")):
        return True
    is_of_documents = about.fits("invoice alone") or about.fits("type invoice !payment")
    is_of_kinds = about.fits("type !payment") and said.fits("transaction|sales alone")
    return is_of_kinds or (is_of_documents and said.fits("invoice alone"))


def fate_of(label: str, heading: str) -> Fate:
    """Return what a label means under a heading, such as "Status", "Is refunded" or "Paid"."""
    if label == BLANK or is_missing(label):
        return Fate.PAID
    about = terms_of(heading)
    if about.has("ledger_side"):
        return Fate.UNKNOWN
    if (answer := yes_or_no(label)) is not None:
        fate = _fate_in(about) if about.has("bare") else Fate.UNKNOWN
        if about.fits("paid bare !not") or about.fits("done payment|transaction bare !not"):
            return Fate.PAID if answer else Fate.UNPAID
        if about.fits("done bare !not !refund !shipping"):
            return Fate.PAID if answer else Fate.UNKNOWN
        if fate in (Fate.REFUND, Fate.REFUNDED, Fate.UNPAID, Fate.CANCELLED, Fate.REVERSED):
            return fate if answer else Fate.PAID
        return Fate.UNKNOWN
    said = terms_of(label)
    fate = _fate_in(said)
    if about.has("refund", "refunded"):
        is_done = fate in (Fate.REFUND, Fate.REFUNDED) or said.fits("done|paid !not")
        return Fate.REFUNDED if is_done else Fate.PAID
    if about.has("shipping") and not (fate is Fate.REFUNDED or said.has("cancelled")):
        return Fate.PAID
    return fate


def _fate_in(said: Wording) -> Fate:
    return next((fate for pattern, fate in _PATTERNS if said.fits(pattern)), Fate.UNKNOWN)


def says_completed(label: str) -> bool:
    """Return whether a label is such as "Paid" or "Attended", so that the others may not be."""
    return terms_of(label).fits("paid|done alone")


def names_a_test_account(label: str) -> bool:
    return terms_of(label).fits("test_mode customer|holder bare")


def are_modes(labels: Sequence[str], heading: str) -> bool:
    """Return whether labels tell real rows from tests. "Test" beside "control" is real."""
    if any(map(names_a_test_account, labels)):
        others = (label for label in labels if not names_a_test_account(label))
        return all(fate_of(label, "") <= Fate.UNKNOWN for label in others)
    said = [terms_of(label) for label in labels]
    has_both = all(any(s.fits(f"{cue} alone") for s in said) for cue in ("live_mode", "test_mode"))
    return has_both or (terms_of(heading).fits("live_mode bare") and is_flag(filter(None, labels)))


def is_flag(labels: Iterable[str]) -> bool:
    """Return whether every label is a yes or a no."""
    return all(yes_or_no(label) is not None for label in labels)


def is_tick(labels: Sequence[str]) -> bool:
    """Return whether a column has only one mark, such as an x, which then means yes."""
    return len(labels) == 1 and len(labels[0]) == 1 and yes_or_no(labels[0]) is None


def yes_or_no(label: str) -> bool | None:
    """Return whether a label is a yes or a no, and None if it is neither."""
    if (digit := label.removesuffix(".0")) in ("0", "1"):
        return digit == "1"
    said = terms_of(label)
    return said.has("yes") if label.isalpha() and said.fits("yes|no alone") else None
