"""Fits as plain JSON. Every later release must open what this one writes."""

from __future__ import annotations

import json
from dataclasses import asdict
from typing import Any

from surveyclv.data.audit import sources
from surveyclv.files import PathLike, replacing
from surveyclv.fitting.calibrated import CalibratedModel
from surveyclv.inference.specification import Specification

FORMAT = 3


def describe(fit: CalibratedModel) -> dict[str, Any]:
    """Return the content of a fit file."""
    plain = Specification(fit.model, fit.prior).composed.parts
    parts = [part for part in fit.specification.composed.parts if part not in plain]
    content = {
        "format": FORMAT,
        "model": fit.model,
        "parts": [{"kind": part.kind, **asdict(part)} for part in parts],
        "effects": fit.effects and asdict(fit.effects),
        "params": dict(fit.params),
        "stderr": dict(fit.stderr),
        "log_likelihood": fit.log_likelihood,
        "prior": fit.prior,
        "counts": fit.specification.counts,
        "customers": fit.size,
        "limit": fit.limit,
        "cautions": fit.cautions,
        "calibration": None if fit.calibration == 1 else fit.calibration,
        "price_level": None if fit.price_level == 1 else fit.price_level,
        "booked_spend": fit.booked_spend,
        "weighting": fit.weighting and asdict(fit.weighting),
        "benchmark": fit.benchmark and asdict(fit.benchmark),
        "log": fit.log_start and _given(asdict(fit.log_start)),
        "survey": fit.survey_form and asdict(fit.survey_form),
        "mapping": fit.layout and fit.layout.entries,
        "as_of": fit.as_of,
        "spend": fit.spend and _given(asdict(fit.spend)),
    }
    # JSON has no infinity, so an open end is null.
    text = json.dumps(_given(content), default=str)
    return dict(json.loads(text, parse_constant=lambda _: None))


def save(fit: CalibratedModel, path: PathLike) -> None:
    text = json.dumps(describe(fit), indent=2)
    audit = fit.evidence.customers.audit if fit.evidence else None
    with replacing(path, sources(audit, path)) as temporary:
        temporary.write_text(text + "\n", encoding="utf-8")


def _given(content: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in content.items() if value is not None}
