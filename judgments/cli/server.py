"""Run the web server and a job worker as children that end when their parent does."""

import multiprocessing
import os
import signal
import socket
import sys
import threading
import time
import webbrowser
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from judgments.cli.installation import load_django
from judgments.cli.options import tell
from sayso import InputError

HOST = "127.0.0.1"
DEFAULT_PORT = 8000


def check_port(port: int) -> None:
    # The server shares its port among processes, so it would quietly join another Sayso there.
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise InputError(
            f"Cannot use port {port}: {reason}. Choose another with --port."
        ) from error


def describe_sign_in(port: int) -> list[str]:
    """Create the administrator on the first start. Only then can the password be shown."""
    from django.conf import settings

    from judgments.domain.accounts import ADMINISTRATOR, create_first_administrator

    lines = [f"Data:      {settings.DATA_DIR}", f"Sign in:   http://{HOST}:{port}/admin/"]
    if password := create_first_administrator():
        tell(["Note the password down: it is shown only this once."])
        return [*lines, f"Username:  {ADMINISTRATOR}", f"Password:  {password}"]
    reset = f"{sys.argv[0]} manage changepassword {ADMINISTRATOR}"
    return [*lines, f"Username:  {ADMINISTRATOR}", f"Forgot the password? Run: {reset}"]


def run_server(port: int, *, open_browser: bool, announce: Sequence[str] = ()) -> None:
    """Serve until interrupted, printing ``announce`` once requests are taken."""
    from django.db import connections
    from granian import Granian
    from granian.constants import Interfaces
    from granian.log import LogLevels

    connections.close_all()
    multiprocessing.set_start_method("spawn", force=True)  # Forking is unsafe beside threads.
    server = Granian(
        "judgments.wsgi:application",
        address=HOST,
        port=port,
        interface=Interfaces.WSGI,
        workers=2,
        blocking_threads=4,
        backpressure=2048,  # Counts open connections, and each participant keeps one.
        respawn_failed_workers=True,
        workers_kill_timeout=3,
        log_level=LogLevels.error,
    )
    threading.Thread(target=_when_ready, args=(port, announce, open_browser), daemon=True).start()
    with _supervised(_work):
        server.serve(target_loader=_load_application, wrap_loader=False)


def _when_ready(port: int, lines: Sequence[str], open_browser: bool) -> None:
    while True:
        try:
            socket.create_connection((HOST, port), timeout=1).close()
            break
        except OSError:
            time.sleep(0.05)
    if lines:
        print("\n".join(lines), flush=True)
    tell(["\nSayso is running. Press Ctrl+C to stop it."])
    if open_browser:
        webbrowser.open(f"http://{HOST}:{port}/admin/")


@contextmanager
def _supervised(target: Callable[[], None]) -> Iterator[None]:
    stopping = threading.Event()

    def supervise() -> None:
        while not stopping.is_set():
            process = multiprocessing.Process(target=target, name="sayso-jobs")
            process.start()
            while not stopping.wait(1) and process.is_alive():
                pass
            process.terminate()
            process.join(3)
            process.kill()

    thread = threading.Thread(target=supervise)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()


def _end_with_parent() -> None:
    """A killed parent cannot stop its children, which would keep the port."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _load_application() -> Any:
    _end_with_parent()
    from judgments.wsgi import application

    return application


def _work() -> None:
    _end_with_parent()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches us through the parent.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # Or torch's idle threads spin.
    load_django()
    from judgments.jobs.worker import work_forever

    work_forever()
