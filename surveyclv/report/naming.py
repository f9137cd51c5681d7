"""Names for files that the user did not name, chosen so that none of their work is lost."""

import re
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from surveyclv.files import PathLike, check_output

AUTHOR = "surveyclv"
SUFFIXES = (".xlsx", ".pptx", ".html")
# Any program that saves a workbook rewrites these properties, and moves the second date on.
_AS_WRITTEN = re.compile(
    rf"<cp:lastModifiedBy>{AUTHOR}</cp:lastModifiedBy>"
    r"<dcterms:created[^>]*>([^<]+)</dcterms:created><dcterms:modified[^>]*>\1<"
)


def workbook_path(output: Path | None, stem: str, inputs: Iterable[PathLike | None]) -> Path:
    """Return `output`, or else a name in the current folder. Call this early: it checks either.

    A default name replaces only a workbook of ours that nobody has saved since.
    """
    inputs = list(inputs)
    if output is None:
        given = {Path(file).resolve() for file in inputs if file}
        output = next(
            path
            for path in _numbered(Path(f"{stem}.xlsx"))
            if not path.exists() or (_properties(path) and path.resolve() not in given)
        )
    check_output(output, inputs, SUFFIXES)
    return output


def side_file_path(workbook: Path) -> Path:
    """Return the file for customers whom a workbook cannot hold: a new one, or its unedited own."""
    named = _properties(workbook)
    return next(
        path
        for path in _numbered(workbook.with_name(f"{workbook.stem}_customers.csv"))
        if not path.exists()
        or (f">{path.name}<" in named and path.stat().st_mtime <= workbook.stat().st_mtime)
    )


def _numbered(path: Path) -> Iterator[Path]:
    yield path
    for number in count(2):
        yield path.with_stem(f"{path.stem}_{number}")


def _properties(workbook: Path) -> str:
    """Return the document properties of a workbook that is just as we wrote it, or else nothing."""
    try:
        with ZipFile(workbook) as archive:
            properties = archive.read("docProps/core.xml").decode(errors="replace")
    except (OSError, BadZipFile, KeyError):
        return ""
    return properties if _AS_WRITTEN.search(properties) else ""
