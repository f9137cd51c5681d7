"""Questionnaires: one definition both sets up a survey and reads its answers."""

from surveyclv.questionnaire.definition import SHIPPED, Option, Question, Questionnaire
from surveyclv.questionnaire.dumping import dump
from surveyclv.questionnaire.exports import export, save
from surveyclv.questionnaire.loading import load, loads

__all__ = [
    "SHIPPED",
    "Option",
    "Question",
    "Questionnaire",
    "dump",
    "export",
    "load",
    "loads",
    "save",
]
