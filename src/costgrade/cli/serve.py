import json
import threading
import webbrowser
from contextlib import suppress

import click


@click.command("serve")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="By default, or with 0, a free one."
)
@click.option("--no-browser", is_flag=True, help="Print the address without opening it.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document and nothing else.")
def command(port: int, no_browser: bool, as_json: bool) -> None:
    """Open the workbench in your browser.

    It runs on this computer alone, and writes nothing to disk. Press Ctrl-C to stop it.
    """
    with suppress(KeyboardInterrupt):
        from costgrade.workbench.server import listen, make_server
        from costgrade.workbench.tabs import Limits

        with listen(port) as listener:
            port = listener.getsockname()[1]
            server, address = make_server(port, Limits()), f"http://127.0.0.1:{port}"
            advice = f"The workbench is at {address}\nKeep this window open. Press Ctrl-C to stop."
            click.echo(json.dumps({"url": address, "port": port}) if as_json else advice)
            if not no_browser:
                # Opening some browsers waits until they are closed.
                threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
            server.run([listener])
