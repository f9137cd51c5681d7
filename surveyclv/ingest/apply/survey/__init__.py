"""Surveys and customer lists, read by a mapping.

samples.py divides a table into its waves and brands, respondents.py takes each through the steps
of which every other file holds one, and gathering.py puts the results together as `Peers`.
"""

from surveyclv.ingest.apply.survey.gathering import apply_survey

__all__ = ["apply_survey"]
