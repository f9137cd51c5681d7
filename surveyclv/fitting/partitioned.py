"""Scoring customers on a Dask cluster, partition by partition."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from surveyclv.cluster import open_client
from surveyclv.data.customers import Customers
from surveyclv.errors import InputError
from surveyclv.fitting.fit import Fit
from surveyclv.fitting.given import customers_in
from surveyclv.forecast.assumptions import Assumptions
from surveyclv.model.spend import fit_spend
from surveyclv.options import with_spelling

CUSTOMERS_A_PARTITION = 250_000


def predict_partitions(fit: Fit, customers: Customers, **assumptions: Any) -> Any:
    """`fit.predict` as a lazy Dask DataFrame, on the cluster that `connect` has opened."""
    from dask.dataframe import from_delayed

    assumed, size = Assumptions.of(**assumptions), len(customers_in(customers))
    if (client := open_client()) is None:
        raise InputError("Open a cluster first: with surveyclv.connect(): ...")
    fit.require_sound()
    fit = replace(fit, evidence=None, estimates=None, saved_spend=fit.spend or fit_spend(customers))
    # Workers need the as-of date, and none of the rest of the audit.
    customers = fit.reading(customers)
    audit = customers.audit and replace(customers.audit, left_out=(), labels=())
    customers = replace(customers, audit=audit, history=None, peers=None)
    # One customer who may be older than the log gives every partition the column p_new.
    lead = customers.first_unrecorded.argmax()
    futures = []
    for start in range(0, size, CUSTOMERS_A_PARTITION):
        rows = np.append(lead, np.arange(start, min(start + CUSTOMERS_A_PARTITION, size)))
        share = client.scatter(customers.take(rows), hash=False)
        futures.append(client.submit(with_spelling(_score), fit, share, assumed, start, pure=False))
    return from_delayed(futures, meta=_score(fit, customers.take(np.array([lead])), assumed, 0))


def _score(fit: Fit, customers: Customers, assumptions: Assumptions, start: int) -> pd.DataFrame:
    scores = fit.score(customers, assumptions).iloc[1:]
    return scores.set_axis(pd.RangeIndex(start, start + len(scores)))
