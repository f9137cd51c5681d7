"""The largest inputs that are read. Each is far above real use, and checked before the work."""

LONGEST_CELL = 32_767
"""Characters in a heading, an answer or an ID: as many as an Excel cell holds."""
LONGEST_LINE = 10_000_000
"""Bytes in one of a text file's first lines."""
MOST_COLUMNS = 16_384
"""As many as an Excel sheet holds."""
MOST_CELLS = 50_000_000
"""Rows times columns. A text or Parquet file may hold more, in proportion to its size."""
MOST_PEOPLE = 2_000_000
"""The most people that the rows of a crosstab, or other counted rows, may stand for."""
MOST_FILE_BYTES = 4_000_000_000
MOST_UNPACKED_BYTES = 1_000_000_000
"""The contents of a workbook, zip or gzip file."""
MOST_WORKBOOK_PACKING = 100
"""A large workbook's unpacked size over its own."""
LARGE_WORKBOOK_BYTES = 20_000_000
MOST_BOOKS_CELLS = 2_000_000
