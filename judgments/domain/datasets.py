"""Store materials, and describe those that are stored."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, TypeVar

from django.db import transaction
from django.db.models import Count, Model, QuerySet

from judgments.domain.jobs import delete_jobs
from judgments.domain.sets import studies_using
from judgments.models import Dataset, Item, Project, RoundTrip, Stimulus
from sayso import InputError
from sayso.io.export import csv_lines

if TYPE_CHECKING:
    from sayso import Materials

WITHHELD = "[withheld-"  # How the stand-in for a sentence starts, in an archive.
_MOST_CLASSES = 12

M = TypeVar("M", bound=Model)


@transaction.atomic
def store_materials(
    project: Project, materials: "Materials", *, name: str, description: str = ""
) -> Dataset:
    dataset = Dataset.objects.create(
        project=project,
        name=name,
        description=description,
        factors=list(materials.factors.items()),
        conditions=materials.conditions,
        columns=materials.columns,
    )
    roles = {sentence.item: sentence.role for sentence in materials.sentences}
    items = {
        label: Item(dataset=dataset, label=label, role=role, position=position)
        for position, (label, role) in enumerate(roles.items())
    }
    Item.objects.bulk_create(items.values())
    Stimulus.objects.bulk_create(
        Stimulus(item=items[s.item], condition=s.condition, text=s.text, levels=s.levels)
        for s in materials.sentences
    )
    return dataset


@transaction.atomic
def copy_dataset(original: Dataset) -> Dataset:
    stimuli, items = list(stimuli_of(original)), list(original.items.all())
    trips = list(RoundTrip.objects.filter(stimulus__item__dataset=original))
    copy = Dataset.objects.get(pk=original.pk)
    copy.pk, copy.name = None, f"{original.name[:193]} (copy)"
    copy.save()
    new_items = _insert_copies(items, lambda item: {"dataset_id": copy.pk})
    new_stimuli = _insert_copies(stimuli, lambda s: {"item_id": new_items[s.item_id]})
    _insert_copies(trips, lambda trip: {"stimulus_id": new_stimuli[trip.stimulus_id]})
    for key in original.recordings.values_list("pk", flat=True):  # One in memory at a time.
        _insert_copies([original.recordings.get(pk=key)], lambda _: {"dataset_id": copy.pk})
    return copy


def _insert_copies(rows: Sequence[M], changes: Callable[[M], dict[str, int]]) -> dict[int, int]:
    """The key of each row's copy, by its own."""
    if not rows:
        return {}
    model = type(rows[0])
    names = [field.attname for field in model._meta.concrete_fields if not field.primary_key]
    copies = [model(**{name: getattr(row, name) for name in names} | changes(row)) for row in rows]
    model._default_manager.bulk_create(copies)
    return {row.pk: copy.pk for row, copy in zip(rows, copies, strict=True)}


@transaction.atomic
def delete_dataset(dataset: Dataset) -> None:
    if studies_using(dataset).exists():
        raise InputError("A study uses these materials, so they cannot be deleted.")
    delete_jobs(dataset.jobs.all())
    dataset.delete()


def stimuli_of(dataset: Dataset) -> QuerySet[Stimulus]:
    stimuli = Stimulus.objects.filter(item__dataset=dataset).select_related("item", "round_trip")
    return stimuli.order_by("item__position", "pk")


def count_roles(dataset: Dataset) -> dict[str, int]:
    counts = dict(dataset.items.values_list("role").annotate(Count("pk")))
    return {role: counts.get(role, 0) for role in Item.Role.values}


def target_levels(dataset: Dataset) -> dict[str, list[str]]:
    """The factors, then the other columns that sort every target into a few classes."""
    targets = Stimulus.objects.filter(item__dataset=dataset, item__role=Item.Role.TARGET)
    rows = list(targets.order_by("pk").values_list("levels", flat=True))
    found = dict(dataset.factors)
    for column in dataset.columns:
        levels = list(dict.fromkeys(row.get(column) for row in rows))
        if None not in levels and 2 <= len(levels) <= min(_MOST_CLASSES, len(rows) // 2):
            found.setdefault(column, levels)
    return found


def materials_csv(dataset: Dataset) -> Iterator[str]:
    """A file that can be edited and uploaded again."""
    packed = ["condition"] if "condition" in dict(dataset.factors) else []
    columns = [*packed, *dataset.columns]

    def row(stimulus: Stimulus) -> list[object]:
        levels = {"condition": stimulus.condition} | stimulus.levels
        return [stimulus.item.label, stimulus.item.role, *map(levels.get, columns), stimulus.text]

    rows = map(row, stimuli_of(dataset).iterator())
    return csv_lines(["item", "role", *columns, "sentence"], rows)
