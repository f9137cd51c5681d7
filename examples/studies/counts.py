"""What a count of purchases adds, and what it costs when people miscount."""

import sys

import numpy as np

import surveyclv as sc
from examples.studies import worlds
from surveyclv.simulation import Faults

MISCOUNTS = {
    "accurate": Faults(),
    "rounded to fives": Faults(count_rounded=True),
    "30% too high": Faults(count_factor=1.3),
    "30% too low": Faults(count_factor=0.7),
    "doubled": Faults(count_factor=2),
    "halved": Faults(count_factor=0.5),
}


def accuracy(questionnaire: str, faults: Faults, size: int, repeats: int) -> dict[str, object]:
    """The error in next year's purchases at CDNOW's parameters, on the same respondents."""
    true, errors, set_aside = worlds.truth(worlds.CDNOW)["purchases"], [], []
    for seed in range(repeats):
        analysis = sc.analyse(worlds.survey(worlds.CDNOW, questionnaire, size, seed, faults))
        errors.append(worlds.forecast(analysis.fit) / true - 1)
        set_aside.append(not analysis.fit.specification.counts)
    return {
        "runs": repeats,
        "mean error": float(np.mean(errors)),
        "RMS error": float(np.sqrt(np.mean(np.square(errors)))),
        "counts set aside": float(np.mean(set_aside)),
    }


def main(size: int) -> None:
    cases = [(asked, "not asked", Faults(), 200) for asked in ("minimal", "ordinary-count")]
    cases += [
        ("ordinary", name, faults, 200 if name == "accurate" else 50)
        for name, faults in MISCOUNTS.items()
    ]
    worlds.show(
        {"questions": asked, "counts": name} | accuracy(asked, faults, size, repeats)
        for asked, name, faults, repeats in cases
    )


if __name__ == "__main__":
    main(int(sys.argv[1]))
