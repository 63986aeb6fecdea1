"""The server, which listens on the loopback address alone."""

import socket

import uvicorn

from costgrade.core.errors import CostgradeError
from costgrade.core.options import option
from costgrade.workbench.app import make_app
from costgrade.workbench.tabs import Limits


def listen(port: int) -> socket.socket:
    """Port 0 takes a free one. A browser may connect from now on, and is answered once the server runs."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise CostgradeError(
            "busy-port",
            f"Cannot listen on port {port}: another program is using it, or it is reserved.",
            f"Choose another with {option('port')}, or give {option('port', 0)} for any that is free.",
        ) from error
    # Small replies would otherwise wait 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def make_server(port: int, limits: Limits) -> uvicorn.Server:
    config = uvicorn.Config(
        make_app(port, limits),
        ws="none",
        log_level="critical",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=1,
    )
    return uvicorn.Server(config)
