"""An analysis or a backtest as text, tables, charts, a workbook, a slide or a page."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import pandas as pd

from surveyclv.analysis.analysis import Analysis
from surveyclv.data.audit import sources
from surveyclv.errors import InputError
from surveyclv.files import PathLike, check_output, replacing, write_csv
from surveyclv.report import analysis, evidence, notebook
from surveyclv.report.content import Block, Chart, Passage, Section, Table
from surveyclv.report.naming import SUFFIXES, side_file_path
from surveyclv.report.subject import Subject
from surveyclv.report.wording import Wording

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from surveyclv.backtesting import Backtest

MOST_CUSTOMERS = 50_000
"""Past this, a workbook is slow to write and too large to e-mail."""
TOP_CUSTOMERS = 1_000


class Report:
    """What `surveyclv report` and `backtest -o` show, for the result of `analyse` or `backtest`."""

    def __init__(self, result: Analysis | Backtest) -> None:
        self._result, self._subject = result, None
        if isinstance(result, Analysis):
            self._subject = subject = Subject(result)
            self._audit, subtitle = result.customers.audit, analysis.provenance(result)
            self._make_overview = partial(analysis.overview, subject)
            self._make_sections = partial(analysis.sections, subject)
            self._wording = Wording.of(self._audit, result.customers, result.assumptions.business)
        else:
            # Imported only here, so that a report on an analysis starts sooner.
            from surveyclv.backtesting import Backtest
            from surveyclv.report import backtest

            if not isinstance(result, Backtest):
                raise InputError("Expected the result of surveyclv.analyse or surveyclv.backtest.")
            self._audit, subtitle = result.audit, backtest.provenance(result)
            self._make_overview = partial(backtest.overview, result)
            self._make_sections = partial(backtest.sections, result)
            self._wording = Wording.of(self._audit)
        self.subtitle = self._wording(subtitle)

    @cached_property
    def overview(self) -> list[Block]:
        """The short account that a terminal or a notebook shows."""
        return list(map(self._wording.block, self._make_overview()))

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table by name, including the numbers behind each chart."""
        tables = (b.table if isinstance(b, Chart) else b for b in self._blocks)
        return {table.name: table.plain.frame for table in tables if isinstance(table, Table)}

    @property
    def charts(self) -> list[str]:
        """The names that `plot` takes."""
        return list(self._charts)

    def plot(self, name: str, ax: Axes | None = None) -> Axes:
        """Draw one of `charts` with matplotlib, on new axes unless some are given."""
        from surveyclv.report.plot import plot

        if name not in self._charts:
            raise InputError(f'There is no chart "{name}". Choose from {", ".join(self._charts)}.')
        chart = self._charts[name]
        worded = self._wording.block(replace(chart, table=chart.table.plain))
        assert isinstance(worded, Chart)
        return plot(worded, ax)

    def save(self, path: PathLike, inputs: Iterable[PathLike | None] = ()) -> list[Path]:
        """Write the workbook, a .pptx slide or a .html page. Return the files written.

        Past `MOST_CUSTOMERS`, the second is a CSV file of all the customers. Nothing is written
        over the data, or over any of `inputs`.
        """
        path, result = Path(path), self._result
        inputs = [*inputs, *sources(self._audit, path)]
        if isinstance(result, Analysis):
            inputs += result.known.books.paths.values() if result.known.books else ()
            inputs += (sources(each, path)[0] for each in evidence.audits(result.customers))
            inputs += [result.plan.path] if result.plan else []
        check_output(path, inputs, SUFFIXES)
        if path.suffix.lower() != ".xlsx":
            content = self._slide() if path.suffix.lower() == ".pptx" else self._document()
            with replacing(path, inputs) as file:
                file.write_bytes(content)
            return [path]
        return self._save_workbook(path, inputs)

    def _save_workbook(self, path: Path, inputs: list[PathLike | None]) -> list[Path]:
        from surveyclv.report.workbook import workbook

        sections, side = self._sections, None
        everyone = next((b for b in self._blocks if getattr(b, "name", "") == "customers"), None)
        if isinstance(everyone, Table) and len(everyone.frame) > MOST_CUSTOMERS:
            side = side_file_path(path)
            sections = _shortened(sections, everyone, side.name)
        live = self._subject if self._subject and self._subject.valuations else None
        content = workbook(sections, self.subtitle, live, self._wording, side.name if side else "")
        if side and isinstance(everyone, Table):
            write_csv(everyone.frame, side, inputs)
        with replacing(path, inputs) as file:
            file.write_bytes(content)
        return [path, side] if side else [path]

    def html(self, part: Literal["main", "what-ifs"]) -> str:
        """Return some of an analysis's page, as a fragment. Only the what-ifs take new fits."""
        from surveyclv.report.html import fragment

        assert self._subject
        found = analysis.in_brief if part == "main" else analysis.what_ifs
        return fragment(found(self._subject), self._wording)

    def worded(self, text: str) -> str:
        """Return a text with the report's words for donors or subscribers."""
        return str(self._wording(text))

    def _slide(self) -> bytes:
        from surveyclv.report.slide import slide

        return slide(next(self._make_sections()), self.subtitle, self._wording)

    def _document(self) -> bytes:
        from surveyclv.report.html import document

        sections = analysis.as_a_page(self._subject) if self._subject else self._sections
        # A page is made to be passed round, and no printed section has a customer's ID.
        shown = [each for each in sections if each.is_printed]
        return document(shown, self.subtitle, self._wording).encode(errors="replace")

    def __repr__(self) -> str:
        return notebook.text(self.subtitle, self.overview)

    def _repr_html_(self) -> str:
        return notebook.html(self.subtitle, self.overview)

    @cached_property
    def _sections(self) -> list[Section]:
        return list(self._make_sections())

    @property
    def _blocks(self) -> list[Block]:
        return [
            block
            for section in self._sections
            for block in (*section.blocks, *section.beside, *section.extras)
        ]

    @property
    def _charts(self) -> dict[str, Chart]:
        return {block.name: block for block in self._blocks if isinstance(block, Chart)}


def _shortened(sections: list[Section], everyone: Table, file: str) -> list[Section]:
    """Return the sections with only the top customers, and a note of where the rest are."""
    frame, by = everyone.frame, next(iter(everyone.formats))
    told = (
        f"The workbook lists only the top {TOP_CUSTOMERS:,} of {len(frame):,} customers, by "
        f"“{by}”. All of them are in {file}, beside it."
    )
    top = frame.nlargest(TOP_CUSTOMERS, by)
    table = replace(everyone, title="Top customers", frame=top, note=f"{told} {everyone.note}")
    *others, last = (replace(s, blocks=[table]) if everyone in s.blocks else s for s in sections)
    return [*others, replace(last, blocks=[*last.blocks, Passage("All customers", [told])])]
