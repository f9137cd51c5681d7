"""From the words of a survey to what they mean.

vocabulary -> grammar and periods (one label) -> ladder (a column's labels together) -> column
(each row's bounds). `wording` recognises the questions.
"""
