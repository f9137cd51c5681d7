"""The page in the browser. It calls the library, on this computer alone."""

import secrets
import signal
import socket
import sys
import webbrowser
from pathlib import Path
from tempfile import TemporaryDirectory

from surveyclv.errors import InputError
from surveyclv.options import flag

LOOPBACK = "127.0.0.1"


def serve(port: int, opens_browser: bool) -> None:
    """Serve the page until the process is stopped, and then delete every upload."""
    import uvicorn

    from surveyclv.app.guards import Guards
    from surveyclv.app.routes import application
    from surveyclv.app.worker import Worker

    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise InputError(
            f"Cannot use port {port}: {error.strerror}. Leave out {flag('port')}."
        ) from None
    for name in ("SIGHUP", "SIGBREAK"):  # Closing the terminal stops it as Ctrl+C does.
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *_: signal.raise_signal(signal.SIGTERM))
    token, port = secrets.token_urlsafe(32), listener.getsockname()[1]
    with (
        listener,
        TemporaryDirectory(prefix="surveyclv-") as folder,
        Worker(Path(folder)) as worker,
    ):
        guarded = Guards(application(Path(folder), worker), token, port)
        address = f"http://{LOOPBACK}:{port}/?token={token}"
        print(address, flush=True)
        print(
            "The page is at that address, for this computer only. Ctrl+C stops it.", file=sys.stderr
        )
        if opens_browser:
            webbrowser.open(address)
        # A log of requests would hold the token.
        settings = {"log_level": "error", "access_log": False, "proxy_headers": False}
        config = uvicorn.Config(guarded, lifespan="off", timeout_graceful_shutdown=1, **settings)  # type: ignore[arg-type]
        uvicorn.Server(config).run([listener])
