"""Run the web server; and without a broker, the workers beside it."""

import gc
import multiprocessing
import os
import socket
import sys
import threading
import time
import webbrowser
from collections.abc import Sequence
from typing import Any

from judgments.cli.options import tell
from judgments.cli.processes import LANES, end_with_parent, supervised
from sayso import InputError

HOST = "127.0.0.1"
DEFAULT_PORT = 8000
_THREADS = 8


def check_port(port: int, host: str = HOST) -> None:
    # The server shares its port among processes, so it would quietly join another Sayso there.
    try:
        socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        ).close()
    except OSError as error:
        reason = os.strerror(max(error.errno or 0, 0))
        raise InputError(
            f"Cannot use port {port} of {host}: {reason}. Choose another with --port."
        ) from error


def describe_sign_in(port: int) -> list[str]:
    """Create the administrator on the first start. Only then can the password be shown."""
    from django.conf import settings

    from judgments.domain.accounts import ADMINISTRATOR, create_first_administrator

    lines = [
        f"Data:      {settings.DATA_DIR}",
        f"Sign in:   {settings.PUBLIC_URL or f'http://{HOST}:{port}'}/admin/",
    ]
    if password := create_first_administrator():
        tell(["Note the password down, as it is not shown again. On a server, change it."])
        return [*lines, f"Username:  {ADMINISTRATOR}", f"Password:  {password}"]
    reset = f"{sys.argv[0]} manage changepassword {ADMINISTRATOR}"
    return [*lines, f"Username:  {ADMINISTRATOR}", f"Forgot the password? Run: {reset}"]


def run_server(
    port: int,
    *,
    open_browser: bool,
    announce: Sequence[str] = (),
    host: str = HOST,
    processes: int = 2,
) -> None:
    """Serve until interrupted, printing ``announce`` once requests are taken."""
    from django.conf import settings
    from django.db import connections
    from granian import Granian
    from granian.constants import Interfaces
    from granian.log import LogLevels

    connections.close_all()
    multiprocessing.set_start_method("spawn", force=True)  # Forking is unsafe beside threads.
    server = Granian(
        "judgments.wsgi:application",
        address=host,
        port=port,
        interface=Interfaces.WSGI,
        workers=processes,
        blocking_threads=_THREADS,
        backpressure=2048,  # Counts open connections, and each participant keeps one.
        respawn_failed_workers=True,
        workers_kill_timeout=3,
        log_level=LogLevels.error,
    )
    own = (HOST if host in ("0.0.0.0", "::") else host, port)
    threading.Thread(target=_when_ready, args=(own, announce, open_browser), daemon=True).start()
    with supervised(() if settings.BROKER_URL else LANES):
        server.serve(target_loader=_load_application, wrap_loader=False)


def _when_ready(address: tuple[str, int], lines: Sequence[str], open_browser: bool) -> None:
    while True:
        try:
            socket.create_connection(address, timeout=1).close()
            break
        except OSError:
            time.sleep(0.05)
    if lines:
        print("\n".join(lines), flush=True)
    tell(["\nSayso is running. Press Ctrl+C to stop it."])
    if open_browser:
        webbrowser.open(f"http://{HOST}:{address[1]}/admin/")


def _load_application() -> Any:
    end_with_parent()
    # A thread that holds the database's lock must not wait 5 ms for the interpreter at each step.
    sys.setswitchinterval(0.001)
    from django.template.loader import get_template
    from django.urls import reverse

    from judgments.wsgi import application

    # Now, so that the first participants do not wait for it.
    reverse("admin:index")
    for page in ("welcome", "task", "ending"):
        get_template(f"participate/{page}.html")
    gc.freeze()  # A full collection would otherwise go over all of Django, for some 50 ms.
    return application
