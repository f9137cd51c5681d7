"""Write docs/priors.md from the constants in the code: python -m examples.priors_page"""

from pathlib import Path

from surveyclv.model import priors

PAGE = Path(__file__).parent.parent / "docs" / "priors.md"
INTRODUCTION = f"""\
# The main priors

These priors bear most on a figure or its range. [The source](../surveyclv/model/priors.py) has
every constant, and a workbook's Method sheet lists those that may shape it.
`python -m examples.priors_page` writes this page.

{priors.HOW_TO_READ}
"""
SHOWN = {
    "Buying": (priors.SHAPE, priors.WEEKS_BETWEEN, priors.WEEKS_STAYED),
    "Answers": (
        *(priors.RECALLED, priors.LAPSED_REPLY, priors.RARE_ON_LIST, priors.FREQUENT_ON_LIST),
        *(priors.LAPSED_ON_LIST, priors.COUNTED, priors.PACE_BIAS),
    ),
    "Drift": (priors.DRIFT, priors.SWING, priors.COHORT, priors.PRICES, priors.NEW_PRICES),
}


def page() -> str:
    lines = [INTRODUCTION]
    for topic, values in SHOWN.items():
        lines += [f"## {topic}", ""]
        lines += [
            f"- {each.meaning}: **{each.spelt}**. Source: {each.source}."
            for each in priors.CONSTANTS
            if each.topic == topic and any(each.value is value for value in values)
        ]
        lines += [""]
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
