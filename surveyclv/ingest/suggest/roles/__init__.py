"""Giving columns their roles, on the evidence of their headings and their values.

catalogue.py describes each role once, in terms of the cues in the language files and the tests of
values in values.py. finding.py weighs that evidence in the same way for every role.
"""
