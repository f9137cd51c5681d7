"""A spend model's way through a fit file."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import surveyclv as sc
from surveyclv.fitting.saved import describe
from surveyclv.inference.specification import Specification
from surveyclv.simulation import CDNOW


def reopened(model, **changes):
    """Return the spend model of a fit file that holds this one, with any keys changed."""
    content = describe(
        sc.Fit(Specification("pareto-nbd", "none"), CDNOW["pareto-nbd"], saved_spend=model)
    )
    content["spend"] |= changes
    with TemporaryDirectory() as folder:
        (path := Path(folder) / "fit.json").write_text(json.dumps(content))
        return sc.load(path).spend
