"""What is said of rates of retention, segments, waves and the effects of covariates."""

from collections.abc import Iterable, Iterator

import pandas as pd

from surveyclv.groups.differences import Difference
from surveyclv.groups.effects import ASSOCIATIONS
from surveyclv.groups.segments import Segments
from surveyclv.report.comparison import Comparison
from surveyclv.report.content import Block, Passage, Section, Table
from surveyclv.report.formats import CHANGE
from surveyclv.report.formulas import of_cells, phrase
from surveyclv.report.headline import ENDS
from surveyclv.report.subject import Subject

_WHICH_RATE = (
    "Customers buy at their stated pace, and this share of them stay at the end of each year. The "
    "survey cannot say which row is yours."
)
_CANCELLED = (
    "Each has its 95% range, in which doubts that both sides share have cancelled. They keep the "
    "assumptions that the analysis was made with."
)
_LATEST = phrase("The other {} are for the latest wave.", of_cells("sheets", "sections"))
_MOST_IN_BRIEF = 6
_ON = {"purchase": "How often they buy", "dropout": "How fast they leave", "spend": "Spend"}


def overview(subject: Subject) -> Iterator[Block]:
    analysis = subject.analysis
    if subject.by_retention:
        yield by_retention(subject).brief()
    if subject.segments and (segments := analysis.segments):
        yield _segments(subject).brief()
        yield Passage("", [segments.verdict, *in_brief(segments.differences), *_notes(segments)])
    if waves := analysis.waves:
        yield _waves(subject).brief()
        yield Passage("", [change.sentence for change in waves.differences])
    if analysis.effects is not None:
        yield _effects_in_words(analysis.effects)


def sections(subject: Subject) -> Iterator[Section]:
    analysis = subject.analysis
    if subject.by_retention:
        blocks = [Passage("", [_WHICH_RATE]), *by_retention(subject).blocks()]
        yield Section("Retention", "Value at each rate of retention", blocks)
    if subject.segments and (segments := analysis.segments):
        blocks = [Passage("", [segments.verdict, *_notes(segments)]), *_segments(subject).blocks()]
        blocks.append(differences("Differences", segments.differences))
        yield Section("Segments", "How the segments differ", blocks)
    if waves := analysis.waves:
        blocks = [differences("Changes", waves.differences), *_waves(subject).blocks()]
        yield Section("Waves", "How value has changed", [*blocks, Passage("", [_LATEST])])
    if analysis.effects is not None:
        blocks = [_effects_in_words(analysis.effects), _effects_table(analysis.effects)]
        yield Section("Effects", "Which kinds of customer are worth more", blocks)


def by_retention(subject: Subject) -> Comparison:
    return Comparison("retention", "If you keep, each year", subject.by_retention)


def differences(title: str, each: Iterable[Difference]) -> Passage:
    sentences = [difference.sentence for difference in each]
    return Passage(title, sentences and [*sentences, _CANCELLED])


def in_brief(each: tuple[Difference, ...]) -> list[str]:
    """Return the sentences of a few differences or, of many, those of the largest clear ones."""
    if len(each) > _MOST_IN_BRIEF:
        clear = (difference for difference in each if difference.is_clear)
        each = tuple(sorted(clear, key=lambda difference: -abs(difference.estimate)))
    return [difference.sentence for difference in each[:_MOST_IN_BRIEF]]


def _segments(subject: Subject) -> Comparison:
    return Comparison("segments", "Segment", subject.segments)


def _waves(subject: Subject) -> Comparison:
    return Comparison("waves", "Wave", subject.waves, has_totals=False)


def _notes(segments: Segments) -> list[str]:
    """Return the segments' own notes, and one line that names all the small segments."""
    few = [segment.name or "(blank)" for segment in segments.each if segment.note]
    small = f"Small segments lean on the others' figures: {', '.join(few)}."
    return [*segments.notes, *[small] * bool(few)]


def _effects_in_words(effects: pd.DataFrame) -> Passage:
    return Passage("What goes with a customer's traits", list(effects["sentence"]))


def _effects_table(effects: pd.DataFrame) -> Table:
    frame = effects[["covariate", "level", "on", "estimate", "low", "high"]].replace({"on": _ON})
    frame = frame.set_axis(["Column", "Level", "Effect on", *ENDS], axis=1).reset_index(drop=True)
    return Table("effects", "The effects", frame, dict.fromkeys(ENDS, CHANGE), ASSOCIATIONS)
