"""From a text file's bytes to UTF-8."""

import codecs
import math

from charset_normalizer import from_bytes

from surveyclv.errors import InputError
from surveyclv.options import option

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def as_utf8(source: str, data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """Return the text in UTF-8, and a note on its encoding if that was another."""
    # The smallest sample leaves the choice to what decodes: scoring the text misjudges valid UTF-8.
    match = from_bytes(
        data,
        cp_isolation=[encoding] if encoding else _ENCODINGS,
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise InputError(
            f"{source} is not {encoding or 'Unicode or Western Windows'} text. Save it as CSV "
            f"UTF-8, or give its {option('encoding')}, such as mac_roman, cp1251 or shift_jis."
        )
    name = codecs.lookup(match.encoding).name
    if name == "utf-8":
        return data.removeprefix(codecs.BOM_UTF8), ""
    if encoding or match.bom:
        return match.output(), f"{source} is read as {name} text."
    row = data.decode(errors="replace").partition("\ufffd")[0].count("\n") + 1
    return match.output(), (
        f"{source} is read as {name} text, since row {row} is not UTF-8. If letters look wrong, "
        f"correct that row or give {option('encoding')}."
    )
