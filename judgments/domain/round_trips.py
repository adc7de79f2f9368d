"""Build a test set by round-trip translation, as a job that can stop and carry on."""

from collections.abc import Callable, Mapping, Sequence

from django.db import transaction

from judgments.integrations.engines import check_pivots, get_engine
from judgments.models import Dataset, Item, Job, Project, RoundTrip, Stimulus
from sayso.design import roundtrip
from sayso.design.roundtrip import ORIGINAL

JOB_KIND = "round_trip"
FACTOR = "pivot"


def start_round_trips(
    project: Project,
    sentences: Mapping[int, str],
    *,
    name: str,
    engine: str,
    source: str,
    pivots: Sequence[str],
) -> Dataset:
    check_pivots(get_engine(engine), source, pivots)
    with transaction.atomic():
        dataset = store_originals(project, sentences, name=name, pivots=pivots)
        Job.objects.create(
            kind=JOB_KIND,
            project=project,
            dataset=dataset,
            options={"engine": engine, "source": source},
            total=len(sentences) * len(pivots),
        )
    return dataset


@transaction.atomic
def store_originals(
    project: Project, sentences: Mapping[int, str], *, name: str, pivots: Sequence[str]
) -> Dataset:
    """Each sentence is an item set, whose conditions are the original and the pivots."""
    conditions = [ORIGINAL, *pivots]
    dataset = Dataset.objects.create(
        project=project,
        name=name,
        kind=Dataset.Kind.ROUND_TRIP,
        is_ready=False,
        factors=[[FACTOR, conditions]],
        conditions=conditions,
        columns=[FACTOR, "flags"],
    )
    items = Item.objects.bulk_create(
        Item(dataset=dataset, label=str(number), position=number) for number in sentences
    )
    Stimulus.objects.bulk_create(
        Stimulus(item=item, condition=ORIGINAL, text=text, levels={FACTOR: ORIGINAL})
        for item, text in zip(items, sentences.values(), strict=True)
    )
    return dataset


@transaction.atomic
def store_round_trips(
    dataset: Dataset,
    trips: Sequence[roundtrip.RoundTrip],
    *,
    source: str,
    engine: str,
    version: str,
) -> None:
    items = dataset.items.filter(position__in=[trip.source_id for trip in trips])
    item_ids = dict(items.values_list("position", "pk"))
    stimuli = Stimulus.objects.bulk_create(
        Stimulus(
            item_id=item_ids[t.source_id],
            condition=t.pivot,
            text=t.text,
            levels={FACTOR: t.pivot} | ({"flags": t.flags} if t.flags else {}),
        )
        for t in trips
    )
    RoundTrip.objects.bulk_create(
        RoundTrip(
            stimulus=stimulus,
            source_language=source,
            pivot=trip.pivot,
            intermediate=trip.intermediate,
            flags=trip.flags,
            engine=engine,
            engine_version=version,
        )
        for stimulus, trip in zip(stimuli, trips, strict=True)
    )


def translate_missing(job: Job, report_progress: Callable[[int], None]) -> None:
    """Translate what is not stored yet. ``report_progress`` raises once the job is not ours."""
    dataset, source = Dataset.objects.get(jobs=job), job.options["source"]
    engine, pivots = get_engine(job.options["engine"]), dataset.conditions[1:]
    check_pivots(engine, source, pivots)
    version = engine.version()
    stimuli = Stimulus.objects.filter(item__dataset=dataset).order_by("item__position")
    done = stimuli.exclude(condition=ORIGINAL).count()

    for pivot in pivots:
        translated = stimuli.filter(condition=pivot).values("item")
        missing = stimuli.filter(condition=ORIGINAL).exclude(item__in=translated)
        sentences = dict(missing.values_list("item__position", "text"))
        for trips in roundtrip.round_trips(sentences, engine.translate, source=source, pivot=pivot):
            done += len(trips)
            # One transaction, so that a worker that lost its lease stores nothing.
            with transaction.atomic():
                report_progress(done)
                store_round_trips(
                    dataset, trips, source=source, engine=engine.name, version=version
                )
    Dataset.objects.filter(pk=dataset.pk).update(is_ready=True)
