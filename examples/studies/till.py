"""What happens to the headline when some respondents were recruited as they bought."""

from collections import Counter

import numpy as np

import surveyclv as sc
from examples.studies import worlds
from surveyclv.simulation import Business, Faults

SHARES = (0.05, 0.1, 0.3)
CASES = (
    ("CDNOW", worlds.CDNOW, "minimal"),
    ("CDNOW", worlds.CDNOW, "ordinary"),
    ("every 3 weeks", worlds.world(1.5, 5, 0.5, 15), "minimal"),
    ("every 3 weeks", worlds.world(1.5, 5, 0.5, 15), "ordinary"),
    ("weekly", worlds.WEEKLY, "fast"),
    ("near-daily", worlds.NEAR_DAILY, "fast"),
    ("once a year", worlds.YEARLY, "slow"),
)
_SIGNS = ("Just-bought respondents", "Bands", "Purchase counts")


def verdicts(
    business: Business, questionnaire: str, share: float, size: int, repeats: int
) -> dict[str, object]:
    """A run is "warned" by a caution whose advice names recruiting people as they buy."""
    true, tally, inflation = worlds.truth(business)["purchases"], Counter(), {}
    for seed in range(repeats):
        faults = Faults(at_till=share)
        analysis = sc.analyse(worlds.survey(business, questionnaire, size, size + seed, faults))
        is_warned = any(c.topic in _SIGNS and "just after" in c.advice for c in analysis.checks)
        verdict = "withheld" if analysis.withheld else "warned" if is_warned else "silent"
        tally[verdict] += 1
        inflation.setdefault(verdict, []).append(worlds.forecast(analysis.fit) / true)
    silent = inflation.get("silent")
    return {
        "fit / truth": f"{np.median(np.concatenate(list(inflation.values()))):,.1f}",
        **{verdict: tally[verdict] for verdict in ("withheld", "warned", "silent")},
        "worst silent": f"{max(silent):.1f}" if silent else "",
    }


def main() -> None:
    worlds.show(
        {"business": name, "questions": asked, "at the till": f"{share:.0%}", "responses": size}
        | verdicts(business, asked, share, size, 10)
        for name, business, asked in CASES
        for share in SHARES
        for size in (300, 1000)
    )


if __name__ == "__main__":
    main()
