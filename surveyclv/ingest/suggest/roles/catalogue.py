"""Every role that a survey's columns can have.

The cues are in the language files, and in suggest/parse.py those that are worked out.
"""

from functools import partial

from surveyclv.ingest.layouts import PLAIN
from surveyclv.ingest.suggest.roles import values
from surveyclv.ingest.suggest.roles.role import Role
from surveyclv.ingest.suggest.terms import terms_of

_SOMETHING_ELSE = ("unrelated", "hypothetical !typical")
_NEAREST_TO_BUYING = ("!indirect !hearsay", "us", "purchase", "visit")
_ELLIPTICAL = "bare !name !spend !how_much !number !is_first"
"""As in "And most recently?", which leaves its answers to show what is asked."""
_A_SALE = (
    "order|invoice|transaction bare !id|amount|value|total|spend|revenue|price|quantity|status|type"
    "|product|place|staff|trait|shipping|discount|refund"
)
_NO_SALES = (
    "!tax|discount|shipping|profit|fee|cost|refund|refunded|year_to_date|other_time|first|date|time"
    "|staff|place|trait|product|quantity|measure|id|status|type"
)

LAST_PURCHASE = Role(
    "last_purchase",
    partial(values.answers, "last_purchase"),
    names=("last_purchase",),
    wordings=(
        "when|how_long last buy !first !indirect",
        "name|dated last buy !first !spend !purchases",
        "name greatest when buy",
    ),
    hints=("when|how_long last !first !name", f"last !first {_ELLIPTICAL}"),
    terms=(f"latest {_A_SALE}",),
    against=(*_SOMETHING_ELSE, "often|how_many"),
    prefers=_NEAREST_TO_BUYING,
)
FIRST_PURCHASE = Role(
    "first_purchase",
    partial(values.answers, "first_purchase"),
    names=("first_purchase",),
    wordings=(
        "when first buy !last !indirect",
        "how_long buy !last !indirect",
        "name|dated first buy !last !spend !is_first",
        "name least when buy",
        "name how_long bare",
    ),
    hints=("when first !last !name", "how_long !last", f"first !last {_ELLIPTICAL}"),
    terms=(f"first {_A_SALE}",),
    against=(*_SOMETHING_ELSE, "often|how_many|more_than_once"),
    prefers=_NEAREST_TO_BUYING,
)
HOW_OFTEN = Role(
    "how_often",
    partial(values.answers, "how_often"),
    names=("how_often",),
    wordings=(
        "often|frequency|how_many buy|bare !indirect",
        "number purchases rate",
        "name purchase|visit rate bare !spend",
    ),
    hints=("often|frequency|how_many", "!when !how_long !spend"),
    against=(*_SOMETHING_ELSE, "previous !before_today", "contract !often"),
    prefers=(*_NEAREST_TO_BUYING, "often|frequency"),
)
COUNT = Role(
    "count",
    partial(values.answers, "count"),
    names=("count",),
    wordings=(
        "how_many|often buy !indirect",
        "frequency buy window",
        "number purchases plain",
        "name purchases bare",
        "purchases bare window !ever !spend !how_much",
    ),
    hints=("how_many|often", "number purchases"),
    against=(*_SOMETHING_ELSE, "when", "rate", "spend !how_many !often !purchases"),
    prefers=(*_NEAREST_TO_BUYING, "window"),
)
REPEAT = Role(
    "repeat",
    partial(values.answers, "repeat"),
    names=("repeat",),
    wordings=(
        "more_than_once buy|name|bare",
        "is_first buy|name|bare",
        "ever buy before_today",
    ),
    hints=("name first buy bare",),
    against=(*_SOMETHING_ELSE, "when|how_long|how_many|often|how"),
    prefers=_NEAREST_TO_BUYING,
)
SPEND = Role(
    "spend",
    partial(values.answers, "spend"),
    names=("spend",),
    wordings=("spend how_much|typical|each_time|rate", "spend name bare|in_all", "budget buy"),
    hints=("spend", "typical|each_time|how_much purchase|visit|us !name !how_many !often !number"),
    terms=(
        f"revenue|sales|spend bare !balance !ratio {_NO_SALES}",
        f"amount|value total bare !balance !ratio !order !transaction {_NO_SALES}",
        f"revenue|sales|spend lifetime bare {_NO_SALES}",
        f"ratio order|transaction currency_code|amount|value|sales bare {_NO_SALES}",
    ),
    against=(*_SOMETHING_ELSE, "not_money", "when", "name least|greatest"),
    prefers=("!hearsay", "us", "each_time", "typical", "buy"),
)
QUESTIONS = {
    role.name: role for role in (LAST_PURCHASE, HOW_OFTEN, FIRST_PURCHASE, COUNT, REPEAT, SPEND)
}
"""In the order in which they are looked for. The first that is found sets the subject."""

SCREENER = Role(
    "screener",
    values.choices,
    wordings=("ever buy !indirect !when !how_long !often !how_many !how_much",),
    hints=("",),
    against=("consent", *_SOMETHING_ELSE, "is_first|more_than_once"),
)
CHECK = Role("check", values.choices, wordings=("name check",))
"""A test of a response's quality, which it passed or failed."""
FAULT = Role("fault", values.choices, wordings=("name fault !check !buy",))
"""A mark on the responses that are not to be used."""
DISPOSITION = Role(
    "disposition",
    values.choices,
    wordings=("status !customer !holder !staff",),
    in_metadata=True,
    wording=terms_of,
)
"""How each interview ended."""
SOURCE = Role(
    "source",
    values.choices,
    wordings=("recruited how|source",),
    hints=("",),
    in_metadata=True,
)
WEIGHT = Role(
    "weight",
    values.weights,
    names=("survey_weight", "sample_weight", "sampling_weight"),
    wordings=("weight name",),
    against=("body|buy",),
)
RESPONDENTS = Role(
    "respondents",
    values.tallies,
    wordings=("people name bare", "people number"),
    hints=("tally name bare",),
    against=("percent", "purchases"),
    prefers=("!unweighted",),
)
ID = Role(
    "id",
    values.keys,
    names=(*PLAIN.ids, "cust"),
    wordings=("name person id bare !purchase|visit",),
    terms=("customer id bare !order|invoice|transaction|phone|place|type",),
)
RESPONSE_DATE = Role(
    "date",
    values.fieldwork,
    names=(*PLAIN.dates,),
    wordings=("name stamp !buy",),
    terms=("date time !order|invoice|transaction|payment|shipping|first|signup|other_time",),
    against=("buy",),
)
