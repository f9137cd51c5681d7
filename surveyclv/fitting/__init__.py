"""The fit that users hold: how it is made, how it scores customers, and its file."""
