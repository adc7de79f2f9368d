"""An oTree experiment with one rating a round, and people who take it over HTTP."""

import json
import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from tests.commands import is_listening, wait_for
from tests.services import free_port

ROUNDS = 20
_FILES = {
    "settings.py": """
SESSION_CONFIGS = [dict(name="rate", app_sequence=["rate"], num_demo_participants=1)]
SESSION_CONFIG_DEFAULTS = dict(real_world_currency_per_point=1, participation_fee=0)
LANGUAGE_CODE, REAL_WORLD_CURRENCY_CODE, USE_POINTS, SECRET_KEY = "en", "USD", True, "benchmark"
""",
    "rate/__init__.py": f"""
from otree.api import *

class C(BaseConstants):
    NAME_IN_URL, PLAYERS_PER_GROUP, NUM_ROUNDS = "rate", None, {ROUNDS}

class Subsession(BaseSubsession): pass
class Group(BaseGroup): pass

class Player(BasePlayer):
    rating = models.IntegerField(choices=range(1, 8), widget=widgets.RadioSelectHorizontal)

class Rate(Page):
    form_model, form_fields = "player", ["rating"]

page_sequence = [Rate]
""",
    "rate/Rate.html": (
        "{{ block content }}A sentence. {{ formfields }}{{ next_button }}{{ endblock }}"
    ),
    "_static/keep": "",
}


def ratings_per_second(otree: Path, folder: Path, people: int) -> dict[str, float]:
    """As in a browser, a rating is a POST and then the next page."""
    for name, text in _FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    port, latencies = free_port(), []
    env = os.environ | {"OTREE_PRODUCTION": "1", "PATH": f"{otree.parent}:{os.environ['PATH']}"}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    command = [otree, "prodserver", f"127.0.0.1:{port}"]
    server = subprocess.Popen(command, cwd=folder, env=env, start_new_session=True, **quiet)

    def ask(link: HTTPConnection, path: str, body: str | None = None) -> tuple[str, bytes]:
        """The address that it ends at, and the page."""
        kind = (
            "application/json" if path.startswith("/api") else "application/x-www-form-urlencoded"
        )
        link.request("GET" if body is None else "POST", path, body, {"Content-Type": kind})
        reply = link.getresponse()
        content, onward = reply.read(), reply.getheader("Location")
        assert reply.status < 400, content
        return ask(link, urlsplit(onward).path) if onward else (path, content)

    def take_part(entry: str) -> None:
        link = HTTPConnection("127.0.0.1", port, timeout=300)
        page, _ = ask(link, entry)
        for _ in range(ROUNDS):
            sent, (following, _) = time.perf_counter(), ask(link, page, "rating=4")
            assert following != page, "oTree did not take the rating"
            page = following
            latencies.append(time.perf_counter() - sent)

    try:
        wait_for(lambda: is_listening(port))
        link = HTTPConnection("127.0.0.1", port, timeout=300)
        wanted = json.dumps({"session_config_name": "rate", "num_participants": people})
        entry = urlsplit(json.loads(ask(link, "/api/sessions", wanted)[1])["session_wide_url"]).path
        started = time.perf_counter()
        with ThreadPoolExecutor(people) as pool:
            list(pool.map(take_part, [entry] * people))
        seconds = time.perf_counter() - started
    finally:
        os.killpg(server.pid, 9)  # It starts a helper of its own.
    return {
        "per_second": len(latencies) / seconds,
        "p99_ms": 1000 * sorted(latencies)[len(latencies) * 99 // 100],
    }
