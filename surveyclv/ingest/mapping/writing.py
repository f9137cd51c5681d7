"""Write a mapping as a commented TOML file."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from dataclasses import fields
from typing import Any

from surveyclv.ingest.mapping.questions import Key, Question

FORMAT = 1
UNANSWERED = "?"
_WIDTH = 96
_LEGEND = (
    "How surveyclv reads this layout of file. Correct it, and give it as the mapping. Each entry "
    "was given by you, preset for a vendor's export, or guessed."
)


def dump_mapping(mapping: Any) -> str:
    """Return the text of a `Mapping`'s file, with "?" for the answer to each open question."""
    import tomlkit

    data, asked = mapping.as_data(), {each.key: each for each in mapping.questions if each.key}
    for *tables, name in asked:
        place = data
        for table in tables:
            place = place.setdefault(table, {})
        # The options of a survey's question carry their own marks.
        place[name] = place[name] if name == "options" else UNANSWERED
    if mapping.ROLES:
        data.setdefault("columns", {})
    meanings = {each.name: each.metadata.get("meaning", "") for each in fields(mapping)}
    spare = [f"{role}: {text}" for role, text in mapping.ROLES.items()]
    meanings["columns"] = "\n  ".join([f"{meanings['columns']} The roles are:", *spare])

    def lines(key: Key, value: Any) -> list[str]:
        if isinstance(value, dict):
            names = sorted(value, key=lambda name: isinstance(value[name], dict))
            has_own = not isinstance(value[names[0]], dict) if names else True
            header = [f"[{'.'.join(tomlkit.key(each).as_string() for each in key)}]"] * has_own
            return [*header, *(line for n in names for line in lines((*key, n), value[n]))]
        start = f"{tomlkit.key(key[-1]).as_string()} = {_inline(value)}"
        if question := asked.get(key):
            return [*_comment(_asking(question)), start]
        return [f"{start}  # {mapping.origin_of(*key)}"]

    problems = "\n".join(_asking(each) for each in mapping.questions if not each.key)
    text = [*_comment(_LEGEND), *_comment(problems), f"format = {FORMAT}"]
    for name in sorted(data, key=lambda name: isinstance(data[name], dict)):
        text += ["", *_comment(meanings.get(name, "")), *lines((name,), data[name])]
    return "\n".join(text) + "\n"


def entry_lines(data: Any, key: Key = ()) -> Iterator[tuple[str, str]]:
    """Yield each entry of a mapping's data as a dotted key and a value, both in TOML."""
    import tomlkit

    for name, value in data.items():
        if isinstance(value, dict):
            yield from entry_lines(value, (*key, name))
        else:
            dotted = ".".join(tomlkit.key(each).as_string() for each in (*key, name))
            yield dotted, " ".join(line.strip() for line in _inline(value).split("\n"))


def _inline(value: Any) -> str:
    import tomlkit

    if isinstance(value, dict):
        pairs = (f"{tomlkit.key(key).as_string()} = {_inline(each)}" for key, each in value.items())
        return f"{{ {', '.join(pairs)} }}"
    if not isinstance(value, list):
        return tomlkit.item(value).as_string()
    items = list(map(_inline, value))
    if len(line := f"[{', '.join(items)}]") < _WIDTH - 20:
        return line
    return "\n    ".join(["[", *(f"{item}," for item in items)]) + "\n]"


def _asking(question: Question) -> str:
    choices = (f"  {_inline(c.entry)}: {c.effect}".rstrip(": ") for c in question.choices)
    return "\n".join([f"QUESTION: {question.text}", *choices])


def _comment(text: str) -> list[str]:
    """Return comment lines. Users' text in them cannot start a line of its own."""
    printable = ("".join(filter(str.isprintable, line)) for line in text.splitlines())
    wrapper = textwrap.TextWrapper(_WIDTH, break_on_hyphens=False)
    return [f"# {part}" for line in printable for part in wrapper.wrap(line)]
