"""Cells and headings as text: tidied for reading, folded for matching, masked for showing."""

import html
import re
import unicodedata
from datetime import datetime, time

import numpy as np
import pandas as pd

from surveyclv.arrays import Texts
from surveyclv.questionnaire.definition import plain

LONGEST_QUOTE = 60
MISSING = frozenset({"", "-", "--", ".", "#n/a", "n/a", "na", "nan", "nat", "none", "null", "\\n"})
"""How programs write an empty date, number or ID, in lower case."""

_TAG = re.compile(r"</?[a-zA-Z][a-zA-Z0-9]{0,9}(?:\s[^<>]{0,2000}=[^<>]{0,2000})?\s?/?>")
_CONTROL = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f\u200b\u200e\u200f\ufeff]")
_PERSONAL = re.compile(
    r"[^\s@,;<>]{1,64}@[^\s@,;<>]{1,255}\.\w{2,}"  # e-mail address
    r"|(?<![\d.])(?!.{0,11}\.0\d)\d{1,3}(?:\.\d{1,3}){3}(?![\d.]?\d)"  # IPv4, but not 1.000.000.000
    r"|(?<![\w:])(?:[0-9a-fA-F]{0,4}:){3,7}[0-9a-fA-F]{1,4}\b"  # IPv6
    r"|-?\b\d{1,3}\.\d{4,20}[, ]{1,3}-?\d{1,3}\.\d{4,20}"  # latitude and longitude
)
_PHONE = re.compile(
    r"(?:\+|00[1-9]|\(\d{2,5}\)|0[1-9]\d{0,3}[ /-])[\d ().-]+"  # with a country or area code
    r"|(?:1[ .-])?\d{3}[ .-]\d{3}[ .-]\d{3,4}|\d{2,5}(?: \d{2,5}){1,4}|0[1-9]\d{8,9}"
)
# Mobile numbers as a spreadsheet leaves them, without a plus or a leading zero.
_BARE_PHONES = (
    r"1?[2-9]\d\d[2-9]\d{6}",  # North America
    r"(44)?7\d{9}",  # the United Kingdom
    r"(49)?1[5-7]\d{8,9}",  # Germany
    r"(3[134])?[67]\d{8}",  # the Netherlands, France and Spain
    r"(39)?3\d{9}",  # Italy
    r"(351)?9[1236]\d{7}",  # Portugal
    r"(55)?[1-9]{2}9\d{8}",  # Brazil
    r"(91)?[6-9]\d{9}",  # India
)
_FEWEST_BARE_PHONES = 20
_WIDEST_SERIAL_STEP = 1000


class DeclaredMissing(str):
    """A label that its file declares missing. It may be an answer, but is no number or date."""


def is_missing(cell: object) -> bool:
    """Return whether a cell stands for an empty date or number."""
    return isinstance(cell, DeclaredMissing) or as_text(cell).strip().lower() in MISSING


def as_text(cell: object) -> str:
    """Return a cell as a person would type it: 12 and not 12.0, a date without its midnight."""
    if isinstance(cell, str):
        return cell
    if cell is None or cell is pd.NaT or cell is pd.NA:
        return ""
    if isinstance(cell, float | np.floating):
        return str(int(cell)) if cell.is_integer() else "" if cell != cell else str(cell)
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    return str(cell)


def tidy(cell: object) -> str:
    """Return a cell's text on one line, without HTML, control characters or spare spaces."""
    text = as_text(cell)
    if "<" in text or "&" in text:
        text = html.unescape(_TAG.sub(" ", text))
    return " ".join(_CONTROL.sub("", unicodedata.normalize("NFC", text)).split())


def name_key(heading: str) -> str:
    """Return a heading's letters and digits alone, so that "Customer ID" matches `customer_id`."""
    letters = unicodedata.normalize("NFKD", heading.casefold())
    return "".join(filter(str.isalnum, letters)) or heading


def level_key(text: str) -> str:
    """Return a label as `plain` has it, and without its spaces or the style of its dashes."""
    return plain(text).replace("–", "-").replace(" ", "")


def mask(text: str) -> str:
    """Return the text without any e-mail address, IP address or coordinates."""
    return _PERSONAL.sub("[hidden]", text)


def are_personal(texts: Texts) -> bool:
    """Return whether IDs are addresses, names or phone numbers, to judge by the first thousand."""
    given = list(filter(None, texts[:1000]))
    telling = sum(_is_a_name(text) or _is_a_phone_number(text) for text in given)
    is_personal = 2 * telling > len(given) or any(map(_PERSONAL.fullmatch, given))
    return is_personal or _are_bare_phones(given)


def _are_bare_phones(texts: list[str]) -> bool:
    """Return whether IDs nearly all have the form of mobile numbers, and are not serial numbers."""
    numbers = {text for text in texts if len(text) < 15 and text.isdecimal()}
    if len(numbers) < max(_FEWEST_BARE_PHONES, len(set(texts)) / 2):
        return False
    is_scattered = np.median(np.diff(sorted(map(int, numbers)))) > _WIDEST_SERIAL_STEP
    fitting = (sum(bool(re.fullmatch(form, n)) for n in numbers) for form in _BARE_PHONES)
    return bool(is_scattered and max(fitting) >= 0.95 * len(numbers))


def _is_a_name(text: str) -> bool:
    """Return whether an ID is words without a digit, and not a code such as "AB" or "xkcd"."""
    letters = [each for each in text if unicodedata.category(each)[0] in "LM"]
    if len(letters) < 2 or len(letters) + len(re.findall(r"[ ,.'’・-]", text)) < len(text):
        return False
    words = re.findall(r"\w{2,}", text)
    return not text.isascii() or (len(words) > 1 and "-" not in text) or text.istitle()


def _is_a_phone_number(text: str) -> bool:
    return bool(_PHONE.fullmatch(text)) and 7 <= sum(map(str.isdigit, text)) <= 15


def quote(cell: object) -> str:
    """Return a user's text for a message: masked, cut short and in quotes."""
    text = mask(tidy(cell))
    return f'"{text}"' if len(text) <= LONGEST_QUOTE else f'"{text[: LONGEST_QUOTE - 3]}..."'
