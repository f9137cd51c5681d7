"""What a file cannot settle about its own reading, and its owner can."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from surveyclv.errors import InputError
from surveyclv.options import option

Key: TypeAlias = tuple[str, ...]
"""The path to an entry of a mapping, such as ("columns", "quantity")."""


class Choice(NamedTuple):
    """One answer to a question."""

    entry: str
    """The value that the mapping's entry would have."""
    keyword: str
    """The reading option that gives this answer."""
    typed: str
    """That option's value, as the command takes it."""
    effect: str = ""
    """What the answer means for the figures, in a few words."""

    @property
    def option(self) -> str:
        is_plain = self.typed.replace("-", "").isalnum()
        return option(self.keyword, self.typed if is_plain else f'"{self.typed}"')


class Question(NamedTuple):
    key: Key
    """Empty for a problem that no one entry settles."""
    text: str
    choices: tuple[Choice, ...] = ()

    def __str__(self) -> str:
        width = max((len(choice.option) for choice in self.choices), default=0)
        lines = (f"  {each.option:{width}}  {each.effect}".rstrip() for each in self.choices)
        return "\n".join([self.text, *lines])


class OpenQuestions(InputError):
    """The reading depends on answers that only the user has."""

    def __init__(self, source: str, questions: Sequence[Question], mapping: object = None) -> None:
        self.source, self.questions = source, tuple(questions)
        self.mapping = mapping
        """The `Mapping` that holds the questions, if there is one yet."""
        count = f"{len(questions)} questions.\n\n" * (len(questions) > 1)
        detail = count + "\n\n".join(map(str, questions))
        super().__init__(f"{source}: {detail}", detail)

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.source, self.questions, self.mapping)
