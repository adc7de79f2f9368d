"""Keep the workers running, as children that end when their parent does."""

import atexit
import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from judgments.cli.installation import load_django

LANES = ("short", "long", "upkeep")
BEAT = "beat"
# Answers come first: a job gets the processor when no participant needs it.
_NICENESS = {"short": 5, "long": 10}


@contextmanager
def supervised(roles: Sequence[str]) -> Iterator[threading.Event]:
    stopping, context = threading.Event(), multiprocessing.get_context("spawn")

    def supervise(role: str) -> None:
        while not stopping.is_set():
            process = context.Process(target=_work, args=[role], name=role)
            process.start()
            while not stopping.wait(1) and process.is_alive():
                pass
            process.terminate()
            process.join(3)
            process.kill()

    threads = [threading.Thread(target=supervise, args=[role]) for role in roles]
    for thread in threads:
        thread.start()
    try:
        yield stopping
    finally:
        stopping.set()
        for thread in threads:
            thread.join()


def end_with_parent() -> None:
    """A killed parent cannot stop its children, which would keep the port."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def collect_garbage_seldom() -> None:
    """Looking for cycles in what pandas and Django import took a third of a short command."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def _work(role: str) -> None:
    collect_garbage_seldom()
    if hasattr(os, "nice"):
        os.nice(_NICENESS.get(role, 2))
    end_with_parent()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches us through the parent.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # Or torch's idle threads spin.
    load_django()
    from django.conf import settings

    from judgments.jobs import celery_worker, upkeep, worker

    if role == BEAT:
        celery_worker.beat()
    elif settings.BROKER_URL:
        celery_worker.consume(role)
    elif role == upkeep.UPKEEP:
        upkeep.tend_forever()
    else:
        worker.work_forever(role)
