"""Telling a file's format from its first bytes, whatever its name says."""

import gzip
import io
import re
import zipfile
from pathlib import PurePosixPath

from surveyclv.errors import InputError
from surveyclv.ingest.limits import LARGE_WORKBOOK_BYTES, MOST_UNPACKED_BYTES, MOST_WORKBOOK_PACKING
from surveyclv.ingest.opening.frames import read_frame, read_parquet
from surveyclv.ingest.opening.grid import Grid
from surveyclv.ingest.opening.labelled import read_labelled
from surveyclv.ingest.options import ReadOptions
from surveyclv.options import option

_ZIP, _GZIP, _XLS = b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf\x11\xe0"
_BLOCK = 1 << 20
_WORKBOOK_MEMBERS = ("workbook.xml", "workbook.bin", "content.xml")
# Before Stata 13: the release, the byte order and the file type.
_STATA = re.compile(rb"<stata_dta>|[\x69-\x73][\x01\x02]\x01")
_UNREAD = {
    rb"%PDF-": "a PDF document",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "a picture",
}


def read_grids(source: str, data: bytes, options: ReadOptions) -> list[Grid]:
    """Return the file's one grid, or a workbook's several."""
    try:
        return _read(source, _unpacked(source, data), options)
    except (InputError, MemoryError):
        raise
    except Exception as error:
        # The libraries raise all manner of errors on a damaged file.
        raise InputError(f"{source} is damaged or cut off. Export it again.") from error


def _read(source: str, data: bytes, options: ReadOptions) -> list[Grid]:
    for start, what in _UNREAD.items():
        if re.match(start, data):
            raise InputError(f"{source} is {what}. Save the data as CSV or .xlsx.")
    # Each library is imported only for a file that needs it.
    if data.startswith((_ZIP, _XLS)):
        from surveyclv.ingest.opening.workbook import read_workbook

        refuse_idle_options(source, options, "encoding")
        if data.startswith(_ZIP):
            most = max(LARGE_WORKBOOK_BYTES, MOST_WORKBOOK_PACKING * len(data))
            size = sum(member.file_size for member in _members(data))
            _check_unpacked_size(source, size, min(most, MOST_UNPACKED_BYTES))
        return read_workbook(source, data, options.sheet)

    refuse_idle_options(source, options, "sheet")
    if data.startswith(b"PAR1"):
        refuse_idle_options(source, options, "encoding")
        return [read_frame(source, read_parquet(source, data))]
    if data.startswith((b"$FL2", b"$FL3")):
        return [read_labelled(source, data, "SPSS", options.encoding)]
    if _STATA.match(data):
        return [read_labelled(source, data, "Stata", options.encoding)]
    from surveyclv.ingest.opening.delimited import read_delimited

    return [read_delimited(source, data, options.encoding)]


def refuse_idle_options(source: str, options: ReadOptions, *names: str) -> None:
    for name in names:
        if getattr(options, name) is not None:
            what = "a workbook" if name == "sheet" else "a text file"
            raise InputError(f"{source} is not {what}, so {option(name)} does not apply.")


def _unpacked(source: str, data: bytes) -> bytes:
    """Return the one file inside a zip or gzip file, or any other file as it is."""
    if data.startswith(_GZIP):
        stream, unpacked = gzip.GzipFile(fileobj=io.BytesIO(data)), io.BytesIO()
        while unpacked.write(stream.read(_BLOCK)):
            _check_unpacked_size(source, unpacked.tell(), MOST_UNPACKED_BYTES)
        return unpacked.getvalue()
    if not data.startswith(_ZIP):
        return data
    members = _members(data)
    if any(member.filename.endswith(_WORKBOOK_MEMBERS) for member in members):
        return data
    if len(members) != 1:
        raise InputError(
            f"{source} is neither a workbook nor a zip of one file. "
            "Unpack it, or save the data as CSV or .xlsx."
        )
    _check_unpacked_size(source, members[0].file_size, MOST_UNPACKED_BYTES)
    return zipfile.ZipFile(io.BytesIO(data)).read(members[0])


def _members(data: bytes) -> list[zipfile.ZipInfo]:
    return [
        member
        for member in zipfile.ZipFile(io.BytesIO(data)).infolist()
        if not member.is_dir() and not PurePosixPath(member.filename).name.startswith("._")
    ]


def _check_unpacked_size(source: str, size: int, most: int) -> None:
    if size > most:
        raise InputError(
            f"{source} unpacks to more than {most / 1e6:,.0f} MB. "
            "Save the data as plain CSV or Parquet."
        )
