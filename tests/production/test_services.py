"""The real commands, on a PostgreSQL and a Redis that each test starts."""

import json
import re
import subprocess
import zipfile

import httpx
import pytest

from tests.commands import SAYSO, Server, Worker, run, wait_for
from tests.factories import rows_of
from tests.fakes.s3 import FakeS3
from tests.services import Postgres, Redis

pytestmark = pytest.mark.slow
REPORT = "/admin/studies/round-trip/report/"
POWER = {"participants": "400", "items": "64", "difference": 0.4, "d_a": 1, "points": 6}
POWER |= {"participant_sd": 0.3, "item_sd": 0.3, "simulations": 10_000}


def test_celery_workers_need_no_shared_disk_and_outlive_redis_and_postgres(tmp_path):
    with Postgres() as postgres, Redis() as redis, FakeS3() as s3:
        env = {"SAYSO_DATABASE_URL": postgres.url, "SAYSO_BROKER_URL": redis.url, **s3.settings}
        env["SAYSO_SECRET_KEY"] = "k" * 50
        with Server("demo", tmp_path, **env) as server, Worker(tmp_path, **env) as worker:

            def health():
                return httpx.get(f"{server.url}/health/?strict", trust_env=False).status_code

            wait_for(lambda: health() == 200)  # Beat has reached a worker through Redis.
            server.post("/admin/projects/1/power/", **POWER)
            wait_for(lambda: "(power) started" in worker.log.read_text())

            redis.stop()
            server.download(REPORT)  # Its job is stored, and the message about it is lost.
            redis.start()
            wait_for(lambda: "Findings" in server.download(REPORT))
            assert server.admin.get("/admin/jobs/2/file/?name=report.pdf").content[:4] == b"%PDF"
            assert "(power) finished" not in worker.log.read_text()  # It held nothing up.

            postgres.stop()
            assert health() == 503
            postgres.start()
            done = run("simulate", server.dry_run_link("d-linking"), "--participants", 3, "--json")
            assert json.loads(done.stdout)["errors"] == 0
            assert worker.stop() == 0

    assert [key.rpartition("/")[0] for key in s3.objects] == ["sayso/files"] * 2
    assert not list(tmp_path.glob("*data/files"))
    assert "Warning" not in server.output
    # Celery rightly warns a worker that runs as root.
    assert not re.search(r"CRITICAL|(?<!Security)Warning", worker.log.read_text())


def test_a_backup_taken_while_serving_moves_to_postgresql_and_back(tmp_path):
    first, second, moved = tmp_path / "first.zip", tmp_path / "second.zip", tmp_path / "moved"
    with Server("demo", tmp_path) as server:
        wait_for(lambda: "Findings" in server.download(REPORT))
        report, before = (
            server.download("/admin/jobs/1/file/?name=report.html"),
            server.export("d-linking", "--simulated"),
        )
        command = [
            SAYSO,
            "simulate",
            server.dry_run_link("d-linking"),
            "--participants",
            "12",
            "--pause",
            "0.15",
        ]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as crowd:
            wait_for(
                lambda: "simulated-0076" in server.download("/admin/studies/d-linking/monitor/")
            )
            run("backup", first, "--data-dir", tmp_path / "data")
        assert crowd.returncode == 0
        assert (
            "only into an empty"
            in run("restore", first, "--data-dir", tmp_path / "data", code=2).stderr
        )

    moved.mkdir()
    with Postgres() as postgres:
        run("restore", first, "--data-dir", moved / "data", SAYSO_DATABASE_URL=postgres.url)
        with Server("demo", moved, SAYSO_DATABASE_URL=postgres.url) as twin:
            twin.password, then = server.password, twin.export("d-linking", "--simulated")
            assert twin.download("/admin/jobs/1/file/?name=report.html") == report
            run(
                "simulate", twin.dry_run_link("d-linking"), "--participants", 2
            )  # New rows get new keys.
            now = twin.export("d-linking", "--simulated")
            run("backup", second, "--data-dir", moved / "data", SAYSO_DATABASE_URL=postgres.url)
    run("restore", second, "--data-dir", tmp_path / "back")

    assert then.startswith(before)
    assert len(rows_of(before)) < len(rows_of(then)) < len(rows_of(now))
    assert run("export", "d-linking", "--simulated", "--data-dir", tmp_path / "back").stdout == now
    assert (tmp_path / "back/secret-key").read_text() == (tmp_path / "data/secret-key").read_text()
    assert len(list(tmp_path.glob("back/secret-key.before-*"))) == 1
    assert "Warning" not in twin.output


def test_an_empty_installation_makes_no_backup_and_a_damaged_one_changes_nothing(tmp_path):
    assert (
        "nothing to back up" in run("backup", tmp_path, "--data-dir", tmp_path / "d", code=2).stderr
    )
    assert [path.name for path in tmp_path.iterdir()] == ["d"]
    with zipfile.ZipFile(tmp_path / "b.zip", "w") as backup:
        backup.writestr("backup.json", '{"format_version": 1}')
        backup.writestr("secret-key", "other")
        backup.writestr("sayso.sqlite3", "no database" * 100)

    assert (
        "is damaged"
        in run("restore", tmp_path / "b.zip", "--data-dir", tmp_path / "d", code=2).stderr
    )
    assert (tmp_path / "d/secret-key").read_text() != "other"


def test_django_finds_nothing_amiss_for_deployment(tmp_path):
    command = ["manage", "--data-dir", tmp_path, "check", "--deploy", "--fail-level", "INFO"]

    done = run(*command, SAYSO_PUBLIC_URL="https://sayso.example.org")

    assert "no issues (0 silenced)" in done.stdout


def test_a_start_with_a_bucket_that_refuses_is_explained(tmp_path):
    with FakeS3() as s3:
        done = run(
            "worker",
            "--data-dir",
            tmp_path,
            code=2,
            **s3.settings | {"SAYSO_STORAGE_URL": "s3://other"},
        )

    assert "Cannot store files" in done.stderr
