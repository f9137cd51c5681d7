"""Opening a fit file of any format: it is brought up to the newest, and then validated."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError

from surveyclv.data.log_start import LogStart
from surveyclv.data.survey_form import SurveyForm
from surveyclv.errors import InputError, inside
from surveyclv.files import PathLike
from surveyclv.fitting.layout import Layout
from surveyclv.fitting.saved import FORMAT
from surveyclv.forecast.benchmark import Benchmark
from surveyclv.forecast.weighting import Weighting
from surveyclv.inference.limits import LIMITS
from surveyclv.inference.specification import Specification
from surveyclv.ingest.mapping.loading import load_mapping
from surveyclv.model import recall, response  # noqa: F401  # They register their parts.
from surveyclv.model.books import Books
from surveyclv.model.effects import KINDS, Effects, Term
from surveyclv.model.part import PARTS, Part
from surveyclv.model.processes.process import Span
from surveyclv.model.spend import SpendModel
from surveyclv.model.spend.first_amount import FirstAmountCurve

LARGEST_FILE = 1_000_000
_LARGEST_SETTING = 1e10
_SPEND_PARAMETERS = {
    "gamma-gamma": {"p", "q", "gamma"},
    "log-normal": {"mu", "sigma"},
    "observed": set(),
}


def _between(low: float, high: float) -> Any:
    return Field(ge=low, le=high, strict=True)


_Positive: TypeAlias = Annotated[float, _between(1e-18, 1e18)]
_Amount: TypeAlias = Annotated[float, _between(0, 1e18)]
_Share: TypeAlias = Annotated[float, _between(0, 1)]
_Number: TypeAlias = Annotated[float, _between(-1e100, 1e100)]
_End: TypeAlias = Annotated[
    float, Field(ge=0), BeforeValidator(lambda end: math.inf if end is None else end)
]
_PARAMETERS = TypeAdapter(dict[str, Annotated[float, _between(1e-6, 1e10)]])


class _Curve(BaseModel):
    level: _Amount
    share: _Share
    power: _Share
    typical: _Positive
    least: _Positive
    most: _Positive
    shrinkage: _Amount


class _Spend(BaseModel):
    method: Literal["gamma-gamma", "log-normal", "observed"]
    mean: _Amount
    mean_error: _Amount = 0
    baseline: _Amount | None = None
    shrinkage: _Amount = 0
    params: dict[str, _Number] = {}
    stderr: dict[str, _Amount] = {}
    log_likelihood: _Number | None = None
    notes: tuple[str, ...] = ()
    is_by_period: bool = False
    actual_share: _Share = 0
    first_mean: _Amount | None = None
    first_error: _Amount | None = None
    recent_mean: _Amount | None = None
    recent_error: _Amount | None = None
    lumpiness: _Amount | None = None
    first_curve: _Curve | None = None

    def built(self) -> SpendModel:
        names, curve = _SPEND_PARAMETERS[self.method], self.first_curve
        is_sound = abs(self.params.get("mu", 0)) <= 50 and 1e-9 <= self.params.get("sigma", 1) <= 30
        if self.params.keys() != names or not is_sound:
            raise InputError(f'"spend.params" must hold {", ".join(sorted(names)) or "nothing"}.')
        baseline = self.mean if self.baseline is None else self.baseline
        own: dict[str, Any] = {
            "baseline": baseline,
            "first_curve": curve and FirstAmountCurve(**dict(curve)),
        }
        return SpendModel(**dict(self) | own)


class _Term(BaseModel):
    model_config = ConfigDict(extra="forbid")
    column: str | None
    level: str | None = None
    usual: _Number = 0
    origin: _Number = 0
    low: _Number = 0
    high: _Number = 1
    purchase: _Number = 0
    dropout: _Number = 0
    spend: _Number = 0


class _Effects(BaseModel):
    terms: Annotated[list[_Term], Field(min_length=1)]
    spend_level: _Positive
    typed: tuple[str, ...]
    by: tuple[str, ...]

    def built(self, params: dict[str, float]) -> Effects:
        """Return the effects. Where the file's `params` name one, that is its value."""
        terms = []
        for saved in map(dict, self.terms):
            named = {kind: f"{kind}.{Term(**saved).name}" for kind in KINDS}
            saved |= {kind: params[name] for kind, name in named.items() if name in params}
            terms.append(Term(**saved))
        return Effects(tuple(terms), self.spend_level, self.typed, self.by)


class _Span(BaseModel):
    weeks: _End
    discount: _Share


class _Weighting(BaseModel):
    spans: list[_Span]
    coefficients: tuple[_Number, ...]
    least: Annotated[float, _between(1e-200, 1e100)]

    def built(self) -> Weighting:
        spans = tuple(Span(**dict(span)) for span in self.spans)
        is_endless = any(math.isinf(span.weeks) and not span.discount for span in spans)
        if len(self.coefficients) != 2 + len(spans) or is_endless:
            raise InputError('"weighting" has settings that cannot be right.')
        return Weighting(spans, self.coefficients, self.least)


class _Benchmark(BaseModel):
    lengths: Annotated[tuple[_Positive, ...], Field(min_length=1)]
    factors: tuple[_Positive, ...]
    alive_shift: _Number

    def built(self) -> Benchmark:
        if len(self.factors) != len(self.lengths):
            raise InputError('"benchmark" has settings that cannot be right.')
        return Benchmark(**dict(self))


class _Log(BaseModel):
    start: date
    opened: date | None = None


class _Survey(BaseModel):
    recruited: Literal["current", "purchase"] | None = None
    paces: dict[str, tuple[_Amount, _End]] = {}


class _File(BaseModel):
    model: str
    params: dict[str, _Number]
    parts: list[dict[str, Any]] = []
    effects: _Effects | None = None
    stderr: dict[str, Annotated[float, _between(0, 1e300)] | None] = {}
    log_likelihood: _Number | None = None
    prior: str = "none"
    counts: Annotated[bool, Field(strict=True)] = True
    customers: int | None = None
    limit: str | None = None
    cautions: tuple[str, ...] = ()
    calibration: Annotated[float, _between(1e-9, 1e9)] = 1
    price_level: _Amount = 1
    booked_spend: _Amount | None = None
    weighting: _Weighting | None = None
    benchmark: _Benchmark | None = None
    log: _Log | None = None
    survey: _Survey | None = None
    mapping: dict[str, Any] | None = None
    as_of: date | None = None
    spend: _Spend | None = None


def opened(path: PathLike) -> dict[str, Any]:
    """Return the fields of the fit in a file."""
    try:
        with Path(path).open("rb") as file:
            content = json.loads(file.read(LARGEST_FILE))
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path} is not a fit file: it is not JSON ({error}). "
            "`surveyclv fit INPUT -o FILE.json` writes one."
        ) from error
    try:
        return _fields(_File.model_validate(_migrated(content)))
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"]))
        low, high = (problem.get("ctx", {}).get(end) for end in ("ge", "le"))
        rule = (
            problem["msg"]
            if low is high
            else f"It must be a number of at {'most' if high else 'least'} {high or low:g}"
        )
        raise InputError(f'{path}: "{place}" cannot be right. {rule}.') from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _migrated(content: object) -> dict[str, Any]:
    """Return a file's content as the newest format has it. What is malformed is left as it is."""
    if not isinstance(content, dict) or not {"format", "model", "params"} <= content.keys():
        raise InputError('a fit file needs the keys "format", "model" and "params".')
    if (number := content["format"]) not in range(1, FORMAT + 1):
        raise InputError(
            f"this release opens formats 1 to {FORMAT}, not {number!r}. Upgrade surveyclv."
        )
    content = {key: value for key, value in content.items() if value is not None}
    params, trend = content.get("params"), {"growth": 1, "earlier": 1}
    if number == 1 and isinstance(params, dict) and params.keys() & trend:
        content |= {"params": trend | params, "parts": [{"kind": "trend"}]}
    if number < 3:
        for each in _objects(content):
            each.pop("is_in_doubt", None)
            if "is_actual" in each:
                each["actual_share"] = float(each.pop("is_actual") is True)
            if isinstance(paces := each.get("paces"), dict):
                paces |= {
                    k: [*v, None] for k, v in paces.items() if isinstance(v, list) and len(v) == 1
                }
    return content


def _objects(content: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield the objects that are a file's values, or are in its lists."""
    for value in content.values():
        yield from (
            each for each in (value if type(value) is list else [value]) if type(each) is dict
        )


def _fields(file: _File) -> dict[str, Any]:
    specification = Specification(
        file.model, file.prior, file.counts, tuple(map(_part, file.parts))
    )
    effects = file.effects and file.effects.built(file.params)
    of_effects, names = effects.params if effects else {}, specification.composed.names
    if file.params.keys() - of_effects.keys() != set(names):
        raise InputError(f'"params" must hold {", ".join(names)} for {file.model}.')
    params = _PARAMETERS.validate_python({name: file.params[name] for name in names}) | of_effects
    if file.limit not in (None, *LIMITS):
        raise InputError(f'"limit" must be one of: {", ".join(LIMITS)}.')
    if (log := file.log) and log.opened and log.opened >= log.start:
        raise InputError('"log" needs a "start" after its "opened".')
    if (survey := file.survey) and any(low >= high for low, high in survey.paces.values()):
        raise InputError('"survey" has settings that cannot be right.')
    if file.mapping is not None:
        with inside('"mapping"'):
            load_mapping(file.mapping)
    same = (
        "log_likelihood",
        "limit",
        "cautions",
        "calibration",
        "price_level",
        "booked_spend",
        "as_of",
    )
    return {name: getattr(file, name) for name in same} | {
        "specification": specification,
        "params": params,
        "stderr": {name: file.stderr[name] for name in params if name in file.stderr},
        "size": file.customers,
        "saved_spend": file.spend and file.spend.built(),
        "effects": effects,
        "weighting": file.weighting and file.weighting.built(),
        "benchmark": file.benchmark and file.benchmark.built(),
        "log_start": log and LogStart(**dict(log)),
        "survey_form": survey and SurveyForm(**dict(survey)),
        "layout": Layout(file.mapping) if file.mapping else None,
    }


def _part(saved: dict[str, Any]) -> Part:
    settings = dict(saved)
    if (kind := PARTS.get(str(settings.pop("kind", None)))) in (None, Books):
        raise InputError(
            f'"parts" holds {json.dumps(saved)[:40]}, which this release does not know. If the '
            "file is from a later one, upgrade surveyclv."
        )
    assert kind
    part = TypeAdapter(kind).validate_python(settings)
    values = (
        each
        for value in vars(part).values()
        for each in (value if isinstance(value, tuple) else [value])
    )
    is_in_range = all(
        0 <= each < _LARGEST_SETTING for each in values if isinstance(each, int | float)
    )
    if settings.keys() - vars(part).keys() or not (is_in_range and part.is_sound):
        raise InputError(f'the part "{kind.kind}" has settings that cannot be right.')
    return part
