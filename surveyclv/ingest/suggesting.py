"""The reading of any input as a mapping, even where it cannot yet be read."""

import os
from dataclasses import replace
from typing import Any

from surveyclv.data.audit import KIND_NAMES
from surveyclv.errors import InputError
from surveyclv.ingest.kinds import mapping_for
from surveyclv.ingest.mapping.base import Mapping, Origin
from surveyclv.ingest.mapping.loading import MAPPINGS, load_mapping
from surveyclv.ingest.mapping.questions import Choice, Key, OpenQuestions, Question
from surveyclv.ingest.opening.frames import as_frame
from surveyclv.ingest.options import ReadOptions, Source
from surveyclv.ingest.orders.partitioned import is_partitioned
from surveyclv.ingest.reading import parse_options, read
from surveyclv.ingest.suggest.books import suggest_books
from surveyclv.ingest.suggest.recognition import kind_of, open_input


def suggest(source: Source, **options: Any) -> Mapping:
    """Return how a file or table would be read, with any `questions` that it leaves open.

    The keywords are those of `read`, and `kind="books"` is for the books.
    """
    parsed = parse_options(options)
    if str(parsed.kind) == "books":
        return suggest_books(source, parsed)
    if not (isinstance(source, str | os.PathLike) or is_partitioned(source)):
        source = as_frame(source)  # An Arrow stream can be read only once.
    first = None if is_partitioned(source) else _before_reading(source, parsed)
    if first and first.questions:
        return first
    try:
        audit = read(source, **options).audit
    except InputError as error:
        if found := first or getattr(error, "mapping", None):
            return replace(found, questions=_questions_in(error))
        raise
    assert audit is not None
    # Reading settles the rest, such as the edges of segments.
    final = load_mapping(dict(audit.mapping or {"kind": audit.kind}))
    if first is None:
        guessed: dict[Key, Origin] = {} if parsed.mapping else {(): "guessed"}
        return replace(final, origins=guessed)
    return replace(final, origins=first.origins, notes=first.notes)


def _before_reading(source: Source, options: ReadOptions) -> Mapping:
    """Return the suggested mapping or, if there can be none, one that only lists the columns."""
    table, kind = open_input(source, options), None
    try:
        return mapping_for(table, kind := kind_of(table))
    except InputError as error:
        if kind is None:
            choices = tuple(Choice(name, "kind", name, text) for name, text in KIND_NAMES.items())
            blank = Mapping(questions=(Question(("kind",), error.detail, choices),))
        else:
            blank = MAPPINGS[kind](kind=kind, questions=_questions_in(error))
    blank = replace(blank, origins={(): "guessed"})
    return blank.overridden_by(options).ignoring_the_rest_of(table)


def _questions_in(error: InputError) -> tuple[Question, ...]:
    return error.questions if isinstance(error, OpenQuestions) else (Question((), str(error)),)
