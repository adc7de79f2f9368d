"""Run leased jobs, one at a time."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NoReturn

from django.db import DatabaseError, close_old_connections, connection

from judgments.domain import (
    comparisons,
    computations,
    evaluations,
    imports,
    jobs,
    language_models,
    reports,
    round_trip_jobs,
)
from judgments.domain.archives import restoring, writing
from judgments.jobs.recruiting import tend_forever
from judgments.models import Job
from sayso import InputError
from sayso.design.roundtrip import TranslationError

logger = logging.getLogger(__name__)

Handler = Callable[[Job, Callable[[int], None]], None]
HANDLERS: dict[str, Handler] = {
    round_trip_jobs.SAMPLE: round_trip_jobs.draw_sample,
    round_trip_jobs.TRANSLATE: round_trip_jobs.translate_sample,
    imports.JOB_KIND: imports.import_results,
    computations.MODEL: computations.fit_model,
    computations.POWER: computations.simulate_power,
    language_models.TRAIN: language_models.make_model,
    evaluations.EVALUATE: evaluations.evaluate,
    reports.REPORT: reports.make_report,
    comparisons.COMPARE: comparisons.make_comparison,
    writing.ARCHIVE: writing.make_archive,
    restoring.RESTORE: restoring.restore_upload,
}
_POLL_SECONDS = 0.5


def work_forever() -> NoReturn:
    # On a thread of its own, so that no payment waits for a long job.
    threading.Thread(target=tend_forever, daemon=True).start()
    while True:
        try:
            worked = run_next_job()
        except DatabaseError:
            # A job in hand keeps its lease until that runs out, and is then taken again.
            logger.exception("The job worker cannot reach the database")
            worked = False
        close_old_connections()
        if not worked:
            time.sleep(_POLL_SECONDS)


def run_next_job() -> bool:
    job = jobs.claim_job()
    if job is None:
        return False
    try:
        with _keeping_lease(job):
            HANDLERS[job.kind](job, lambda done: jobs.renew_lease(job, done=done))
    except jobs.LeaseLostError:
        pass
    except (InputError, TranslationError) as error:
        jobs.fail_job(job, str(error))
    except DatabaseError:
        raise
    except Exception:
        logger.exception("Job %s failed", job.pk)
        jobs.fail_job(job, "Something unexpected went wrong. The server's log has the details.")
    except BaseException:
        jobs.release_job(job)
        raise
    else:
        jobs.finish_job(job)
    return True


@contextmanager
def _keeping_lease(job: Job) -> Iterator[None]:
    """Renew the lease from a thread, since one step of a job may outlast it."""
    finished = threading.Event()

    def renew() -> None:
        while not finished.wait(jobs.LEASE.total_seconds() / 4):
            try:
                jobs.renew_lease(job)
            except jobs.LeaseLostError:
                return
            except DatabaseError:
                logger.exception("Could not renew the lease of job %s", job.pk)
            finally:
                connection.close()

    thread = threading.Thread(target=renew, daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
