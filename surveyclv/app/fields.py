"""The library's options as a page asks them: a label, a hint and any choices for each keyword."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

from surveyclv.ingest.mapping.questions import Choice
from surveyclv.ingest.options import DECLARED, NO_COLUMN

Key: TypeAlias = tuple[str, ...]
"""A keyword, and then any role, label or entry that the answer is about."""

EDIT, FORM = "edit", "form"
"""What begins the key of an entry of the mapping, and of an answer about a survey to be run."""
BOOKS = ("books_columns", "books_settings")
TERMS = ("margin", "acquisition_cost", "discount", "target_return", "new_customers", "business")
"""The assumptions that need no new fit."""
# The others name a file or a server, which nothing typed on the page may do.
READING = tuple(
    n for n in DECLARED if n not in ("mapping", "signups", "questionnaire", "scheduler")
)
NUMBERS = (
    *("customer_count", "active_customers", "population", "new_customers"),
    *("orders_last_year", "revenue_last_year"),
)
SHARES = ("margin", "discount", "tax", "retention", "growth")
PLAIN_ROLES = {
    "x": "Repeat purchases",
    "t_x": "Time to the last purchase",
    "T": "Time since the first purchase",
    "id": "Customer",
    "first": "First purchase",
    "last": "Last purchase",
    "age": "Age",
    "less": "To take off",
}


class Control(NamedTuple):
    """One thing to type or to choose."""

    key: Key
    label: str
    hint: str = ""
    choices: Mapping[str, str] | None = None
    """Words for each value. That of "" stands for no answer."""
    guess: str = ""
    """What is used while there is no answer."""
    is_date: bool = False


def _asked(keyword: str, label: str, hint: str = "", **more: object) -> tuple[str, Control]:
    return keyword, Control((keyword,), label, hint, **more)  # type: ignore[arg-type]


def _chosen(keyword: str, label: str, hint: str = "", /, **words: str) -> tuple[str, Control]:
    choices = {value.replace("_", "-"): text for value, text in words.items()}
    return keyword, Control((keyword,), label, hint, choices)


RECRUITED = {
    "list": "Everyone who ever bought, or a fair sample of them",
    "mailing": "A mailing list, loyalty scheme or social feed",
    "current": "Only those who still buy",
    "purchase": "People as they bought, at the till or checkout",
    "records": "Nobody: these are our own records",
}
FIELDS = dict(
    [
        _chosen(
            "kind",
            "Kind of file",
            survey="A survey or a list of customers",
            log="An order log",
            periods="A column for each year or month",
            subscriptions="Subscriptions, with start and end dates",
            cohorts="Survivors of each cohort",
            summary="A summary: frequency, recency and age",
            rfm="An RFM table",
            customers="A customer table from surveyclv",
        ),
        _asked(
            "as_of",
            "Date of the data",
            "The day of the survey, or the last day of the records.",
            is_date=True,
        ),
        _asked(
            "opened",
            "Opening day",
            "The first day that anyone could buy. Roughly will do.",
            is_date=True,
        ),
        _asked("records_start", "First day of complete records", is_date=True),
        _chosen(
            "period",
            "Customers pay by the",
            "For donors and subscribers.",
            none="No period: they buy on any day",
            month="Month",
            quarter="Quarter",
            year="Year",
        ),
        _asked(
            "closed",
            "Days when you were closed",
            "Such as 2020-03-23..2020-06-14, with commas between several.",
        ),
        _chosen("unit", "Times are counted in", day="Days", week="Weeks", month="Months"),
        _chosen(
            "spend_is",
            "The money is",
            mean="The mean purchase",
            total="The total of all purchases",
            repeats="The total without the first",
        ),
        _asked(
            "screened",
            "Only those who bought within",
            "If the file leaves out older buyers, such as 12 months.",
        ),
        _chosen(
            "recruited",
            "Who could answer",
            "Regulars answer more readily, so this can change the result a lot.",
            **RECRUITED,
        ),
        _asked("count_period", "The count of purchases covers", "Such as 12 months, or all."),
        _asked(
            "spend_period", "The spend covers", "One of: purchase, all, or a time such as 1 month."
        ),
        _asked(
            "tax",
            "Sales tax in the amounts",
            "If they include VAT or the like and your books do not, it is taken out.",
        ),
        _asked("by", "Compare groups by", "Each group gets its own figures."),
        _asked(
            "covariates",
            "Measure the effect of",
            "A trait that may bear on buying, leaving and spend.",
        ),
        _asked("brand", "Your brand"),
        _asked("where", "Rows to keep"),
        _chosen("amount_per", "An amount is for", order="The whole order", line="Its own row"),
        _chosen(
            "accept",
            "I have checked",
            "Goes on past one of our doubts.",
            ids="That each ID is one customer",
            gaps="That the gaps in sales are real",
            copies="That the repeated rows are real",
            amounts="That the amounts are right",
            statuses="That the statuses are right",
            sellers="That all rows are our sales",
        ),
        _asked("sheet", "Sheet of the workbook", "Its name, or * for all that are alike."),
        _chosen(
            "date_order",
            "Order of dates",
            dmy="Day, month, year",
            mdy="Month, day, year",
            ymd="Year, month, day",
        ),
        _chosen(
            "decimal", "Decimal mark", point="Point, as in 1,234.50", comma="Comma, as in 1.234,50"
        ),
        _asked("encoding", "Encoding of the text", "Only if letters look wrong, such as cp1251."),
        _asked("business", "Name of the business", "For the titles."),
        _asked(
            "margin", "Margin", "The share of a sale that you keep. Without it, money is revenue."
        ),
        _asked(
            "acquisition_cost",
            "Cost of winning a customer",
            "For the payback, and the cost of a plan.",
        ),
        _asked("discount", "Discount rate", "A year, after inflation.", guess="10"),
        _asked(
            "target_return", "Return to aim for", "Value as a multiple of that cost.", guess="3"
        ),
        _asked("new_customers", "New customers a year", "Leave it empty for today's rate."),
        _asked("spend", "Spend on one purchase", "Only if the file has none, or you know better."),
        _asked(
            "active_customers",
            "Customers in the last 12 months",
            "How many bought. It scales the totals.",
        ),
        _asked("customer_count", "Or customers ever", "Everyone who has bought, with the lapsed."),
        _asked(
            "population",
            "People whom the panel stands for",
            "Buyers or not, such as all adults in the country.",
        ),
        _asked("retention", "Customers kept each year", "These answers cannot show it."),
        _asked(
            "revenue_last_year",
            "Revenue in the last 12 months",
            "If you have no file of the books.",
        ),
        _asked("orders_last_year", "Orders in the last 12 months", "Likewise."),
        _asked(
            "growth", "Yearly growth in new customers", "Only if neither books nor answers show it."
        ),
        _asked(
            "horizon", "How far to forecast", "Five years are always given too.", guess="12 months"
        ),
        _asked("currency", "Currency", "A sign or a code, such as £ or CHF."),
        _chosen(
            "model",
            "Model",
            "For specialists.",
            pareto_nbd="Pareto/NBD",
            recency_only="Recency-only Pareto/NBD",
            interval="Interval-censored Pareto/NBD",
            bg_nbd="BG/NBD",
            mbg_nbd="MBG/NBD",
            bg_bb="BG/BB",
            subscription="Shifted beta-geometric",
        ),
        _chosen("prior", "Prior", weak="Weak", none="None"),
        _chosen("seasons", "Seasons", auto="As the data show", none="None"),
        _asked("regularity", "Regularity of buying", "From 1, at random, to 12, like clockwork."),
    ]
)
TERM_FIELDS = [FIELDS[name] for name in TERMS if name != "business"]
FORM_FIELDS = [
    Control(
        (FORM, "name"), "Name", "As customers know you. For several brands, put commas between."
    ),
    Control(
        (FORM, "kind"),
        "Kind of business",
        choices={
            "ordinary": "Bought a few times a year",
            "fast": "Bought most weeks",
            "slow": "Bought once a year or less",
            "visit": "A place that people visit",
            "donation": "A charity",
            "post-purchase": "Any, asking people as they buy",
            "current": "Any, asking only current customers",
            "minimal": "Any, adding two questions to a survey",
            "brands": "Several brands, asking a panel",
        },
        guess="ordinary",
    ),
    Control(
        (FORM, "buys_every"), "Time between purchases", "For a usual customer.", guess="3 months"
    ),
    Control((FORM, "stays"), "Time until half have left", "Of new customers.", guess="18 months"),
    Control(
        (FORM, "format"),
        "Survey tool",
        choices={
            "text": "Any: plain text to paste or print",
            "google-forms": "Google Forms",
            "qualtrics": "Qualtrics",
            "xlsform": "KoboToolbox or ODK",
        },
        guess="text",
    ),
]
_FILES = {
    "books": "a file of the books",
    "targets": "“Your plan”",
    "mapping": "a saved reading",
    "books_mapping": "a saved reading of the books",
    "signups": "a file of sign-up dates",
    "questionnaire": "questionnaire's file",
    "buys_every": "“Time between purchases”",
    "stays": "“Time until half have left”",
    "brands": "“Name”",
}


def is_settable(key: Key) -> bool:
    parts = 2 if key and key[0] in ("columns", "status", FORM, *BOOKS) else 1
    is_known = bool(key) and key[0] in (*FIELDS, *READING, *BOOKS, FORM)
    return (is_known and len(key) == parts) or (key[:1] == (EDIT,) and 1 < len(key) <= 4)


def in_words(name: str) -> str:
    """Return a role or an entry of a mapping as a label."""
    return PLAIN_ROLES.get(name) or name.replace("_", " ").capitalize()


def label_of(key: Key) -> str:
    """Return what an answer is about, in a list of them."""
    keyword, *rest = key
    if keyword in FIELDS:
        return FIELDS[keyword].label
    if keyword == "status" or rest[:1] == ["answers"]:
        return f"“{rest[-1]}”"
    whose = "Books: " * (keyword in BOOKS)
    return whose + ", ".join(map(in_words, rest or [keyword.removesuffix("_column")]))


def choice_in_words(choice: Choice) -> str:
    """Return what the button for one of a question's answers says."""
    if choice.keyword.endswith(("_column", "columns")):
        role = choice.keyword.removesuffix("_column")
        if role == choice.keyword:
            role = choice.typed.partition("=")[0]
        column = "no column" if choice.entry == NO_COLUMN else f"“{choice.entry}”"
        return f"{in_words(role)}: use {column}"
    field = FIELDS.get(choice.keyword)
    words = field.choices.get(choice.typed) if field and field.choices else None
    return words or choice.entry[:1].upper() + choice.entry[1:]


def as_field(keyword: str, values: list[str]) -> str:
    """Return an option as a message on the page names it: “Who could answer” as “Nobody…”."""
    if keyword in _FILES:
        return _FILES[keyword]
    value, name = values[0].strip('"') if values else "", keyword.removesuffix("_column")
    if keyword in ("columns", "status", *BOOKS):
        name, _, value = value.partition("=")
    words = f"“{name if keyword == 'status' else in_words(name)}”" if name else "the right column"
    if field := FIELDS.get(keyword):
        words, value = f"“{field.label}”", (field.choices or {}).get(value, value)
    elif keyword not in ("status", "books_settings") and name:
        words, value = f"the {words} box", "None" if value == NO_COLUMN else value
    # NAME and the like stand for whatever the user would type.
    return f"{words} as “{value}”" if value and not (value.isalpha() and value.isupper()) else words
