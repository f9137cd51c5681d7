"""From the words of a survey's answers to what they mean.

vocabulary -> grammar and periods (one label) -> ladder (a column's labels together) -> column
(each row's bounds).
"""
