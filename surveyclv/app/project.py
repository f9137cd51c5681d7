"""All that a person has entered: their files, and their answers as the command would take them."""

from __future__ import annotations

import re
import shutil
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PureWindowsPath
from typing import BinaryIO

from surveyclv.app.fields import BOOKS, EDIT, FORM, READING, TERMS, Key, is_settable
from surveyclv.ingest.options import DECLARED, column_option

DATA, READING_FILE = "data", "edited_reading.toml"
SLOTS = {
    DATA: "Your customers",
    "books": "The books",
    "targets": "Your plan",
    "mapping": "A saved reading",
    "books_mapping": "A saved reading of the books",
    "signups": "Sign-up dates, for an order log",
    "questionnaire": "The questionnaire that was used",
}
"""Each kind of file. All but the first are keywords of the library."""
_UNSAFE = re.compile(r'[<>:"/\\|?*]|^[-~. ]+|[. ]+$|^(?=(?i:con|prn|aux|nul|com\d|lpt\d)\b)')
_LONGEST_NAME = 150


@dataclass(frozen=True)
class Project:
    """A person's files and answers.

    The files lie in one folder under their own names, so that a command can name them.
    """

    files: dict[str, tuple[str, ...]] = field(default_factory=dict)
    answers: dict[Key, str] = field(default_factory=dict)
    uploads: int = 0
    """How many there have been, since a new file may have an old name."""
    is_example: bool = False

    def with_files(self, folder: Path, slot: str, files: Iterable[tuple[str, BinaryIO]]) -> Project:
        """Return the project with other files in a slot, or none. Answers about the old ones go."""
        kept = {name: each for name, each in self.files.items() if name != slot}
        for name in self.files.get(slot, ()):
            (folder / name).unlink(missing_ok=True)
        names: list[str] = []
        for given, content in files:
            names.append(_free_name(given, [*names, *(n for each in kept.values() for n in each)]))
            with (folder / names[-1]).open("wb") as file:
                shutil.copyfileobj(content, file)
        stale = {DATA: (*READING, EDIT), "mapping": (EDIT,), "books": BOOKS}.get(slot, ())
        answers = {key: value for key, value in self.answers.items() if key[0] not in stale}
        kept |= {slot: tuple(names)} if names else {}
        return Project(kept, answers, self.uploads + 1, self.is_example)

    def emptied(self, folder: Path) -> Project:
        """Return a project with no files, and with no answers about them or their business."""
        for slot in self.files:
            self.with_files(folder, slot, ())
        return Project(answers=self.only([FORM]).answers, uploads=self.uploads + 1)

    def with_answer(self, key: Key, value: str | None) -> Project:
        """Return the project with one answer changed, or taken back."""
        if not is_settable(key):
            raise KeyError(key)
        others = {each: text for each, text in self.answers.items() if each != key}
        if value is not None and (value.strip() or key[0] == EDIT):
            others[key] = value.strip()
        return replace(self, answers=others)

    def with_choice(self, keyword: str, typed: str) -> Project:
        """Return the project with the option that answers one of the library's questions."""
        if keyword in ("columns", "status", *BOOKS):
            split = typed.rpartition if keyword == "status" else typed.partition
            name, _, value = split("=")
            return self.with_answer(
                role_key(name) if keyword == "columns" else (keyword, name), value
            )
        if keyword in ("accept", "closed") and (earlier := self.answers.get((keyword,))):
            typed = f"{earlier},{typed}"
        elif keyword == "where" and (earlier := self.answers.get((keyword,))):
            typed = f"{earlier} and {typed}"
        elif keyword == "paid_status":
            return self.with_answer(("status", typed), "paid")
        return self.with_answer((keyword,), typed)

    def only(self, keywords: Sequence[str]) -> Project:
        """Return the project with only the answers for these keywords."""
        return replace(self, answers={k: v for k, v in self.answers.items() if k[0] in keywords})

    @property
    def as_read(self) -> Project:
        """The project with only the answers on which the reading depends."""
        return self.only((*READING, *BOOKS, EDIT))

    @property
    def as_fitted(self) -> Project:
        """The project with only the answers on which the fit depends."""
        return self.only([key[0] for key in self.answers if key[0] not in (*TERMS, FORM)])

    @property
    def as_valued(self) -> Project:
        """The project with only the answers on which the result depends."""
        return self.only([key[0] for key in self.answers if key[0] != FORM])


def role_key(role: str) -> Key:
    """Return the key of the answer that names a role's column."""
    return (name,) if (name := column_option(role)) in DECLARED else ("columns", role)


def _free_name(given: str, taken: Sequence[str]) -> str:
    """Return a file's own name, without its folder or anything that could make it another path."""
    name = "".join(c for c in PureWindowsPath(given).name if unicodedata.category(c)[0] != "C")
    name = name.encode()[-_LONGEST_NAME:].decode(errors="ignore")
    name = _UNSAFE.sub("_", name) or "file"
    while name.casefold() in map(str.casefold, (*taken, READING_FILE)):
        name = f"_{name}"
    return name
