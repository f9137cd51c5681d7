"""A figure's range, where its distribution is known."""

import numpy as np
import pytest
from scipy.special import ndtri

from surveyclv.forecast.uncertain import CHANCE, ErrorModel, Uncertain
from surveyclv.inference.draws import STEP, Source
from surveyclv.inference.posterior import DRAWS

Z = ndtri((np.arange(DRAWS) + 0.5) / DRAWS)


def figure_of(errors, chance, effect):
    return errors.at_points(50 * np.exp(np.r_[0, effect * STEP, chance * Z]))


def spreads(figure, by_chance=False):
    estimate, low, high = figure.bounds(by_chance)
    return np.log([estimate / low, high / estimate]) / 1.96


def test_chance_a_source_and_an_added_factor_add_as_variances():
    errors = ErrorModel((Source("growth"),), ("drift",), DRAWS)
    figure = figure_of(errors, 0.3, 0.4) * errors.factor("drift", 0.2)
    assert figure.estimate == 50
    assert spreads(figure, by_chance=True) == pytest.approx(0.3, rel=0.01)
    assert spreads(figure) == pytest.approx(np.linalg.norm([0.3, 0.4, 0.2]), rel=0.08)
    expected = {"growth": 0.4, CHANCE: 0.3, "drift": 0.2}
    assert figure.sources == pytest.approx(expected, rel=0.01)


def test_a_one_sided_source_widens_one_side():
    figure = figure_of(ErrorModel((Source("silence", asymmetry=0.25),), (), DRAWS), 0, -0.4)
    assert spreads(figure) == pytest.approx([0.4, 0.1], rel=0.01)


def test_a_share_stays_below_one():
    errors = ErrorModel((Source("growth"),), (), DRAWS)
    share = errors.at_points(np.r_[0.9, 0.905, 0.9 + 0.02 * Z], is_share=True)
    assert 0.99 < share.bounds()[2] < 1


def test_arithmetic_keeps_the_draws_in_step():
    figure = figure_of(ErrorModel((Source("growth"),), (), DRAWS), 0.3, 0.4)
    assert (np.array([1.0, 2.0]) * figure / figure).bounds() == pytest.approx(
        np.array([[1, 2]] * 3)
    )
    both = Uncertain.stacked([figure, 1 - figure])
    assert both.summed().bounds() == pytest.approx([1, 1, 1])
    assert both.summed(np.array([2.0, 0.0])).bounds() == pytest.approx(2 * figure.bounds())
