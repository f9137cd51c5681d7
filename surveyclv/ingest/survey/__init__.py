"""Surveys and customer lists: a row for each customer, with their first and last purchase."""

from surveyclv.ingest.survey.drafting import Draft, draft
from surveyclv.ingest.survey.questions import looks_like_survey
from surveyclv.ingest.survey.respondents import read_survey

__all__ = ["Draft", "draft", "looks_like_survey", "read_survey"]
