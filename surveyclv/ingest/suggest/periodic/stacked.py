"""A table with a row for each customer and period, which would pass for a survey's waves."""

from surveyclv.ingest.suggest.log.keys import SOME
from surveyclv.ingest.suggest.log.roles import CUSTOMER, DATE
from surveyclv.ingest.suggest.roles.catalogue import HOW_OFTEN
from surveyclv.ingest.suggest.roles.finding import candidates, find_all
from surveyclv.ingest.suggest.roles.role import Strength
from surveyclv.ingest.suggest.roles.values import holds_periods
from surveyclv.ingest.suggest.sample import key_codes, sample_of, share_with_several
from surveyclv.ingest.suggest.survey.recognition import is_plainly_survey
from surveyclv.ingest.suggest.survey.subjects import has_question
from surveyclv.ingest.suggest.terms import mentions
from surveyclv.ingest.table import Table
from surveyclv.ingest.text import quote
from surveyclv.options import option


def refuse_a_row_for_each_period(table: Table) -> None:
    """Refuse undated rows whose customers recur from period to period, and answer no question."""
    options = table.options
    is_survey = options.wave_column or options.brand_column or is_plainly_survey(table, options)
    if is_survey or has_question(table, "last_purchase"):
        return
    paces = candidates(table, HOW_OFTEN, Strength.NAMED, Strength.WORDED)
    if not all(map(holds_periods, paces)) or find_all(sample_of(table), DATE):
        return
    for ids in [*candidates(table, CUSTOMER, Strength.WORDED), *table.named("id")][:1]:
        for column in filter(holds_periods, table.questions):
            is_wave = mentions(column.heading, "wave")
            if not is_wave and share_with_several(key_codes(ids), key_codes(column)) > SOME:
                raise table.error(
                    f"this has a row for each customer and {quote(column.heading)}, and no dates. "
                    "Pivot it to a row for each customer and a column for each period, such as "
                    "2023 or 2024-03, with the amount or a 1 wherever they gave or bought. If the "
                    f"periods are the waves of a survey, give {option('kind', 'survey')}."
                )
