"""When a survey's answers disagree with the plain model, average over the explanations for it.

Each set of explanations is a hypothesis, with a chance that follows its fit. The result is one
model, in which each explanation counts as far as the hypotheses that hold it are likely.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from surveyclv.data.customers import Customers, Recruited
from surveyclv.data.distinct import distinct
from surveyclv.inference.choice import Choice
from surveyclv.inference.composition import biases, checked_biases, survey_weight
from surveyclv.inference.likelihood import ROUGH, LogPosterior
from surveyclv.inference.selection.candidate import Candidate
from surveyclv.inference.selection.hypotheses import Search, Trial
from surveyclv.inference.specification import Specification
from surveyclv.model import priors
from surveyclv.model.clocks.unknown import UnknownSeasons
from surveyclv.model.model import Model
from surveyclv.model.part import Part
from surveyclv.model.processes.regular import RegularParetoNBD
from surveyclv.model.recall.guesswork import Guesswork
from surveyclv.model.recall.miscount import Miscount
from surveyclv.model.response.till import Till
from surveyclv.model.shrinkage import nearly_whole, weight_of_chance, weight_of_gain
from surveyclv.units import MONTH, WEEK


def for_answers(
    plain: Specification, customers: Customers, choice: Choice
) -> tuple[Specification, dict[str, float]]:
    """Return the specification with the explanations added, and where its optimum should be."""
    plain = plain.adding(*([] if choice.model else checked_biases(plain.composed, customers)))
    trust, trials = survey_weight(customers), _trials(plain, customers, choice)
    guessed = trust * _weight_of_guesswork(trials)
    if guessed:
        # What only explained the counts goes with them.
        of_dates = _trials(replace(plain, counts=False), customers, choice)
        trials = [
            *(trial._replace(chance=trial.chance * (1 - guessed)) for trial in trials),
            *(trial._replace(chance=trial.chance * guessed) for trial in of_dates),
        ]
    parts: list[Part] = [Guesswork(guessed)] if 0 < guessed < 1 else []
    held: dict[str, float] = {}
    for part in dict.fromkeys(
        part for each in trials for part in sorted(each.hypothesis.biases, key=repr)
    ):
        own = [trial for trial in trials if part in trial.hypothesis.biases]
        # A miscount bears only on the counts that are not guesses.
        among = max(1 - guessed, 1e-9) if isinstance(part, Miscount) else 1
        if weight := trust * weight_of_chance(sum(trial.chance for trial in own) / among):
            parts.append(part)
            held |= _shrunken(part, weight, own) if weight < 1 else {}
    mean = sum(trial.chance * trial.hypothesis.regularity for trial in trials)
    if (regularity := round(nearly_whole(1 + trust * (mean - 1)), 2)) > 1:
        parts.append(RegularParetoNBD(regularity))
    chosen = replace(plain.adding(*parts), held=held, counts=plain.counts and guessed < 1)
    return chosen, max(trials, key=lambda trial: trial.chance).fit.values


def _trials(plain: Specification, customers: Customers, choice: Choice) -> list[Trial]:
    model, kinds = plain.composed, plain.kinds(customers)[0]
    may_be_regular = choice.regularity is None and bool(kinds.has_last.any())
    return Search(
        model, kinds, _explanations(model, customers, kinds, choice), may_be_regular
    ).run()


def _weight_of_guesswork(trials: list[Trial]) -> float:
    """Return how far counts are set aside, since no steady miscount squares them with the dates."""
    own = [trial for trial in trials if Miscount() in trial.hypothesis.biases]
    if not (miscounted := weight_of_chance(sum(trial.chance for trial in own))):
        return 0.0
    fit = max(own, key=lambda trial: trial.chance).fit
    kinds = fit.kinds
    dated = np.average(kinds.has_last & (kinds.recruited == Recruited.LIST), weights=kinds.weight)
    if fit.model.books or not (tested := float(np.interp(dated, priors.DATED_SHARES, [0, 1]))):
        return 0.0
    return miscounted * tested * weight_of_gain(_gain_of_dates(fit), priors.DATES_GAIN, power=4)


def _gain_of_dates(fit: Candidate) -> float:
    """Return what the dates gain by a fit of their own, over one that the counts have pulled on."""
    recall = tuple(part for part in fit.model.recall if not isinstance(part, Miscount))
    model = replace(fit.model, recall=recall, fixed={})
    dates = Candidate.of(model, distinct(fit.kinds.without_counts())[0], fit.values)
    objective = LogPosterior(dates.likelihood, model.prior(), ROUGH)
    return float(dates.log_posterior - objective.values(model.point(fit.values)[None])[0])


def _shrunken(part: Part, weight: float, trials: list[Trial]) -> dict[str, float]:
    """Return a part's parameters, averaged between their fitted values and having no effect."""
    found = {}
    for each in part.parameters:
        logs = [np.log(trial.fit.values[each.name]) for trial in trials]
        fitted = np.average(logs, weights=[trial.chance for trial in trials])
        found[each.name] = each.shrunken(float(np.exp(fitted)), weight)
    return found


def _explanations(
    model: Model, customers: Customers, kinds: Customers, choice: Choice
) -> list[Part]:
    """Return the biases that show in how the answers fit together."""
    found: list[Part] = []
    if kinds.has_count.any() or kinds.has_pace.any():
        for part in biases(model, customers):
            is_season = isinstance(part, UnknownSeasons) and choice.learns_seasons
            found += [part] * (is_season or (isinstance(part, Miscount) and not choice.model))
    if not choice.model and ((kinds.recruited == Recruited.LIST) & kinds.has_last).any():
        recent = float(np.average(kinds.last_min < MONTH, weights=kinds.weight))
        found.append(Till(priors.UNDECLARED_TILL.median * MONTH / WEEK / max(recent, 0.01)))
    return found
