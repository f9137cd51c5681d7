"""The one entry point: an analysis as text, tables and a workbook."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

import pandas as pd

from surveyclv.files import PathLike, replacing
from surveyclv.report.content import Block, Table
from surveyclv.report.naming import AUTHOR
from surveyclv.report.analysis import overview
from surveyclv.valuation.analysis import Analysis


class Report:
    def __init__(self, result: Analysis) -> None:
        self._result = result

    @cached_property
    def overview(self) -> list[Block]:
        return list(overview(self._result))

    def save(self, path: PathLike, inputs: Iterable[PathLike | None] = ()) -> list[Path]:
        """Write the workbook, and return the files written."""
        with replacing(path, inputs) as file, pd.ExcelWriter(file, engine="xlsxwriter") as book:
            book.book.set_properties({"author": AUTHOR})
            for block in self.overview:
                if isinstance(block, Table):
                    block.frame.to_excel(book, sheet_name=block.name[:31], index=False)
        return [Path(path)]
