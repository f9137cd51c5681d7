"""Putting open questions to a person at the terminal. Standard output is left for the results."""

import shlex
import sys
from collections.abc import Callable

import typer

from surveyclv.ingest.mapping.questions import OpenQuestions, Question
from surveyclv.options import flag


def is_attended() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())


def with_answers(run: Callable[[list[str]], object], arguments: list[str]) -> None:
    """Run a command, and run it again with the options that answer whatever it asks."""
    added: list[str] = []
    answered: set[Question] = set()
    try:
        while True:
            try:
                # After "--", an option would be taken for a file.
                end = arguments.index("--") if "--" in arguments else len(arguments)
                run([*arguments[:end], *added, *arguments[end:]])
                return
            except OpenQuestions as error:
                is_stuck = any(q in answered or not q.choices for q in error.questions)
                if is_stuck or not is_attended():
                    raise
                _say(f"{error.source}:")
                added += [word for question in error.questions for word in _answer(question, error)]
                answered.update(error.questions)
    finally:
        if added:
            _say(f"\nTo repeat this run without the questions, add: {shlex.join(added)}")


def _answer(question: Question, error: OpenQuestions) -> tuple[str, str]:
    """Return the flag and the value of the choice that is typed. With none, raise the error."""
    _, *choices = str(question._replace(text="-")).splitlines()
    _say(f"\n{question.text}", *(f"{number:>3}.{line}" for number, line in enumerate(choices, 1)))
    numbered = {str(number): choice for number, choice in enumerate(question.choices, 1)}
    while True:
        _say(f"Type 1 to {len(numbered)}, or nothing to stop: ", end="")
        try:
            typed = sys.stdin.readline().strip()
        except KeyboardInterrupt:
            raise SystemExit(130) from None
        if not typed:
            raise error
        if choice := numbered.get(typed):
            return flag(choice.keyword), choice.typed


def _say(*lines: str, end: str = "\n") -> None:
    typer.echo("\n".join(lines) + end, err=True, nl=False)
