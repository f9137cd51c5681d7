"""Write docs/priors.md from the constants in the code: python -m examples.priors_page"""

from itertools import groupby
from pathlib import Path

from surveyclv.model.priors import CONSTANTS, HOW_TO_READ

PAGE = Path(__file__).parent.parent / "docs" / "priors.md"
INTRODUCTION = f"""\
# Priors and other constants

These are the constants that shape a figure or a range. A workbook's Method sheet lists those that
may bear on it. `python -m examples.priors_page` writes this page from `surveyclv/model/priors.py`.

{HOW_TO_READ}
"Even odds" marks where [a part of the model](models.md#what-the-default-adds) has half its weight.
"""


def page() -> str:
    lines = [INTRODUCTION]
    for topic, constants in groupby(CONSTANTS, lambda each: each.topic):
        lines += [f"## {topic}", "", "| constant | value | source |", "|---|---|---|"]
        lines += [f"| {each.meaning} | {each.spelt} | {each.source} |" for each in constants] + [""]
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
