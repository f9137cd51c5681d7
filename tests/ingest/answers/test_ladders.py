import math
import random
from itertools import pairwise
from pathlib import Path

import pytest

from surveyclv.units import parse_span


def ladders(path=Path(__file__).with_name("ladders.txt")):
    for line in path.read_text("utf-8").splitlines():
        if line.startswith("["):
            role = line.strip("[]")
        elif line and not line.startswith("#"):
            labels, readings = line.rsplit(" => ", 1)
            yield role, dict(zip(labels.split(" | "), expected(role, readings), strict=True))


def expected(role, readings):
    edges = [word for word in readings.split() if word[0].isdigit() or word == "inf"]
    phrases = readings.split()[len(edges) :]
    if role == "count":
        ends = [edge.split("-") for edge in edges]
        return [(float(end[0]), float(end[-1] or math.inf)) for end in ends] + phrases
    numbers = [parse_span(edge, "") if edge[-1] in "dwmy" else float(edge) for edge in edges]
    return [*pairwise(numbers), *phrases]


def reading(answers, labels):
    low, high = answers.bounds()
    return {
        label: (low[row], high[row]) if code in answers.rungs else answers.labels[code].claim
        for row, (label, code) in enumerate(zip(labels, answers.codes, strict=False))
    }


@pytest.mark.parametrize(("role", "ladder"), list(ladders()), ids=lambda x: str(list(x)[0]))
def test_a_ladder_is_read_from_its_labels_in_any_order(read_column, role, ladder):
    labels = list(ladder)
    for _ in range(2):
        assert reading(read_column(labels, role), labels) == ladder
        random.Random(1).shuffle(labels)
