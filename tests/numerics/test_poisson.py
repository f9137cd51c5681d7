"""Sums of Poisson probabilities, against adding up SciPy's term by term."""

import numpy as np
import pytest
from scipy.stats import poisson as reference

from surveyclv.numerics import poisson

MEANS = np.array([1e-9, 1e-3, 0.3, 2, 9, 35, 140, 900])
TERMS = reference.pmf(np.arange(2400)[:, None], MEANS)


@pytest.mark.parametrize("k", [1, 2, 3, 8, 12])
def test_remainders_keep_their_digits_however_small(k):
    expected = TERMS.reshape(-1, k, len(MEANS)).sum(axis=0)
    assert poisson.remainders(MEANS, k) == pytest.approx(expected, rel=1e-8, abs=0)


@pytest.mark.parametrize("k", [1, 2, 5, 12])
@pytest.mark.parametrize(
    ("fewest", "counts"), [(0, 1), (2, 3), (5, 60), (34, 130), (1, np.inf), (20, np.inf)]
)
def test_bands_of_counts(k, fewest, counts):
    first, width = k * fewest, k * counts
    terms = TERMS[first : first + width] if np.isfinite(width) else TERMS[first:]
    expected = terms.reshape(-1, k, len(MEANS)).sum(axis=0)
    found = poisson.between(np.full(len(MEANS), float(first)), width, MEANS, k)
    assert found == pytest.approx(expected, rel=1e-8, abs=1e-200)
