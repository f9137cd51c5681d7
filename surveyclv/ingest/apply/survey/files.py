"""Several files, each a wave of one survey."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from surveyclv.data.customers import Customers
from surveyclv.errors import InputError
from surveyclv.ingest.apply.survey.gathering import join_waves
from surveyclv.ingest.apply.survey.samples import MOST_SAMPLES
from surveyclv.ingest.options import Source


def named_sources(sources: Sequence[Source] | Mapping[str, Source]) -> dict[str, Source]:
    """Return each source under its file's name, or as "Wave 1" and so on if names repeat."""
    if not 0 < len(sources) <= MOST_SAMPLES:
        raise InputError(f"Give from 1 to {MOST_SAMPLES} inputs, not {len(sources):,}.")
    if isinstance(sources, Mapping):
        return {str(name): source for name, source in sources.items()}
    names = [Path(each).stem for each in sources if isinstance(each, str | os.PathLike)]
    if len(set(names)) < len(sources):
        names = [f"Wave {number}" for number in range(1, len(sources) + 1)]
    return dict(zip(names, sources, strict=True))


def gather_files(waves: Mapping[str, Customers]) -> Customers:
    """Return the latest file's customers, with every file's as their peers if there are several."""
    if len(waves) == 1:
        return next(iter(waves.values()))
    audits = [customers.audit for customers in waves.values() if customers.audit]
    if logs := [audit.source for audit in audits if audit.kind == "log"]:
        raise InputError(
            f"Several inputs are read as the waves of a survey, and {logs[0]} is an order log. "
            "Put a log's files in one folder, and name the folder."
        )
    seen: dict[str, str] = {}
    for audit in audits:
        if audit.checksum in seen:
            raise InputError(
                f"{seen[audit.checksum]} and {audit.source} are the same. Give each wave once."
            )
        seen |= {audit.checksum: audit.source} if audit.checksum else {}
    return join_waves(waves)
