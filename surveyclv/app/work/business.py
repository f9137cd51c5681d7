"""Which questions about the business suit the data."""

from surveyclv.app.fields import FIELDS, Control
from surveyclv.app.work.inputs import Inputs
from surveyclv.app.work.reading import applies, column_names, conditions
from surveyclv.data.panel import brand_peers
from surveyclv.ingest.mapping.base import Mapping

_MONEY = ("amount", "price", "spend")
_RARER = (
    *("spend", "tax", "active_customers", "customer_count"),
    *("revenue_last_year", "orders_last_year", "growth"),
    *("horizon", "currency", "covariates", "model", "prior", "seasons", "regularity"),
)


def business_questions(inputs: Inputs) -> tuple[list[tuple[str, list[Control]]], list[Control]]:
    """Return the few that most people should answer, under headings, and then the rest."""
    mapping, customers = inputs.mapping or Mapping(), inputs.customers
    audit, brands = customers.audit if customers else None, customers and brand_peers(customers)
    is_asked = bool(audit and audit.is_asked)
    has_money = any(map(mapping.has, _MONEY)) or getattr(mapping, "amounts", None)
    is_panel = brands or (audit and audit.never_bought)
    wanted: dict[str, dict[str, object]] = {
        "Who you are": {"business": True, "brand": brands, "opened": True},
        "Who is in the data": {
            "recruited": is_asked and not (mapping.has("source") or is_panel),
            "where": mapping.has("source"),
            "population": is_panel,
            "active_customers": is_asked and not is_panel,
            "customer_count": is_asked and not is_panel,
            "retention": customers and not customers.design.shows_leaving,
            "by": mapping.ignored or mapping.by,
        },
        "Money": {
            "margin": True,
            "acquisition_cost": True,
            "spend": not has_money,
            "tax": has_money,
        },
    }
    names, data = column_names(inputs.table), mapping.as_data()
    traits = {"": "Nothing"} | {name: names.get(name, name) for name in mapping.ignored}
    sources = {name: each for name, each in names.items() if name == mapping.columns.get("source")}
    choices = {"by": traits, "covariates": traits, "where": conditions(inputs.table, sources)}
    if brands:
        choices["brand"] = {"": "None: compare them all"} | {name: name for name in brands.samples}

    def control(name: str) -> Control:
        field, guess = FIELDS[name], data.get(name, FIELDS[name].guess)
        guess = guess[0] if isinstance(guess, list) else str(guess).removesuffix("%")
        return field._replace(choices=choices.get(name, field.choices), guess=guess)

    def suits(name: str, is_wanted: object) -> bool:
        return bool(is_wanted and applies(name, mapping.kind)) or (name,) in inputs.project.answers

    groups = [(title, [n for n in each if suits(n, each[n])]) for title, each in wanted.items()]
    asked = {name for _, each in groups for name in each}
    rarer = [name for name in _RARER if name not in asked and suits(name, True)]
    return [(t, list(map(control, each))) for t, each in groups if each], list(map(control, rarer))
