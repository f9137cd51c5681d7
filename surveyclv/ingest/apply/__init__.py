"""Reading a table by its mapping, with no guess, so that a part of it reads as the whole does."""
