"""Create, change and copy a study, and take it from draft to published, paused and closed."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.text import slugify

from judgments.domain import wording
from judgments.domain.batches import prepare_coverage
from judgments.domain.datasets import WITHHELD, copy_dataset
from judgments.domain.dealing import deal_lists
from judgments.domain.exclusions import apply_rules
from judgments.domain.jobs import delete_jobs
from judgments.domain.problems import find_problems
from judgments.domain.sets import SET_COLUMN, sets_of
from judgments.models import (
    AddedSet,
    Dataset,
    Item,
    Participant,
    Participation,
    Posting,
    Stimulus,
    Study,
)
from judgments.models.quick import one
from sayso import InputError
from sayso.io.materials.cues import cue_column, read_cues

MAX_SETS = 12
CONTRAST = {"contrast_factor", "signal", "noise"}
# These change neither what a participant sees in a trial nor what an answer means.
EDITABLE_AFTER_PUBLISHING = {
    *("places", "idle_minutes", "completion_code", "rules", *CONTRAST),
    *("ratings_wanted", "rater_cap", "hourly_cents", "fee_percent"),
}
# A copy is a new sample, so it gets its own orders, links and code.
_NOT_COPIED = {
    *("id", "title", "slug", "state", "seed", "completion_code", "dry_run_key", "preview_key"),
    *("created_at", "published_at", "rules_changed_at", "erased_count"),
}


@transaction.atomic
def create_study(dataset: Dataset, **settings: Any) -> Study:
    """What is not given comes from the language's shipped texts, and from the materials."""
    dataset = _lock_materials(dataset)
    language, task = settings.get("language", "en"), settings.get("task", Study.Task.CONFIDENCE)
    defaults = wording.starting_texts(language, task) | _suggested_by(dataset)
    study = Study(dataset=dataset, **defaults | settings)
    _save(study)
    deal_lists(study)
    return study


def _lock_materials(dataset: Dataset) -> Dataset:
    dataset = Dataset.objects.select_for_update().get(pk=dataset.pk)  # It may be being edited.
    if dataset.kind == Dataset.Kind.IMPORTED:
        raise InputError("These are imported results. A study needs materials.")
    if not dataset.is_ready:
        raise InputError("These materials are still being built. Wait until they are complete.")
    return dataset


def _suggested_by(dataset: Dataset) -> dict[str, Any]:
    stimuli = Stimulus.objects.filter(item__dataset=dataset)
    rows = list(stimuli.values_list("item__role", "levels"))
    cues = [(role, read_cues(levels)) for role, levels in rows]
    context = cue_column(dataset.columns, "context")
    passages = [levels[context] for _, levels in rows if context in levels]
    # A column of single words holds levels such as "neutral", which must not be shown.
    has_passages = 2 * sum(len(text) > 25 or text[-1] in ".?!。" for text in passages) > len(
        passages
    )
    return {
        "context_column": context if has_passages else "",
        "asks_questions": any(cue.question and cue.answer for _, cue in cues),
        "gives_feedback": any(
            role == Item.Role.PRACTICE and (cue.expected or cue.feedback) for role, cue in cues
        ),
    }


@transaction.atomic
def update_study(study: Study, **settings: Any) -> Study:
    """Changing what a draft shows discards its previews and dry runs, which no longer match it."""
    study = lock_study(study)
    changed = {name for name, value in settings.items() if getattr(study, name) != value}
    redesigned = changed - EDITABLE_AFTER_PUBLISHING
    if redesigned:
        _require_draft(study)
    if changed & CONTRAST and study.is_draft and study.is_forced_choice:
        redesigned |= CONTRAST  # It says which fillers are good and bad, and so how they pair up.

    language = study.language
    for name in changed:
        setattr(study, name, settings[name])
    if "language" in changed:
        wording.translate_untouched(study, was=language)
    if study.is_forced_choice and study.is_word_by_word:
        raise InputError(
            "A forced choice shows two sentences together, so it cannot go word by word. "
            "Choose another task or presentation."
        )
    if "rules" in changed and not study.is_draft and (problems := find_problems(study)):
        raise InputError("These rules would misread the materials.", problems)
    _save(study)
    if redesigned:
        redeal(study)
    elif changed & {"rules", *CONTRAST}:
        _reconsider(study, changed_rules="rules" in changed)
    return study


def _require_draft(study: Study) -> None:
    if not study.is_draft:
        raise InputError("This study is published, so its design is fixed. Change a copy of it.")


def _reconsider(study: Study, *, changed_rules: bool) -> None:
    has_changed_someone = apply_rules(study, study.participations.all())
    has_data = study.participations.filter(kind=Participation.Kind.REAL).exists()
    if has_data and (changed_rules or has_changed_someone):
        study.rules_changed_at = timezone.now()
        study.save(update_fields=["rules_changed_at"])


@contextmanager
def _redesigning(study: Study) -> Iterator[Study]:
    with transaction.atomic():
        study = lock_study(study)
        _require_draft(study)
        yield study
        redeal(study)


@transaction.atomic
def add_set(study: Study, dataset: Dataset, *, as_fillers: bool) -> None:
    dataset = _lock_materials(dataset)  # Before the study, as when materials are edited.
    with _redesigning(study) as study:
        if dataset.project_id != study.dataset.project_id:
            raise InputError("These materials belong to another project.")
        if dataset.pk == study.dataset_id or study.added_sets.filter(dataset=dataset).exists():
            raise InputError("The study has these materials already.")
        if study.added_sets.count() + 1 >= MAX_SETS:
            raise InputError(f"A study can have up to {MAX_SETS} sets of materials.")
        AddedSet.objects.create(study=study, dataset=dataset, as_fillers=as_fillers)


def remove_set(added: AddedSet) -> None:
    with _redesigning(added.study):
        added.delete()


@transaction.atomic
def set_contrast(added: AddedSet, **contrast: Any) -> None:
    study = lock_study(added.study)
    AddedSet.objects.filter(pk=added.pk).update(**contrast)
    if study.is_draft and study.is_forced_choice:
        redeal(study)
    else:
        _reconsider(study, changed_rules=False)


@transaction.atomic
def copy_study(study: Study, *, title: str, with_materials: bool) -> Study:
    """A draft with the same design. Its own copy of the materials can be edited again."""
    study = Study.objects.get(pk=study.pk)
    names = [field.name for field in Study._meta.concrete_fields if field.name not in _NOT_COPIED]
    copy = Study(title=title, slug=free_slug(title), **{n: getattr(study, n) for n in names})
    additions = list(study.added_sets.select_related("dataset"))
    for each in (copy, *additions):
        assert isinstance(each, Study | AddedSet)
        dataset = _lock_materials(each.dataset)
        each.dataset = copy_dataset(dataset) if with_materials else dataset
    _save(copy)
    for added in additions:
        added.pk, added.study = None, copy
    AddedSet.objects.bulk_create(additions)
    if copy.block_column == SET_COLUMN:  # Copied materials have new names.
        renamed = {
            old.name: new.name for old, new in zip(sets_of(study), sets_of(copy), strict=True)
        }
        copy.block_texts = {
            renamed.get(name, name): text for name, text in copy.block_texts.items()
        }
        copy.save(update_fields=["block_texts"])
    deal_lists(copy)
    return copy


def free_slug(title: str, study: Study | None = None) -> str:
    stem = slugify(title)[:50].strip("-") or "study"
    others = Study.objects.exclude(pk=study.pk if study else 0)
    taken = set(others.filter(slug__startswith=stem).values_list("slug", flat=True))
    candidates = [stem, *(f"{stem}-{number}" for number in range(2, len(taken) + 2))]
    return next(slug for slug in candidates if slug not in taken)


@transaction.atomic
def publish_study(study: Study) -> None:
    """Open a draft, or reopen a study that is paused or closed."""
    study = lock_study(study)
    if study.is_draft and (problems := find_problems(study)):
        raise InputError("The study cannot be published yet.", problems)
    shown = Stimulus.objects.filter(item__dataset__in=[each.dataset for each in sets_of(study)])
    if shown.filter(text__startswith=WITHHELD, is_dropped=False).exists():
        raise InputError("The archive withheld these sentences. Put the real ones in, in a copy.")
    if study.has_batches:
        prepare_coverage(study, Participation.Kind.REAL)  # Or the first to arrive would wait.
    study.state = Study.State.PUBLISHED
    study.published_at = study.published_at or timezone.now()
    study.save(update_fields=["state", "published_at"])


def pause_study(study: Study) -> None:
    """Ask newcomers to come back later. Those who have started can finish."""
    Study.objects.filter(pk=study.pk, state=Study.State.PUBLISHED).update(state=Study.State.PAUSED)


def close_study(study: Study) -> None:
    """Admit nobody new. Those who have started can finish."""
    opened = Study.objects.filter(pk=study.pk).exclude(state=Study.State.DRAFT)
    opened.update(state=Study.State.CLOSED)


@transaction.atomic
def delete_study(study: Study) -> None:
    study = lock_study(study)
    if study.participations.filter(kind=Participation.Kind.REAL).exists():
        raise InputError("People have taken part in this study, so it can only be closed.")
    posted = Posting.objects.filter(recruitment__study=study).exclude(state="deleted")
    if posted.exists() or study.recruitments.exclude(submissions=None).exists():
        raise InputError("This study is posted on a platform. Delete it there first, or close it.")
    _discard_participations(study)
    delete_jobs(study.jobs.all())
    study.delete()


def redeal(study: Study) -> None:
    """Make a draft's lists anew, inside the caller's transaction."""
    _discard_participations(study)
    deal_lists(study)


def lock_study(study: Study) -> Study:
    """Wait for others who enrol in or change this study. On SQLite the transaction does that."""
    if (locked := one(Study, "id", study.pk, lock=True)) is None:
        raise Study.DoesNotExist
    return locked


def _save(study: Study) -> None:
    try:
        with transaction.atomic():
            study.save()
    except IntegrityError as error:
        raise InputError(f"Another study has the link name “{study.slug}”. Change it.") from error


def _discard_participations(study: Study) -> None:
    tests = study.participations.exclude(kind=Participation.Kind.REAL)
    Participant.objects.filter(participations__in=tests).delete()
