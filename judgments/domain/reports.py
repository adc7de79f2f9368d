"""Reports on stored answers, made by the same path as `sayso analyze` on their export."""

import json
from collections.abc import Callable, Sequence
from hashlib import sha256
from typing import TYPE_CHECKING, Any

from django.db import transaction
from django.db.models import Count, QuerySet, Sum

import sayso
from judgments.domain.analysis_plans import Plan, changed, new_plan, plan_chapters
from judgments.domain.evaluations import UNRATED, evaluations_of
from judgments.domain.exports import kind_of, trials_csv
from judgments.domain.imports import results_of, stored_csv
from judgments.domain.jobs import stage_reporter
from judgments.domain.runs import store_run
from judgments.domain.sets import sets_of, studies_using
from judgments.domain.snapshot import snapshot
from judgments.models import Dataset, Exclusion, Job, Participation, Study
from sayso import InputError
from sayso.result import provenance
from sayso.wording import counted

if TYPE_CHECKING:
    from sayso.report.outline import Chapter

REPORT = "report"

Source = Study | Dataset


def studies_of(source: Source) -> list[Study]:
    return [source] if isinstance(source, Study) else list(studies_using(source))


def reports_of(source: Source, *, simulated: bool) -> QuerySet[Job]:
    return source.jobs.filter(kind=REPORT, options__simulated=simulated)


@transaction.atomic
def start_report(source: Source, *, simulated: bool, changes: dict[str, Any] | None = None) -> Job:
    """``changes`` has the ``signal``, ``noise``, ``by``, ``where`` and ``methods`` to use instead.

    A double click gives one run: the same one that has not begun yet is used again.
    """
    type(source).objects.select_for_update().get(pk=source.pk)
    options = {"simulated": simulated, "changes": changes or {}}
    if (
        waiting := reports_of(source, simulated=simulated)
        .filter(state="queued", options=options)
        .first()
    ):
        return waiting
    project = source.project_id if isinstance(source, Dataset) else source.dataset.project_id
    return source.jobs.create(kind=REPORT, project_id=project, options=options)


def data_state(source: Source, simulated: bool) -> dict[str, Any]:
    """Cheap to find, and it changes with whatever would change the report."""
    studies = studies_of(source)
    sittings = Participation.objects.filter(study__in=studies, kind=kind_of(simulated))
    answers = sittings.aggregate(n=Sum("answer_count"))["n"] or 0
    marks: list[object] = [
        [(s.pk, s.places, s.rules, s.erased_count) for s in studies],
        [
            (e.contrast.contrast_factor, e.contrast.signal, e.contrast.noise)
            for s in studies
            for e in sets_of(s)
        ],
        Exclusion.objects.filter(participation__in=sittings).aggregate(
            Count("pk"), Count("lifted_at")
        ),
        [job.pk for job in _evaluations(source, simulated)],
    ]
    if isinstance(source, Dataset) and (results := results_of(source)):
        answers, marks = results.trial_count, [*marks, results.analysis]
    return {
        "answers": answers,
        "marks": sha256(json.dumps(marks, sort_keys=True).encode()).hexdigest(),
    }


def what_is_newer(job: Job, now: dict[str, Any]) -> str:
    then = json.loads(job.result)["state"]
    if (more := now["answers"] - then["answers"]) > 0:
        return (
            f"{counted(more, 'more answer')} {'has' if more == 1 else 'have'} arrived "
            "since this report."
        )
    return "" if now == then else "Exclusions, settings or models have changed since this report."


def _evaluations(source: Source, simulated: bool) -> list[Job]:
    """The latest one for these ratings."""
    dataset = source if isinstance(source, Dataset) else source.dataset
    done = evaluations_of(dataset).filter(state=Job.State.DONE, options__simulated=simulated)
    if isinstance(source, Study):
        done = done.filter(options__ratings=f"{kind_of(simulated)}-{source.pk}")
    return list(done.exclude(options__ratings=UNRATED).defer("result").order_by("-pk")[:1])


def make_report(job: Job, report_progress: Callable[[int], None]) -> None:
    from sayso.report.methods import versions
    from sayso.report.outline import Chapter

    source, progress = job.study or Dataset.objects.get(jobs=job), stage_reporter(job)
    simulated, changes = job.options["simulated"], job.options["changes"]
    progress("Reading the answers", 0, 3)
    with snapshot():
        state, planned = data_state(source, simulated), _exports(source, simulated, changes)
    progress("Analysing", 1, 3)
    chapters = analysed(planned)
    if isinstance(source, Dataset):
        chapters += _across_studies(chapters)
    for run in _evaluations(source, simulated):
        evaluation = sayso.Evaluation.from_dict(json.loads(run.result))
        remark = (
            f"The models were evaluated on {run.created_at:%d %B %Y}, with the ratings of then."
        )
        chapters.append(Chapter(evaluation, "Language models", [remark]))
    progress("Drawing the figures", 2, 3)
    digest = sha256(b"".join(export for export, _ in planned)).hexdigest()
    record = {"state": state, "data_hash": digest, "versions": versions()}
    store_run(
        job, str(source), chapters, provenance() | record | {"plans": [p for _, p in planned]}
    )


def _exports(source: Source, simulated: bool, changes: dict[str, Any]) -> list[tuple[bytes, Plan]]:
    dataset = source if isinstance(source, Dataset) else None
    if dataset and (results := results_of(dataset)):
        plan = changed(new_plan(results.analysis), changes, dict(results.levels))
        return [("".join(stored_csv(results)).encode(), plan)]
    planned = plan_chapters(
        studies_of(source), simulated=simulated, dataset=dataset, changes=changes
    )
    pools = {tuple(studies) for studies, _ in planned}
    exports = {pool: "".join(trials_csv(pool, simulated=simulated)).encode() for pool in pools}
    return [(exports[tuple(studies)], plan) for studies, plan in planned]


def analysed(planned: Sequence[tuple[bytes, Plan]]) -> list["Chapter"]:
    from sayso.report.plans import follow_plans

    def reader(export: bytes, plan: Plan) -> Callable[[], Any]:
        return lambda: sayso.read_results(export, where=plan["where"], pseudonyms=False)

    return follow_plans([(plan, reader(export, plan)) for export, plan in planned], {})


def _across_studies(chapters: Sequence["Chapter"]) -> list["Chapter"]:
    from sayso.report.outline import Chapter

    tables = {
        each.title: each.trials
        for each in chapters
        if each.trials is not None and getattr(each.result, "gradience", None)
    }
    try:
        return [Chapter(sayso.compare_gradience(tables), "Side by side")] if len(tables) > 1 else []
    except InputError as error:
        return [Chapter(None, "Side by side", [error.summary])]
