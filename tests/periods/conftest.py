import pytest

from surveyclv.simulation import simulate_periods


@pytest.fixture(scope="session")
def donors():
    """Ten years, to the end of 2025."""
    return simulate_periods(3000, seed=1)


@pytest.fixture(scope="session")
def subscribers():
    """Eighteen months, to the end of 2025."""
    return simulate_periods(3000, "subscription", period="month", periods=18, seed=1)
