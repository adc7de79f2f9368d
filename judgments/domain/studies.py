"""Create a study, deal its lists, and move it from draft to published to closed."""

from collections import defaultdict
from typing import Any

from django.db import IntegrityError, transaction
from django.utils import timezone

from judgments.domain.datasets import stimuli_of, target_levels
from judgments.models import (
    Dataset,
    Item,
    Participant,
    Participation,
    Stimulus,
    StimulusList,
    Study,
)
from sayso import InputError
from sayso.design.lists import latin_square

MAX_TRIALS = 500
# These change neither what a participant sees nor what an answer means.
EDITABLE_AFTER_PUBLISHING = {"places", "contrast_factor", "signal", "noise"}


@transaction.atomic
def create_study(dataset: Dataset, **settings: Any) -> Study:
    dataset = Dataset.objects.select_for_update().get(pk=dataset.pk)  # It may be being edited.
    if dataset.kind == Dataset.Kind.IMPORTED:
        raise InputError("These are imported results. A study needs materials.")
    if not dataset.is_ready:
        raise InputError("These materials are still being built. Wait until they are complete.")
    study = Study(dataset=dataset, **settings)
    _save(study)
    _deal_lists(study)
    return study


@transaction.atomic
def update_study(study: Study, **settings: Any) -> Study:
    """Changing what a draft shows discards its previews and dry runs, which no longer match it."""
    study = lock_study(study)
    changed = {name for name, value in settings.items() if getattr(study, name) != value}
    redesigned = changed - EDITABLE_AFTER_PUBLISHING
    if redesigned and study.state != Study.State.DRAFT:
        raise InputError("This study is published, so its task can no longer be changed.")

    for name in changed:
        setattr(study, name, settings[name])
    _save(study)
    if redesigned:
        redeal(study)
    return study


@transaction.atomic
def publish_study(study: Study) -> None:
    """Open a draft, or reopen a closed study."""
    study = lock_study(study)
    study.state = Study.State.PUBLISHED
    study.published_at = study.published_at or timezone.now()
    study.save(update_fields=["state", "published_at"])


def close_study(study: Study) -> None:
    """Admit nobody new. Those who have started can finish."""
    Study.objects.filter(pk=study.pk, state=Study.State.PUBLISHED).update(state=Study.State.CLOSED)


@transaction.atomic
def delete_study(study: Study) -> None:
    study = lock_study(study)
    if study.participations.filter(kind=Participation.Kind.REAL).exists():
        raise InputError("People have taken part in this study, so it can only be closed.")
    _discard_participations(study)
    study.delete()


def redeal(study: Study) -> None:
    """Make a draft's lists anew, inside the caller's transaction."""
    _discard_participations(study)
    _deal_lists(study)


def lock_study(study: Study) -> Study:
    """Wait for others who enrol in or change this study. On SQLite the transaction does that."""
    return Study.objects.select_for_update().get(pk=study.pk)


def _save(study: Study) -> None:
    try:
        with transaction.atomic():
            study.save()
    except IntegrityError as error:
        raise InputError(f"Another study has the link name “{study.slug}”. Change it.") from error


def _discard_participations(study: Study) -> None:
    tests = study.participations.exclude(kind=Participation.Kind.REAL)
    Participant.objects.filter(participations__in=tests).delete()


def _deal_lists(study: Study) -> None:
    dataset, shared = study.dataset, []
    between = [name for name in target_levels(dataset) if name not in dict(dataset.factors)]
    versions: dict[int, dict[str, Stimulus]] = defaultdict(dict)
    for stimulus in stimuli_of(dataset):
        if stimulus.item.role == Item.Role.TARGET:
            versions[stimulus.item_id][stimulus.condition] = stimulus
        else:
            shared.append(stimulus.pk)

    # Rotate within each class of item: if classes alternated, a list would tie each to a condition.
    sets = [[found[name] for name in dataset.conditions] for found in versions.values()]
    sets.sort(key=lambda found: [found[0].levels[name] for name in between])
    item_sets = [[stimulus.pk for stimulus in found] for found in sets]
    lists = latin_square(item_sets, study.items_per_list)
    if (length := len(lists[0]) + len(shared)) > MAX_TRIALS:
        raise InputError(
            f"Each participant would judge {length:,} sentences; the limit is {MAX_TRIALS}. "
            "Lower “Item sets per participant”, or upload fewer fillers."
        )
    study.lists.all().delete()
    rows = StimulusList.objects.bulk_create(
        StimulusList(study=study, number=number) for number in range(1, len(lists) + 1)
    )
    link = StimulusList.stimuli.through
    link.objects.bulk_create(
        link(stimuluslist_id=row.pk, stimulus_id=pk)
        for row, targets in zip(rows, lists, strict=True)
        for pk in [*targets, *shared]
    )
