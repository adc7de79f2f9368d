"""Break every part of an installation under load, and check that nothing is lost or doubled.

    python -m benchmarks.faults [--databases SQLite,PostgreSQL] [--small-disk DIR]

DIR is an empty folder on a file system of its own, of some 50 MB, which the run fills up.
"""

import argparse
import csv
import io
import json
import os
import random
import re
import secrets
import signal
import tempfile
import threading
import time
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx

from tests.commands import Server, Worker, wait_for
from tests.services import Postgres, Redis

STUDY, PEOPLE, KILLS = "d-linking", 30, 20
POWER = {"participants": "16, 24, 32", "items": "16", "difference": 0.4, "d_a": 1, "points": 6}
POWER |= {"participant_sd": 0.3, "item_sd": 0.3, "simulations": 300}


class Crowd:
    """Each answer's response time is a number of its own, by which it is found in the export.

    After any failure a person reloads the page, which must be at the trial that they left off at.
    """

    def __init__(self, server: Server) -> None:
        self._link, self._url = server.dry_run_link(STUDY), server.url
        self.acknowledged: list[int] = []
        self.counts: Counter[str] = Counter()
        self._stop = threading.Event()
        self._threads = [threading.Thread(target=self._work, args=[n]) for n in range(PEOPLE)]
        for thread in self._threads:
            thread.start()

    def finish(self) -> None:
        self._stop.set()
        for thread in self._threads:
            thread.join()

    def _ask(self, web: httpx.Client, url: str, form: dict | None = None) -> httpx.Response | None:
        with suppress(httpx.TransportError):
            reply = web.post(url, data=form) if form else web.get(url)
            if reply.status_code < 500:
                return reply
            self.counts["errors from the server"] += 1
        time.sleep(0.5)
        return None

    def _insist(self, web: httpx.Client, url: str, form: dict | None = None) -> httpx.Response:
        return wait_for(lambda: self._ask(web, url, form), seconds=180)

    def _work(self, person: int) -> None:
        mark = 1_000_000 * (person + 1)
        with httpx.Client(base_url=self._url, trust_env=False, timeout=60) as web:
            while not self._stop.is_set():
                form = {"ticket": secrets.token_hex(16), "consent": "yes", "simulator": "careful"}
                page = self._insist(web, self._link, form).headers["Location"]
                total = len(self._plan(web, page)["trials"])
                for position in range(1, total + 1):
                    mark += 1
                    form = {"position": position, "response": 1, "confidence": 2, "rt_ms": mark}
                    while not (reply := self._ask(web, f"{page}answer/", form)):
                        held = self._plan(web, page).get("answered", total)
                        self.counts[
                            "resumed" if held in (position - 1, position) else "WRONG TRIAL"
                        ] += 1
                    self.counts["REFUSED"] += reply.json().get("answered") != position
                    self.acknowledged.append(mark)
                    time.sleep(0.1)

    def _plan(self, web: httpx.Client, page: str) -> dict:
        found = re.search(
            r'id="plan" type="application/json">(.*?)</script>', self._insist(web, page).text
        )
        return json.loads(found[1]) if found else {}

    def is_moving(self) -> None:
        seen = len(self.acknowledged)
        wait_for(lambda: len(self.acknowledged) > seen + 20, seconds=120)


def family(parent: int) -> list[int]:
    tasks = Path(f"/proc/{parent}/task").iterdir()
    return [
        parent,
        *(int(pid) for task in tasks for pid in (task / "children").read_text().split()),
    ]


def kill(part: Server | Worker) -> None:
    for pid in family(part.process.pid):
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    part.stop(kill=True)


def verify(title: str, server: Server, crowd: Crowd) -> None:
    crowd.finish()
    rows = csv.DictReader(io.StringIO(server.export(STUDY, "--simulated")))
    stored = Counter(mark for row in rows if (mark := int(row["rt_ms"])) > 1_000_000)
    lost = len(set(crowd.acknowledged) - set(stored))
    doubled = sum(times > 1 for times in stored.values())
    print(
        (
            f"{title}: {len(crowd.acknowledged):,} acknowledged, {stored.total():,} stored, "
            f"{lost} lost, {doubled} doubled; {dict(+crowd.counts)}"
        ),
        flush=True,
    )
    assert lost == doubled == crowd.counts["WRONG TRIAL"] == crowd.counts["REFUSED"] == 0


def break_everything(database: str) -> None:
    rng, logs = random.Random(0), []
    with ExitStack() as running:
        folder, env, services = Path(running.enter_context(tempfile.TemporaryDirectory())), {}, []
        if database == "PostgreSQL":
            services = [running.enter_context(Postgres()), running.enter_context(Redis())]
            env = {"SAYSO_DATABASE_URL": services[0].url, "SAYSO_BROKER_URL": services[1].url}
            env["SAYSO_SECRET_KEY"] = "k" * 50
        server = running.enter_context(Server("demo", folder, **env))
        worker = running.enter_context(Worker(folder, **env)) if env else None

        def log() -> str:
            return "".join(logs) + server.output + (worker.log.read_text() if worker else "")

        def order(path: str, **form: object) -> str:
            """The new job's number. After a crash, PostgreSQL skips some."""
            return re.search(r"run=(\d+)", server.post(path, **form).headers["Location"])[1]

        crowd = Crowd(server)
        running.callback(crowd.finish)
        jobs = [order("/admin/projects/1/power/", **POWER)]
        wait_for(lambda: "(power) started" in log())
        if worker:
            kill(worker)
            worker.start()
        for turn in range(KILLS):
            crowd.is_moving()
            if turn % 8 == 1:
                jobs.append(order(f"/admin/studies/{STUDY}/report/?data=simulated", seed=turn))
            time.sleep(rng.random())
            if services and turn % 5 == 2:
                (service := services[turn // 5 % 2]).stop()
                time.sleep(2)
                service.start()
                crowd.is_moving()
            kill(server)  # Without a broker, its workers die with it.
            logs.append(server.output)
            server.start()
        verify(database, server, crowd)

        wait_for(
            lambda: all(
                f"Job {n} " in log() and server.admin.get(f"/admin/jobs/{n}/file/").is_success
                for n in jobs
            ),
            400,
        )
        counted = [
            Counter(re.findall(rf"Job (\d+) \(\w+\) {what}", log()))
            for what in ("started", "finished")
        ]
        print(f"  jobs started {dict(counted[0])}, finished {dict(counted[1])}", flush=True)
        assert counted[1] == dict.fromkeys(jobs, 1)


def fill_the_disk(disk: Path) -> None:
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory(dir=disk) as data:
        Path(folder, "data").symlink_to(data)
        with Server("demo", Path(folder)) as server:
            crowd, ballast = Crowd(server), Path(data, "ballast")
            crowd.is_moving()
            with suppress(OSError), ballast.open("wb", buffering=0) as file:
                for _ in range(2**18):  # At most 1 GB, in case the disk is not small.
                    file.write(bytes(4096))
            try:
                wait_for(lambda: crowd.counts["errors from the server"] > 100, 120)
            finally:
                ballast.unlink()
                verify("A full disk", server, crowd)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--databases", default="SQLite,PostgreSQL")
    parser.add_argument("--small-disk", type=Path)
    given = parser.parse_args()
    if given.small_disk:
        fill_the_disk(given.small_disk)
    for name in filter(None, given.databases.split(",")):
        break_everything(name)
