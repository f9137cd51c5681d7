"""A mapping of the books in the making, which never overrules what the user gave."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from surveyclv.ingest.apply.books.amounts import Books
from surveyclv.ingest.mapping.books import BooksMapping
from surveyclv.ingest.mapping.questions import Choice, Key, Question
from surveyclv.ingest.opening.sheets import Sheet
from surveyclv.options import option


@dataclass(eq=False)
class BooksDraft:
    sheets: Sequence[Sheet]
    mapping: BooksMapping
    is_laid_out: bool = False
    """Whether the series and their periods are settled, so that no guess can change them."""

    @cached_property
    def books(self) -> Books:
        """The sheets, as the mapping reads them so far."""
        return Books(self.sheets, self.mapping)

    @property
    def titles(self) -> list[str]:
        """The texts outside the tables, such as "All amounts in thousands"."""
        texts = [*self.mapping.names("period"), *self.mapping.names("year")]
        for sheet, layout in self.books.layouts.items():
            lone = (row for row in sheet.rows if len(row) - row.count("") == 1)
            texts += [cell for row in lone for cell in row if isinstance(cell, str)]
            texts += [*layout.lone.values(), sheet.name]
        return list(filter(None, texts))

    def is_open(self, *key: str) -> bool:
        return self.mapping.origin_of(*key) != "given"

    def guess(self, **entries: Any) -> None:
        entries = {name: value for name, value in entries.items() if self.is_open(name)}
        earlier, self.mapping = self.mapping, replace(self.mapping, **entries)
        if self.is_laid_out:
            self.books.mapping = self.mapping
        elif self.mapping != earlier:
            vars(self).pop("books", None)

    def name(self, role: str, names: Sequence[str]) -> None:
        """Guess the columns for a role."""
        if (names := tuple(dict.fromkeys(names))) and self.is_open("columns", role):
            self.guess(columns=self.mapping.columns | {role: names if names[1:] else names[0]})

    def note(self, sentence: str) -> None:
        self.mapping = replace(self.mapping, notes=(*self.mapping.notes, sentence))

    def ask(self, key: Key, text: str, effects: dict[str, str], other: str = "") -> None:
        """Ask for an entry, unless the user has given it.

        Each answer has its effect. `other` stands for one that cannot be listed, as NAME does.
        """
        if self.is_open(*key):
            is_role = key[0] == "columns"
            keyword = "books_columns" if is_role else "books_settings"
            name = key[1] if is_role else ".".join(key)
            if other:
                text += f" Give {option(keyword, f'{name}={other}')}{', or:' if effects else '.'}"
            choices = (Choice(each, keyword, f"{name}={each}", effects[each]) for each in effects)
            others = (question for question in self.mapping.questions if question.key != key)
            questions = (*others, Question(key, text, tuple(choices)))
            self.mapping = replace(self.mapping, questions=questions)
