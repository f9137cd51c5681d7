"""What the headline would be under each alternative assumption about data or model."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from surveyclv.analysis.influences import as_if_complete
from surveyclv.errors import SurveyCLVError
from surveyclv.inference.composition import biases
from surveyclv.inference.estimation import refit
from surveyclv.inference.result import FittedModel
from surveyclv.inference.specification import Specification
from surveyclv.model import priors
from surveyclv.model.processes.pareto_nbd import ParetoNBD
from surveyclv.model.processes.process import Process
from surveyclv.model.recall.guesswork import Guesswork
from surveyclv.model.recall.miscount import Miscount
from surveyclv.model.recall.opening import Opening
from surveyclv.model.recall.telescoping import Telescoping
from surveyclv.model.response.silence import Silence
from surveyclv.model.response.volunteers import PerhapsVolunteers, Volunteers
from surveyclv.units import YEAR
from surveyclv.valuation.valuation import Valuation
from surveyclv.valuation.what_if import what_if

_FORGETTING = "Half of those with no purchase for two years forgot ever buying"


@dataclass(frozen=True)
class Sensitivity:
    estimates: dict[str, dict[str, dict[str, float]]]
    """The estimates by what-if, and then as in `Analysis.figures`."""
    failures: dict[str, str]
    """Why a what-if has no figures to rely on."""


def sensitivity(fit: FittedModel, valuation: Valuation) -> Sensitivity:
    found = Sensitivity({}, {})
    for doubt, attempt in _what_ifs(fit):
        try:
            other = attempt()
            if other.cautions:
                found.failures[doubt] = " ".join(other.cautions)
                continue
            draws = what_if(valuation, other, are_forgetful=doubt == _FORGETTING).draws
        except SurveyCLVError as error:
            found.failures[doubt] = str(error)
            continue
        found.estimates[doubt] = {
            group: {name: float(values) for name, values in figures.items()}
            for group, figures in draws.items()
        }
    return found


def _what_ifs(fit: FittedModel) -> Iterator[tuple[str, Callable[[], FittedModel]]]:
    """Yield the name of each what-if that applies to these customers, and how to fit it."""
    evidence, again = fit.require_evidence(), partial(refit, fit)
    customers, specification = evidence.customers, evidence.specification
    for part in biases(evidence.model, customers):
        match part:
            case Telescoping():
                for share in (0.1, 0.2):
                    name = f"Dates were recalled {share:.0%} too recent"
                    yield name, partial(again, part, recalled=1 - share)
            case Silence():
                name = "Those with no purchase for a year were half as likely to answer"
                yield name, partial(again, Silence(YEAR), lapsed_reply=0.5)
                yield _FORGETTING, partial(again, Silence(2 * YEAR), lapsed_reply=0.5)
            case PerhapsVolunteers():
                name = "Regulars were likelier to answer, as on a mailing list"
                yield name, partial(again, part, rare_reply=priors.RARE_ON_LIST.median)
            case Miscount() if customers.has_last.any():
                uncounted = replace(specification.without(Miscount, Guesswork), counts=False)
                yield "The remembered counts are wrong", partial(again, specification=uncounted)
                if "counted" in fit.params:
                    yield "The remembered counts are right after all", partial(again, counted=1.0)
    if customers.design.is_survey and customers.has_count.any() and not specification.counts:
        counted = replace(specification, counts=True)
        yield "The remembered counts are right after all", partial(again, specification=counted)
    if evidence.model.part(Volunteers):
        name = "Twice the purchases make someone on the mailing list twice as likely to answer"
        yield name, partial(again, **{"mailing.rare": 0.5, "mailing.frequent": 0.5})
    if opening := Opening.inferred_in(customers):
        for words, factor in (("half", 0.5), ("twice", 2.0)):
            name = f"The oldest customers go back {words} as far as assumed"
            yield name, partial(again, opening, opening=factor)
    if "till" in specification.held:
        name = "Some answered as they bought, and did not say so"
        yield name, partial(again, specification=_freeing(specification, "till"))
    if "earlier" in specification.held and "growth" not in specification.held:
        name = "The log began after the business"
        yield name, partial(again, specification=_freeing(specification, "earlier"))
    if "first_period" in fit.params:
        yield "The first chance to cancel is like any other", partial(again, first_period=1.0)
    if customers.design.is_late and customers.first_max_inferred is not None:
        yield "The log is complete", partial(as_if_complete, fit)
    if not (customers.design.is_late or fit.by_period):
        title, model = _other_model(fit)
        swapped = replace(specification.without(Process), model=model)
        yield f"Another model is the right one ({title})", partial(again, specification=swapped)


def _freeing(specification: Specification, name: str) -> Specification:
    return replace(specification, held={n: v for n, v in specification.held.items() if n != name})


def _other_model(fit: FittedModel) -> tuple[str, str]:
    """Return the title and the name of a model with another way of leaving."""
    evidence = fit.require_evidence()
    if not isinstance(evidence.model.process, ParetoNBD):
        return "Pareto/NBD", Specification.choose(evidence.customers, None, None, True).model
    # BG/NBD reads no banded counts, and losing them moves the figures too.
    kinds = evidence.kinds
    read = Specification("bg-nbd", "weak").readable(kinds)
    return "BG/NBD" + ", no counts" * bool(kinds.has_count.any() > read.has_count.any()), "bg-nbd"
