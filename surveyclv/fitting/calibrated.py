"""All that it takes to score a customer as the fitted ones were scored."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date

from surveyclv.data.customers import Customers
from surveyclv.data.later import brought_up_to
from surveyclv.data.log_start import LogStart, refuse_cut
from surveyclv.data.survey_form import SurveyForm
from surveyclv.fitting.layout import Layout
from surveyclv.forecast.benchmark import Benchmark
from surveyclv.forecast.weighting import Weighting
from surveyclv.inference.result import FittedModel
from surveyclv.model.priors import SHORTEST_JUDGED


@dataclass(frozen=True, eq=False, repr=False)
class CalibratedModel(FittedModel):
    calibration: float = 1.0
    """Orders in the books for each purchase in the model."""
    price_level: float = 1.0
    """Today's mean order, by the books or a log, over that which customers' own amounts give."""
    booked_spend: float | None = None
    """Spend in the books, where the data have none."""
    weighting: Weighting | None = None
    benchmark: Benchmark | None = None
    log_start: LogStart | None = None
    survey_form: SurveyForm | None = None
    layout: Layout | None = None
    as_of: date | None = None

    def reading(self, customers: Customers) -> Customers:
        """Return the customers with their log or their answers taken as the fitted ones were."""
        audit, history = customers.audit, customers.history
        # A log that was read on its own may have been too short to show that it starts late.
        is_short = history and history.recorded_days < SHORTEST_JUDGED
        if self.log_start and is_short and audit and audit.as_of and "opened" not in audit.options:
            waited = (audit.as_of - self.log_start.start).days - customers.first_min
            if waited.min() > SHORTEST_JUDGED:
                refuse_cut(audit.source, waited, self.log_start.start)
        customers = brought_up_to(customers, self.as_of)
        customers = self.survey_form.applied_to(customers) if self.survey_form else customers
        return self.log_start.applied_to(customers) if self.log_start else customers
