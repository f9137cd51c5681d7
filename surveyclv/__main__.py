"""Lets `python -m surveyclv` stand in for the command."""

from surveyclv.cli import main

main()
