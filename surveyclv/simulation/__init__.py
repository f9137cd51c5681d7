"""Seeded customers, order logs and survey answers, for practice and to check the models.

population = simulate_population(10_000, Business(open_days=1000), seed=1)
customers = simulate_survey(population, "ordinary", 1_000, seed=1).customers()
truth = population.expected_purchases(365.25).mean()
"""

from surveyclv.simulation.business import AS_OF, CDNOW, Business
from surveyclv.simulation.faults import AWKWARD, Faults
from surveyclv.simulation.panel import simulate_panel
from surveyclv.simulation.periods import Periodic, simulate_periods
from surveyclv.simulation.population import Population, simulate_population
from surveyclv.simulation.records import order_log, signups, summary, summary_table
from surveyclv.simulation.survey import Survey, simulate_survey

__all__ = [
    "AS_OF",
    "AWKWARD",
    "CDNOW",
    "Business",
    "Faults",
    "Periodic",
    "Population",
    "Survey",
    "order_log",
    "signups",
    "simulate_panel",
    "simulate_periods",
    "simulate_population",
    "simulate_survey",
    "summary",
    "summary_table",
]
