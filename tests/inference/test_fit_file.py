"""Fit files open whole, whoever wrote them, or are refused in plain words."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import surveyclv as sc
from surveyclv.simulation import simulate_population, simulate_survey, summary

TYPED = {
    "format": 1,
    "model": "pareto-nbd",
    "params": {"r": 0.55, "alpha": 10.58, "s": 0.61, "beta": 11.67},
}
# Written by releases 0.1.0, 0.2.0 and 0.3.0 from simulated customers. Never edit these.
RELEASED = sorted(Path(__file__).parent.glob("format_*/*.json"))
POPULATION = simulate_population(600, seed=8)
LOGGED, SURVEYED = summary(POPULATION), simulate_survey(POPULATION).customers()


def holds(new, old):
    """Return whether a file has all that an older one had, as the newest format puts it."""
    if isinstance(old, dict):
        old = {key: value for key, value in old.items() if key != "format"}
        assert not old.pop("is_in_doubt", False)
        old |= {"actual_share": 1} if old.pop("is_actual", False) else {}
        return all(holds(new.get(key), value) for key, value in old.items())
    if isinstance(old, list):
        return (
            all(map(holds, new, old)) and new[len(old) :] in ([], [None]) and len(new) >= len(old)
        )
    return new == old


def write(folder, content):
    path = folder / "fit.json"
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return path


@pytest.mark.parametrize("customers", [LOGGED, SURVEYED], ids=["log", "survey"])
def test_a_saved_fit_is_small_and_scores_as_the_original_does(tmp_path, customers):
    result = sc.fit(customers)
    result.save(tmp_path / "fit.json")
    loaded = sc.load(tmp_path / "fit.json")
    assert (tmp_path / "fit.json").stat().st_size < 3000
    pd.testing.assert_frame_equal(loaded.summary(), result.summary())
    pd.testing.assert_frame_equal(loaded.predict(customers), result.predict(customers))


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_released_files_open_whole(tmp_path, path):
    sc.load(path).save(tmp_path / "again.json")
    assert holds(json.loads((tmp_path / "again.json").read_text()), json.loads(path.read_text()))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_typed_by_hand(tmp_path, encoding):
    (tmp_path / "fit.json").write_text(json.dumps(TYPED), encoding)
    assert sc.load(tmp_path / "fit.json").params == TYPED["params"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "not JSON"),
        ("[" * 100_000, "not JSON"),
        ([], "needs the keys"),
        (TYPED | {"format": 4}, "Upgrade surveyclv"),
        (TYPED | {"model": "bg-nbd"}, "must hold r, alpha, a, b"),
        (TYPED | {"params": TYPED["params"] | {"r": -1}}, '"r" .* a number of at least 1e-06'),
        (TYPED | {"params": TYPED["params"] | {"s": float("nan")}}, '"params.s" cannot be right'),
    ],
    ids=range(7),
)
def test_a_bad_file_is_refused(tmp_path, content, cause):
    with pytest.raises(sc.InputError, match=cause):
        sc.load(write(tmp_path, content))


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2)
    ),
    max_leaves=3,
)


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(RELEASED), st.data())
def test_a_mangled_file_scores_sensibly_or_is_refused(tmp_path, path, data):
    content = json.loads(path.read_text())
    part = data.draw(st.sampled_from([content, *(v for v in content.values() if type(v) is dict)]))
    part[data.draw(st.sampled_from(sorted(part)))] = data.draw(json_values)
    try:
        scores = sc.load(write(tmp_path, content)).predict(LOGGED.take(slice(5)))
    except sc.InputError:
        return
    figures = scores.drop(columns=["id", "log_likelihood"]).to_numpy()
    assert (np.isfinite(figures) & (figures >= 0)).all()
