"""What the figures mean and how far to trust them, in sentences that need no statistics.

Any that a workbook's inputs could make untrue is a formula.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from surveyclv.analysis.analysis import Analysis
from surveyclv.analysis.retention import QUESTION
from surveyclv.inference.limits import NO_DROPOUT
from surveyclv.model.response.volunteers import VOLUNTEERS
from surveyclv.options import option
from surveyclv.report.content import Passage
from surveyclv.report.decision import ON_ASSUMPTIONS
from surveyclv.report.doubts import NO_REMEDY, explained, mean_sources, remedy
from surveyclv.report.formulas import BLANK, Formula, Text, as_percent, cell, of_cells, phrase, when
from surveyclv.report.live import NEW_PURCHASES, NEW_VALUE, InputCells, LiveValuation
from surveyclv.report.subject import Subject
from surveyclv.units import MONTH, describe_span

_FEW_MONTHS, _WORTH_NARROWING, _WORTH_ASKING = 30, 0.5, 0.05
_WITHOUT_STATISTICS = {
    "Goodness of fit": "The model suits these customers only roughly, so budget nearer Low.",
    "Just-bought respondents": "Some may have answered as they bought. The range allows for it.",
    "Fit at a limit": None,
    "Retention": None,
    "Ranges": "The ends of the ranges are themselves unsure.",
    "Arithmetic": "A check of the arithmetic failed, so the figures may be off.",
}


def title(analysis: Analysis, words: str = "what a customer is worth") -> str:
    name = analysis.assumptions.business or (analysis.brands and analysis.brands.own)
    return f"{name}: {words}" if name else words.capitalize()


def meaning(subject: Subject) -> Passage:
    """Return the passage on how to read the first page's figures, and whom the totals cover."""
    analysis, live = subject.analysis, subject.whole
    sentences: list[Text] = list(bought_again(live))
    if live.retention:
        taken = "A new customer is taken to buy as often as current customers say that they do. {}"
        kept = phrase("{} are taken to stay at each year's end.", as_percent(live.retention, 1))
        sentences = [phrase(taken, when(live.retention.is_number, kept, "Many may buy less."))]
    if ("new_customer", "clv") not in live.lines:
        sentences.append(_why_not_for_life(analysis))
    elif analysis.valuation.new:
        sentences.append("Lifetime value (CLV) is partly extrapolation, so budget on five years.")
    if not analysis.valuation.forecast.covers_only_current:
        sentences.append("“Existing” customers count lapsed ones too. Active ones may yet buy.")
    covered = phrase("Totals cover {}, and nobody who has yet to buy.", subject.population)
    if analysis.is_only_a_sample:
        unscaled = phrase(" For your whole base, type its size{}.", ON_ASSUMPTIONS)
        covered = phrase("{}{}", covered, when(cell("CustomerCount", None).is_number, "", unscaled))
    if analysis.waves:
        sentences.insert(0, f"This is the latest wave. {analysis.waves.verdict}")
    return Passage("What this means", [*sentences, covered])


def bought_again(live: LiveValuation) -> Iterator[str]:
    """Yield retention as most people mean it, in a sentence, where the data show it."""
    if live.valuation.forecast.customers.are_subscribers and (share := live.decision.retention_1y):
        yield f"{share.estimate:.0%} of new customers still pay a year on: their retention."
    elif share := live.decision.bought_again_1y:
        yield f"{share.estimate:.0%} of new customers buy again within a year: their retention."


def _why_not_for_life(analysis: Analysis) -> str:
    if analysis.by_retention is None and analysis.fit.limit == NO_DROPOUT:
        return "Value for life is not given: the data do not show when customers stop buying."
    return "Value for life is not given: with no discount, it has no limit."


def largest_doubt(analysis: Analysis, lives: Sequence[LiveValuation]) -> Text:
    """Return what widens the range of a new customer's value most, and what would narrow it."""
    sources, live = mean_sources(lives), lives[0]
    largest, *others = sources
    words = explained(analysis, largest)
    if (cure := remedy(analysis, largest)) != NO_REMEDY:
        words += f" The range allows for this. What would narrow it: {cure.lower()}."
    else:
        words += " No data can settle that, so plan to live with the low end."
        other = next(source for source in others if remedy(analysis, source) != NO_REMEDY)
        if sources[other] > _WORTH_NARROWING * sources[largest]:
            words += f" What would narrow the rest: {remedy(analysis, other).lower()}."
    if not live.retention:
        return words
    unknown = (
        "How long customers stay. The survey does not show it, so the headline counts one year. "
        f"What would settle it: asking “{QUESTION}”, or your own figure for retention."
    )
    given = f"Your figure for retention, which no range allows for. After that: {words[0].lower()}"
    return when(live.retention.is_number, given + words[1:], unknown)


def trust(subject: Subject, is_plain: bool = False) -> Passage:
    """Return how wide the range is, what the figures rest on, and each caution."""
    analysis = subject.analysis
    sentences = [_spread(subject.whole), _calibration(analysis)]
    if analysis.by_retention is None and (longest := _months_seen(analysis)) < _FEW_MONTHS:
        sentences.append(
            f"The data show only about {describe_span(longest * MONTH)} of any customer's life, so "
            "much of the five years is projection."
        )
    if analysis.customers.first_unrecorded.any():
        sentences.append("The records start after the business did, so who is new is estimated.")
    for check in (check for check in analysis.checks if check.status != "ok"):
        words = _WITHOUT_STATISTICS.get(check.topic, check.finding) if is_plain else check.finding
        sentences += [f"Caution: {words}"] if words else []
    return Passage("How far to trust it", sentences)


def next_steps(subject: Subject) -> Passage:
    """Return what would improve the figures. A step goes once its input is typed."""
    analysis, live = subject.analysis, subject.whole

    def steps() -> Iterator[Text]:
        for check in (check for check in analysis.checks if check.advice):
            advice = f"{check.topic}: {check.advice}"
            is_typed = check.topic == "Retention" and live.retention
            yield when(is_typed.is_number, "", advice) if is_typed else advice
        if mean_sources([live]).get(VOLUNTEERS, 0) > _WORTH_ASKING:
            yield _against_volunteers(analysis)
        if analysis.is_survey and not analysis.known.ledger:
            books = option("books")
            yield f"Monthly sales from your books would narrow the total's range ({books})."
        wanted = [
            (live.spend, f"For money, give the spend on a purchase ({option('spend')}"),
            (live.inputs.margin, f"To turn revenue into margin, give it ({option('margin')}"),
            (
                live.inputs.cost,
                f"For payback, give the cost of a customer ({option('acquisition_cost')}",
            ),
        ]
        if analysis.is_only_a_sample:
            size = f"For the whole base, give its size ({option('active_customers')}"
            size += f" or {option('customer_count')}" * (not live.retention)
            wanted.append((cell("CustomerCount", None), size))
        for typed, words in (each for each in wanted if each[0].value == BLANK):
            step = phrase("{}{}).", words, of_cells(", or the Assumptions sheet"))
            yield when(typed.is_number, "", step)

    return Passage("What to do next", list(steps()))


def _against_volunteers(analysis: Analysis) -> str:
    """Return the step that would measure how much likelier regulars are to answer."""
    step = f"To show how keen respondents are, try {remedy(analysis, VOLUNTEERS).lower()}."
    fair = f" If the sample is a fair one, say so with {option('recruited', 'list')}."
    return step + fair * (not (analysis.customers.volunteered == 1).any())


def withheld(analysis: Analysis) -> Passage:
    gravest = analysis.checks[0]
    return Passage("No figures are given, as they would mislead", [gravest.finding, gravest.advice])


def basis(inputs: InputCells, has_money: Formula) -> Formula:
    """Return a sentence that says whether money is margin or revenue, and how it is discounted."""
    margin = phrase(
        "margin, at {} of spend, before the cost of winning customers",
        as_percent(cell("Kept", inputs.assumptions.kept), 2),
    )
    money = phrase(
        "Money is {}. It is at today's prices, discounted at {} a year.",
        when(inputs.margin.is_number, margin, "revenue, before any costs"),
        as_percent(cell("Rate", inputs.assumptions.discount), 2),
    )
    return when(has_money, money, "No spend is known, so the figures are purchases.")


def unchanging_note(analysis: Analysis) -> str:
    """Return what a sheet says if its figures do not follow the input cells."""
    money = basis(
        InputCells(analysis.assumptions), Formula("", "value" in analysis.figures["total"])
    )
    return f"{money} This sheet does not follow changes on the Assumptions sheet."


def _spread(live: LiveValuation) -> Text:
    def between(key: tuple[str, str], what: str) -> Formula:
        estimate, *ends = live.cells(key)
        ratios = (end / estimate - 1 for end in ends)
        gaps = (
            Formula(f"IFERROR(ABS({each.text}),0)", 0 if each.is_blank else abs(each.value))
            for each in ratios
        )
        template = f"A new customer's {what} could turn out about {{}} lower or {{}} higher."
        return phrase(template, *map(as_percent, gaps))

    money, purchases = between(NEW_VALUE, "value"), between(NEW_PURCHASES, "repeat purchases")
    return when(live.spend.is_number, money, purchases)


def _months_seen(analysis: Analysis) -> int:
    """Return the most months for which the data follow any customer."""
    customers = analysis.customers
    days = np.where(customers.first_unrecorded, customers.counted_days, customers.first_max)
    return max(round(days.max() / MONTH), 1)


def _calibration(analysis: Analysis) -> str:
    if not analysis.known.ledger:
        source = "what respondents say" if analysis.is_survey else "the recorded purchases"
        return f"The figures rest on {source}, and are not checked against the books."
    if analysis.figures["per_customer"]["purchases"].calibrated:
        return "Purchases and money are calibrated to the sales in the books."
    if analysis.valuation.scale.spend is not None:
        return "Money is calibrated to the sales in the books. One customer's purchases are not."
    return "Totals are calibrated to the sales in the books. One customer's figures are not."
