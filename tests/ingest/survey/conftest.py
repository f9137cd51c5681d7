from dataclasses import fields

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def responses():
    """A plain survey from (first, last) pairs, each perhaps with how many gave it."""

    def build(*answers, **columns):
        rows = [(first, last) for first, last, *n in answers for _ in range(n[0] if n else 1)]
        return pd.DataFrame(rows, columns=["first_purchase", "last_purchase"]).assign(**columns)

    return build


@pytest.fixture(scope="session")
def assert_same():
    def check(one, other):
        assert len(one) == len(other)
        for field in fields(other):
            values = getattr(other, field.name)
            if isinstance(values, np.ndarray) and field.name != "id":
                np.testing.assert_array_equal(getattr(one, field.name), values, field.name)

    return check


@pytest.fixture(scope="session")
def left_out():
    return lambda customers: {g.reason: g.rows.tolist() for g in customers.audit.left_out}
