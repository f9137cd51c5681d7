"""Writing files so that nothing is lost and users' text stays text."""

from __future__ import annotations

import errno
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from surveyclv.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

PathLike: TypeAlias = str | os.PathLike[str]

# Text that a spreadsheet would run. Apostrophes before it count, so that the guard can be undone.
_FORMULA = re.compile(r"'*(?:\s*[=+\-@]|[\t\r])")


@contextmanager
def replacing(path: PathLike, inputs: Iterable[PathLike | None] = ()) -> Iterator[Path]:
    """Yield a temporary file that becomes `path` only if the block finishes.

    Refuses to write over any of `inputs`.
    """
    check_output(path, inputs)
    target = Path(path).resolve()
    temporary = target.with_name(f".{os.urandom(6).hex()}{target.suffix}")
    try:
        temporary.touch(exist_ok=False)
        if target.exists():
            shutil.copymode(target, temporary)
        yield temporary
        with temporary.open("ab") as written:
            os.fsync(written.fileno())  # A power cut must not leave the new name on an empty file.
        temporary.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {_explain(error, temporary)}") from error
    finally:
        with suppress(OSError):
            temporary.unlink()


def check_output(
    path: PathLike, inputs: Iterable[PathLike | None] = (), suffix: str | tuple[str, ...] = ()
) -> None:
    """Refuse an output path that cannot or must not be written. Cheap, so call it early."""
    target, inputs = Path(path), list(inputs)
    suffixes = (suffix,) if isinstance(suffix, str) else suffix
    try:
        if not target.parent.is_dir():
            problem = f"there is no folder {target.parent}. Create it, or choose another."
        elif suffixes and target.suffix.lower() not in suffixes:
            problem = f"give a name that ends in {' or '.join(suffixes)}."
        elif any(Path(i).resolve() in target.resolve().parents for i in inputs if i is not None):
            problem = "it is in the folder that is being read. Choose another folder."
        elif not target.exists():
            return
        elif not target.is_file():
            problem = "it is not a file. Give the name of a file."
        elif any(Path(i).exists() and target.samefile(i) for i in inputs if i is not None):
            problem = "it is an input. Choose another name."
        elif target.with_name(f"~${target.name}").exists():
            program = "PowerPoint" if target.suffix.lower() == ".pptx" else "Excel"
            problem = (
                f"it is open in {program}. Close it, or if it is closed, delete ~${target.name}."
            )
        elif not os.access(target, os.W_OK):
            problem = "it is read-only. Choose another name."
        else:
            return
    except OSError as error:
        problem = f"{error.strerror}."
    raise InputError(f"Cannot write {path}: {problem}")


def refuse_existing(path: PathLike) -> None:
    """Refuse to write over a file of a kind that people correct by hand."""
    if os.path.lexists(path):
        raise InputError(f"Cannot write {path}: it may hold corrections. Choose another name.")


def _explain(error: OSError, temporary: Path) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "the disk is full. Free some space, or choose another folder."
    if error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS):
        return f"{error.strerror or error}."
    if os.path.exists(temporary):  # noqa: PTH110 - Path.exists raises in a closed folder
        return "it is open in another program, such as Excel. Close it and try again."
    return "the folder is read-only. Choose another."


def write_csv(frame: pd.DataFrame, path: PathLike, inputs: Iterable[PathLike | None] = ()) -> None:
    """Write a CSV file that Excel opens with its accents intact and runs no formula from."""
    safe = frame.copy(deep=False)
    for name in frame.select_dtypes(exclude=["number", "bool", "boolean", "datetime"]):
        safe[name] = [guard(c) if isinstance(c, str) else c for c in frame[name].tolist()]
    for name in frame.select_dtypes("float64"):
        safe[name] = _spelled(frame[name])
    with replacing(path, inputs) as temporary:
        # With both line-end characters in the terminator, a cell that holds either is quoted.
        safe.to_csv(
            temporary, index=False, encoding="utf-8-sig", lineterminator="\r\n", compression=None
        )


def _spelled(numbers: pd.Series[float]) -> Any:
    """Return floats as text that reads back exactly. Arrow is ten times as quick as pandas."""
    import pyarrow as pa
    import pyarrow.compute as pc

    text = pa.array(numbers, from_pandas=True).cast(pa.string())
    is_whole = pc.ascii_is_decimal(pc.ascii_ltrim(text, "-"))
    text = pc.if_else(is_whole, pc.binary_join_element_wise(text, ".0", ""), text)
    return text.to_numpy(zero_copy_only=False)


def guard(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def unguard(text: str) -> str:
    """Undo `guard`."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
