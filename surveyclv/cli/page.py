"""`surveyclv app`: the page in the browser."""

from contextlib import suppress
from typing import Annotated

import typer


def app(
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="By default, any that is free.")
    ] = 0,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the page's address.")
    ] = False,
) -> None:
    """Open a page in your browser that takes you from your files to the workbook.

    \b
    surveyclv app
    surveyclv app --port 8000 --no-browser
    """
    from surveyclv.app import serve

    with suppress(KeyboardInterrupt):
        serve(port, opens_browser=not no_browser)
