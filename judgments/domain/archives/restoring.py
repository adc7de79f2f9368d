"""Load an archive: as the study with its data, or as a blank copy for a replication."""

import json
import secrets
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime
from itertools import islice
from typing import IO, Any, TypeVar, cast

from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.db import DataError, IntegrityError, models, transaction

from judgments.domain import recordings, wording
from judgments.domain.archives import contents
from judgments.domain.dealing import deal_lists
from judgments.domain.exports import kind_of, trials_csv
from judgments.domain.facts import study_facts
from judgments.domain.jobs import stage_reporter, store_result
from judgments.domain.sets import sets_of
from judgments.domain.studies import free_slug
from judgments.domain.uploads import discard_files, hold_files, open_file
from judgments.models import (
    AddedSet,
    Dataset,
    Exclusion,
    Item,
    Job,
    Judgment,
    Participant,
    Participation,
    Profile,
    Project,
    RoundTrip,
    Stimulus,
    StimulusList,
    Study,
    Trial,
)
from sayso import InputError
from sayso.io.package import MAX_UNPACKED_BYTES, Package, refusing_damage

RESTORE = "restore"
_AT_ONCE = 5000
_PARSERS: dict[str, Callable[[str], Any]] = {
    "BooleanField": json.loads,
    "JSONField": json.loads,
    "FloatField": float,
    "DateTimeField": datetime.fromisoformat,
    **dict.fromkeys(["PositiveIntegerField", "PositiveSmallIntegerField"], int),
}

M = TypeVar("M", bound=models.Model)


def _maker(model: type[M], names: Iterable[str]) -> Callable[..., M]:
    """It makes a row of ``model`` from the named cells."""
    parsers = {name: _PARSERS.get(type(model._meta.get_field(name)).__name__) for name in names}

    def make(row: Mapping[str, str], **given: Any) -> M:
        values = {
            n: row[n] if not parse else parse(row[n]) if row[n] else None
            for n, parse in parsers.items()
        }
        return model(**values, **given)

    return make


def _picked(source: Mapping[str, Any], names: Iterable[str]) -> dict[str, Any]:
    return {name: source[name] for name in names}


def restore_study(
    package: Package,
    project: Project,
    *,
    blank: bool = False,
    slug: str = "",
    may_rename: bool = False,
) -> Study:
    """All or nothing. A restored study is closed, so that nobody arrives before it is meant."""
    with refusing_damage(package.name):
        try:
            with transaction.atomic():
                return _restore(package, project, blank, slug, may_rename or blank)
        except (ValidationError, IntegrityError, DataError, OverflowError) as error:
            raise ValueError from error


def _restore(package: Package, project: Project, blank: bool, slug: str, may_rename: bool) -> Study:
    if not {"study/study.json", *contents.TABLES} <= package.paths:
        raise ValueError
    described = package.json("study/study.json")
    settings, history = _picked(described["settings"], contents.SETTINGS), described["history"]
    settings["slug"] = slug or settings["slug"]
    if may_rename and not slug and Study.objects.filter(slug=settings["slug"]).exists():
        settings["slug"] = free_slug(settings["slug"])
    _check_free(settings["slug"])
    datasets, stimuli = _materials(package, project, described["sets"])

    if not blank:
        settings |= _picked(history, contents.HISTORY)
        settings["state"] = Study.State.CLOSED if history["published_at"] else Study.State.DRAFT
    # A later Sayso may have messages that the archive lacks.
    shipped = wording.starting_texts(settings["language"], settings["task"])["words"]
    study = Study(dataset=datasets[0], **settings | {"words": shipped | settings["words"]})
    study.clean_fields(
        exclude=[name for name, value in settings.items() if not value] + ["dataset"]
    )
    study.save()
    for dataset, own in list(zip(datasets, described["sets"], strict=True))[1:]:
        AddedSet.objects.create(study=study, dataset=dataset, **_picked(own, contents.ADDED_SET))
    simulated = bool(package.about["simulated"])
    if blank:
        deal_lists(study)
    else:
        sittings = _sittings(
            package, study, _lists(package, study, described["lists"], stimuli), simulated
        )
        _answers(package, sittings, stimuli)
    # Settings of the wrong shape show themselves in use.
    list(islice(trials_csv([study], simulated=simulated), 50))
    study_facts([study], sets_of(study)[0], simulated=False)
    return study


def _check_free(slug: str) -> None:
    if Study.objects.filter(slug=slug).exists():
        raise InputError(f"There is a study “{slug}” here already. Give this one another --slug.")


def _materials(
    package: Package, project: Project, sets: list[dict[str, Any]]
) -> tuple[list[Dataset], dict[str, int]]:
    datasets = [
        Dataset.objects.create(project=project, **_picked(own, contents.DATASET)) for own in sets
    ]
    if any(each.kind not in (Dataset.Kind.UPLOADED, Dataset.Kind.ROUND_TRIP) for each in datasets):
        raise ValueError
    rows = list(package.rows("study/materials.csv"))
    make_item, make_stimulus = (
        _maker(Item, ["role", "position"]),
        _maker(Stimulus, contents.STIMULUS),
    )
    items = {
        (row["set"], row["item"]): make_item(
            row, dataset=datasets[int(row["set"]) - 1], label=row["item"]
        )
        for row in rows
    }
    Item.objects.bulk_create(items.values())
    stimuli = {row["id"]: make_stimulus(row, item=items[row["set"], row["item"]]) for row in rows}
    Stimulus.objects.bulk_create(stimuli.values())
    make_trip = _maker(RoundTrip, contents.ROUND_TRIP)
    RoundTrip.objects.bulk_create(
        make_trip(row, stimulus=stimuli[row["id"]]) for row in rows if row["pivot"]
    )
    for dataset, own in zip(datasets, sets, strict=True):
        for name, path in own["recordings"].items():
            content = package.read(path, recordings.MAX_BYTES)
            if not (kind := recordings.audio_type(content)):
                raise ValueError
            dataset.recordings.create(name=name, content=content, content_type=kind)
    return datasets, {key: stimulus.pk for key, stimulus in stimuli.items()}


def _lists(
    package: Package, study: Study, lists: list[dict[str, Any]], stimuli: dict[str, int]
) -> dict[str, StimulusList]:
    entries = defaultdict(list)
    for row in package.rows("study/lists.csv"):
        shown = stimuli[row["sentence"]], stimuli[row["other"]] if row["other"] else None
        entries[int(row["list"])].append((*shown, row["role"], row["condition"], int(row["block"])))
    made = [
        StimulusList(
            study=study, entries=entries[own["number"]], **_picked(own, ["number", "group"])
        )
        for own in lists
    ]
    return {str(each.number): each for each in StimulusList.objects.bulk_create(made)}


def _sittings(
    package: Package, study: Study, lists: dict[str, StimulusList], simulated: bool
) -> dict[str, int]:
    rows, project = list(package.rows("study/sittings.csv")), study.dataset.project
    # A pseudonym that the project has is the same person, from a linked study.
    Participant.objects.bulk_create(
        (Participant(project=project, pseudonym=row["participant"]) for row in rows),
        ignore_conflicts=True,
    )
    people = dict(project.participants.values_list("pseudonym", "pk"))
    make, shared = (
        _maker(Participation, contents.SITTING),
        {"study": study, "kind": kind_of(simulated)},
    )
    sittings = Participation.objects.bulk_create(
        make(
            row,
            participant_id=people[row["participant"]],
            stimulus_list=lists[row["list"]],
            token=secrets.token_hex(24),
            **shared,
        )
        for row in rows
    )
    keys = {str(each.number): each.pk for each in sittings}
    make_profile, make_exclusion = (
        _maker(Profile, contents.PROFILE),
        _maker(Exclusion, contents.EXCLUSION),
    )
    Profile.objects.bulk_create(
        make_profile(row, participation_id=keys[row["number"]], consent=study.consent)
        for row in rows
    )
    Exclusion.objects.bulk_create(
        make_exclusion(row, participation_id=keys[row["number"]])
        for row in package.rows("study/exclusions.csv")
    )
    return keys


def _answers(package: Package, sittings: dict[str, int], stimuli: dict[str, int]) -> None:
    make_trial, make_judgment = _maker(Trial, contents.TRIAL), _maker(Judgment, contents.JUDGMENT)
    rows: Iterator[dict[str, str]] = package.rows("study/answers.csv")
    while some := list(islice(rows, _AT_ONCE)):
        trials = Trial.objects.bulk_create(
            make_trial(
                row,
                participation_id=sittings[row["number"]],
                stimulus_id=stimuli[row["sentence"]],
                other_id=stimuli[row["other"]] if row["other"] else None,
            )
            for row in some
        )
        Judgment.objects.bulk_create(
            make_judgment(row, trial_id=trial.pk)
            for row, trial in zip(some, trials, strict=True)
            if row["received_at"]
        )


def start_restore(project: Project, file: UploadedFile, *, blank: bool, slug: str) -> Job:
    _check_free(slug)
    options = {"files": hold_files([file], MAX_UNPACKED_BYTES), "blank": blank, "slug": slug}
    return project.jobs.create(kind=RESTORE, options=options)


def restore_upload(job: Job, report_progress: Callable[[int], None]) -> None:
    ((name, key),), progress = job.options["files"], stage_reporter(job)
    if not job.result:
        progress("Checking the archive", 0, 2)
        with open_file(name, key) as file, Package(cast(IO[bytes], file), name) as package:
            progress("Loading the study", 1, 2)
            with transaction.atomic():  # With its result, so that a second attempt loads no twin.
                study = restore_study(
                    package, job.project, may_rename=True, **_picked(job.options, ["blank", "slug"])
                )
                store_result(job, {"format_version": 1, "slug": study.slug})
    discard_files(job.options["files"])
