"""Suggesting the mapping of a survey or a customer list.

suggesting.py takes a `Draft` through the steps, of which each other file holds one.
"""

from surveyclv.ingest.suggest.survey.suggesting import completed, suggest_survey

__all__ = ["completed", "suggest_survey"]
