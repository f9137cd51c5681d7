"""A project's files, read by the library with the project's answers as its keywords."""

from __future__ import annotations

import os
import re
import shutil
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from surveyclv.app.fields import BOOKS, EDIT, FORM, NUMBERS, READING, SHARES
from surveyclv.app.project import DATA, READING_FILE, Project
from surveyclv.data.customers import Customers
from surveyclv.data.sales import Sales
from surveyclv.errors import InputError, inside
from surveyclv.inference.known import books_beside
from surveyclv.ingest import read
from surveyclv.ingest.books import books_mapping, read_books
from surveyclv.ingest.mapping.base import Mapping
from surveyclv.ingest.mapping.editing import ANSWERS, edited
from surveyclv.ingest.mapping.loading import load_mapping
from surveyclv.ingest.mapping.questions import Key, OpenQuestions
from surveyclv.ingest.mapping.writing import dump_mapping
from surveyclv.ingest.numbers import typed_number
from surveyclv.ingest.options import ReadOptions
from surveyclv.ingest.signs import Amount
from surveyclv.ingest.suggest.recognition import open_input
from surveyclv.ingest.suggesting import suggest
from surveyclv.ingest.table import Table
from surveyclv.ingest.targets.amounts import amount_in
from surveyclv.options import option

_FOLDER = "orders"
_BARE_NUMBER, _FRACTION = re.compile(r"[-+]?[\d.,]+"), re.compile(r"[-+]?0?[.,]\d*[1-9]\d*")


def keywords(project: Project, of_reading: bool) -> dict[str, Any]:
    """Return the answers that are keywords of `read`, or else those that only `analyse` takes."""
    found: dict[str, Any] = {}
    for (name, *about), text in project.answers.items():
        if name in (EDIT, FORM) or (name in READING) != of_reading:
            continue
        if about:
            found.setdefault(name, {})[about[0]] = text
        elif name in NUMBERS:
            with inside(option(name)):
                found[name] = Amount.signed(_number(text), text)
        elif name in SHARES and _FRACTION.fullmatch(text):
            raise InputError(
                f"{option(name)} is in per cent, so 30 stands for 30%. If you do mean less than "
                f"1%, type {text}% with its sign."
            )
        else:
            found[name] = text + "%" * bool(name in SHARES and _BARE_NUMBER.fullmatch(text))
    return found


def _number(text: str) -> float:
    """Return a number, which may name a multiple as "54 million" does."""
    number, scale = amount_in(text) or (None, 0)
    return (
        typed_number(number.digits, may_be_fine=True) * scale
        if number and scale
        else typed_number(text)
    )


class Inputs:
    """A project's files as they were read.

    Customers that cannot be read leave an `error`, and as much of a `mapping` as was suggested.
    """

    def __init__(self, project: Project, earlier: Inputs | None) -> None:
        self.project, self._names = project, project.files[DATA]
        self._options = keywords(project, of_reading=True) | self._files(
            "mapping", "signups", "questionnaire"
        )
        self._opening = [self._options.get(name) for name in ("sheet", "encoding", "kind")]
        is_same = earlier is not None and earlier.project.uploads == project.uploads
        self.mapping: Mapping | None = earlier.mapping if earlier and is_same else None
        self.customers: Customers | None = None
        self.error: InputError | None = None
        if earlier and is_same and earlier._opening == self._opening:
            self.table = earlier.table
        try:
            self.customers = self._read()
            assert self.customers.audit
            self.mapping = load_mapping(
                dict(self.customers.audit.mapping or {"kind": self.customers.audit.kind})
            )
        except InputError as error:
            self.error = error
            with suppress(InputError):
                self.mapping = self._suggested
                is_asked = any(question.choices for question in self.mapping.questions)
                if is_asked and not isinstance(error, OpenQuestions):
                    self.error = OpenQuestions(self._names[-1], self.mapping.questions)

    @cached_property
    def table(self) -> Table | None:
        """The last of the files of customers, as it was opened."""
        sheet, encoding, kind = self._opening
        with suppress(InputError):
            return open_input(
                self._names[-1], ReadOptions.parse(sheet=sheet, encoding=encoding, kind=kind)
            )
        return None

    @property
    def files(self) -> dict[str, str]:
        """The names of the books, their saved mapping and the targets, by keyword of `analyse`."""
        return self._files("books", "books_mapping", "targets")

    @cached_property
    def books(self) -> Sales | None:
        """The books, if there is a file of them."""
        file, how = self.files.get("books"), self._how_to_read_books
        if self.customers is not None:
            return books_beside(self.customers, file, **how)
        return read_books(file, None, *how.values()) if file else None

    def suggest_for_books(self) -> Mapping:
        """Return the mapping for the books, which says what was guessed and what is still open."""
        if "books" not in self.files:
            raise InputError("There is no file of the books.")
        return books_mapping(self.files["books"], *self._how_to_read_books.values())

    def require_customers(self) -> Customers:
        if self.customers is None:
            raise self.error or InputError("There are no customers.")
        return self.customers

    def require_mapping(self) -> Mapping:
        """Return the mapping, with where each of its entries came from."""
        self.require_customers()
        assert self.mapping
        origins = dict(self._suggested.origins)
        for key in self._edits:
            origins[(*key[:2], "options") if key[0] == ANSWERS else key] = "given"
        return replace(self.mapping, origins=origins)

    @cached_property
    def _suggested(self) -> Mapping:
        return suggest(self._names[-1], **self._options)

    @property
    def _edits(self) -> dict[Key, str]:
        return {key[1:]: text for key, text in self.project.answers.items() if key[0] == EDIT}

    @property
    def _how_to_read_books(self) -> dict[str, Any]:
        given = keywords(self.project.only(BOOKS), of_reading=False)
        return {"books_mapping": self.files.get("books_mapping")} | {n: given.get(n) for n in BOOKS}

    def _read(self) -> Customers:
        names, options, edits = self._names, self._options, self._edits
        if edits:
            suggested = self._suggested
            if asked := [question for question in suggested.questions if question.choices]:
                raise OpenQuestions(names[-1], asked)
            Path(READING_FILE).write_text(dump_mapping(edited(suggested, edits)), "utf-8")
            options = options | {"mapping": READING_FILE}
        # Several surveys are waves. Several logs are one, which the library reads from a folder.
        return read(
            self._as_folder() if names[1:] and self._suggested.kind == "log" else names, **options
        )

    def _as_folder(self) -> str:
        folder = Path(_FOLDER)
        while folder.is_file():
            folder = Path(f"_{folder}")
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        for name in self._names:
            os.link(name, folder / name)
        return str(folder)

    def _files(self, *slots: str) -> dict[str, str]:
        return {slot: self.project.files[slot][0] for slot in slots if slot in self.project.files}
