"""What only all of a log's rows can show: rare statuses, and exports that overlap."""

from collections import Counter
from dataclasses import replace

from surveyclv.ingest.apply.log.census import Census
from surveyclv.ingest.apply.log.copies import overlaps_in
from surveyclv.ingest.mapping.log import Fate, LogMapping
from surveyclv.ingest.suggest.log.fates import read_labels
from surveyclv.ingest.text import name_key


def amended(mapping: LogMapping, census: Census) -> LogMapping:
    """Return a mapping that was guessed from some of a log's rows, in the light of them all."""
    statuses = dict(mapping.statuses)
    for name, known in mapping.statuses.items():
        own = [each for each in census.statuses if name_key(each.heading) == name_key(name)]
        if new := [status.label for status in own if status.fate is Fate.UNKNOWN]:
            tally = Counter({status.label: census.statuses[status] for status in own})
            fates, doubtful = read_labels(name, tally, list(statuses))
            statuses[name] = known | {x: fates[x].word for x in new if x not in doubtful}
    return replace(mapping, statuses=statuses, overlaps=overlaps_in(census.times_exported))
