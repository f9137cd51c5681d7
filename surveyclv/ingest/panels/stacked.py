"""Brands in rows: a column names the brand that each row's answers are about."""

from surveyclv.errors import InputError
from surveyclv.ingest.answers.wording import wording_of
from surveyclv.ingest.panels.ladders import with_shared_options
from surveyclv.ingest.panels.rows import Division, unmarked
from surveyclv.ingest.roles.finding import MOST_HEADINGS
from surveyclv.ingest.survey.customer_list import are_all_dates
from surveyclv.ingest.survey.recognition import tried
from surveyclv.ingest.table import Table
from surveyclv.ingest.text import name_key, quote
from surveyclv.ingest.traits.words import is_only, mentions
from surveyclv.options import option
from surveyclv.questionnaire.definition import MAIN_ROLES, TIME_ROLES


def stacked_tables(table: Table) -> dict[str, Table]:
    """Return a table for each brand, in the order of the file, or none if it has no such column."""
    if table.options.brand_column is not None:
        division = Division.named(table, "brand")
    else:
        division = next(filter(_are_brands, _candidates(table)), None)
    if division is None:
        return {}
    offering = unmarked(table)
    offering.columns = [
        column if column is division.column else with_shared_options(table, [column])[0]
        for column in table.columns
    ]
    tables, (codes, names) = Division(offering, division.column, "brand").tables(), division.levels
    return {names[code]: tables[names[code]] for code in dict.fromkeys(codes[codes >= 0].tolist())}


def _candidates(table: Table) -> list[Division]:
    wanted = table.options.brand
    columns = [
        column
        for column in table.questions[:MOST_HEADINGS]
        if wanted or mentions(column.heading, "brand") or mentions(column.heading, "seller")
    ]
    divisions = filter(None, (Division.possible(table, column, "brand") for column in columns))
    if not wanted:
        return list(divisions)
    key = name_key(wanted)
    return [d for d in divisions if any(name_key(n).startswith(key) for n in d.levels.names)]


def _are_brands(division: Division) -> bool:
    """Return whether the answers are about the brand, and it is not just one more answer."""
    table, heading = division.table, division.column.heading
    if division.repeats_ids:
        return True
    if not is_only(heading, "brand"):
        return False
    if table.options.brand:
        return True
    if division.is_segmented and division.repeats_ids is not None:
        return False
    if _is_about_one_business(table):
        if not division.is_segmented:
            table.notes.append(
                f"The values of {quote(heading)} are read as one business. To compare them as "
                f"rivals, give {option('brand_column', quote(heading))}."
            )
        return False
    return True


def _is_about_one_business(table: Table) -> bool:
    """Return whether the table asks about "us", or is a list of dates from the records."""
    try:
        asked = tried(table)
    except InputError:
        return False
    is_ours = any(wording_of(a.column.heading).has("us") for a in asked.among(*MAIN_ROLES))
    return is_ours or are_all_dates(asked.among(*TIME_ROLES))
