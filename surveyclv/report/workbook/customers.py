"""The table of customers: headings in the first row, so that it filters and loads as data."""

from surveyclv.report import palette
from surveyclv.report.content import Table
from surveyclv.report.workbook.sheet import (
    FONT,
    HEADER,
    LEFT,
    RIGHT,
    RULED,
    UNPRINTED,
    Book,
    Sheet,
    height_of,
    padded,
    width_of,
)

_NUMBERS = 132
_TEXT = (90, 320)
_FILTER_BUTTON = 12


def write_customers(book: Book, table: Table) -> None:
    frame = table.frame
    widths = [
        _NUMBERS
        if heading in table.formats
        else min(
            max(_TEXT[0], width_of(max(map(str, frame[heading].tolist()), key=len), 12)), _TEXT[1]
        )
        for heading in table.headings
    ]
    sheet = Sheet(book, str(table.title), widths, is_wide=True)
    for column, heading in enumerate(table.headings):
        kind = table.format_of(heading) if heading in table.formats else None
        # The filter's button takes the bottom right of a heading.
        sheet.put(column, heading, **HEADER, valign="top", **(RIGHT if kind else LEFT))
        # The text format keeps an ID such as 007 or =1 as it is, even when the cell is edited.
        number = kind and {"num_format": padded(kind), "align": "right", "shrink": True}
        look = book.style(**(number or {"num_format": "@", **LEFT}), **RULED)
        for row, value in zip((1, len(frame)), frame[heading].iloc[[0, -1]].tolist(), strict=True):
            sheet.write(row, column, value, look)
    sheet.end_row(max(map(height_of, table.headings, widths, [11] * len(widths))) + _FILTER_BUTTON)
    sheet.put_rows(frame.iloc[1:-1], under=1)

    excel, corner = sheet.excel, (len(frame), len(widths) - 1)
    excel.autofilter(0, 0, *corner)
    excel.freeze_panes(1, 1)
    excel.repeat_rows(0)
    sheet.leave_unprinted()
    box = {"width": 300, "height": 190, "x_offset": 16, "y_offset": 8, "object_position": 3}
    look = {"fill": {"color": palette.PALE}, "line": {"none": True}}
    font = {"name": FONT, "size": 9, "color": palette.INK}
    note = book.wording(f"{table.note} {UNPRINTED}")
    excel.insert_textbox(1, len(widths), note, box | look | {"font": font})
