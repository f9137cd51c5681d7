"""The only code that guesses: from a table's headings and values to a mapping, with questions."""
