"""The Excel workbook.

XlsxWriter writes it, because it stores a formula's value beside the formula. Previewers and
`pandas.read_excel` do not calculate, and would otherwise show nothing.
"""

from collections.abc import Sequence

from surveyclv.report.content import Section, Table
from surveyclv.report.naming import AUTHOR
from surveyclv.report.subject import Subject
from surveyclv.report.wording import Wording
from surveyclv.report.workbook.assumptions import assumptions_section
from surveyclv.report.workbook.charts import DATA, Charts
from surveyclv.report.workbook.customers import write_customers
from surveyclv.report.workbook.flow import write_section
from surveyclv.report.workbook.sheet import Book
from surveyclv.report.workbook.summary import write_summary
from surveyclv.report.workbook.workings import workings_sections


def workbook(
    sections: Sequence[Section],
    subtitle: str,
    live: Subject | None,
    wording: Wording,
    side_file: str = "",
) -> bytes:
    """Return a sheet for each section. Given `live`, add the input cells and their workings."""
    book = Book(subtitle, wording)
    book.excel.set_properties(
        {"title": wording(sections[0].title), "author": AUTHOR, "comments": side_file}
    )
    charts = Charts(book)
    if live:
        if page := sections[0].glance:
            write_summary(book, sections[0].title, page, charts)
        else:
            write_section(book, sections[0], charts)
        sections = [assumptions_section(live), *sections[1:], *workings_sections(live)]
    for section in sections:
        match section.blocks:
            case [Table(name="customers") as table]:
                write_customers(book, table)
            case _:
                write_section(book, section, charts)
    if charts.placed:
        numbers = Section(DATA, "The numbers behind the charts", charts.tables(), is_printed=False)
        charts.draw(write_section(book, numbers, charts))
    return book.finish()
