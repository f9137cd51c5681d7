"""How often each check objects to an honest sample, and the segment test to like segments."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

import surveyclv as sc
from examples.studies import worlds
from surveyclv.simulation import Business, Faults

TOPICS = ("Just-bought respondents", "Bands", "Goodness of fit", "Purchase counts")
ORDINARY_FAULTS = Faults(too_recent=0.2, recall_noise=0.3, lapsed_reply=0.5, dont_know=0.05)


def alarms(
    businesses: Sequence[Business],
    questionnaire: str,
    sizes: Sequence[int],
    repeats: int,
    faults: Faults | None = None,
) -> dict[str, object]:
    """The runs withheld, and those in which each check gives a caution or a stop."""
    runs = [(business, size) for business in businesses for size in list(sizes) * repeats]
    withheld, tally = 0, Counter()
    for seed, (business, size) in enumerate(runs):
        analysis = sc.analyse(worlds.survey(business, questionnaire, size, seed, faults))
        withheld += bool(analysis.withheld)
        tally.update(check.topic for check in analysis.checks if check.status != "ok")
    return {"runs": len(runs), "withheld": withheld, **{topic: tally[topic] for topic in TOPICS}}


def segment_differences(other: Business, size: int, repeats: int) -> float:
    """How often CDNOW's customers are found to differ from as many of another business."""
    found = 0
    for seed in range(repeats):
        halves = [
            worlds.survey(business, "ordinary-count", size, 2 * seed + half)
            for half, business in enumerate((worlds.CDNOW, other))
        ]
        facts = ("first_min", "first_max", "last_min", "last_max", "repeat")
        both = sc.Customers.of(
            **{fact: np.concatenate([getattr(half, fact) for half in halves]) for fact in facts}
        )
        segments = sc.analyse(replace(both, segment=np.repeat(["a", "b"], size))).segments
        found += "differ by more than chance" in segments.verdict
    return found / repeats


def main() -> None:
    sizes = (100, 300, 1000, 5000)
    cases = [
        ("CDNOW", [worlds.CDNOW], "minimal", sizes, 150),
        ("CDNOW", [worlds.CDNOW], "ordinary", sizes, 50),
        (
            "CDNOW, with recall and reply errors",
            [worlds.CDNOW],
            "minimal",
            sizes,
            50,
            ORDINARY_FAULTS,
        ),
        (
            "CDNOW, with recall and reply errors",
            [worlds.CDNOW],
            "ordinary",
            sizes,
            15,
            ORDINARY_FAULTS,
        ),
        ("81 worlds", worlds.THESIS_WORLDS, "minimal", sizes, 2),
        ("81 worlds", worlds.THESIS_WORLDS, "ordinary", (300, 1000), 1),
    ]
    worlds.show({"business": name, "questions": case[1]} | alarms(*case) for name, *case in cases)
    keener = worlds.world(0.55, 10.58 / 2, 0.61, 11.67)
    worlds.show(
        {"second segment": name, "runs": runs, "differ": segment_differences(other, 500, runs)}
        for name, other, runs in (
            ("the same", worlds.CDNOW, 150),
            ("buys twice as often", keener, 40),
        )
    )


if __name__ == "__main__":
    main()
