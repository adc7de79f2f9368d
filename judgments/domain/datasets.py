"""Store materials, and describe those that are stored."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from django.db import transaction
from django.db.models import Count, QuerySet

from judgments.domain.uploads import discard_files
from judgments.models import Dataset, Item, Project, Stimulus
from sayso import InputError
from sayso.io.export import csv_lines

if TYPE_CHECKING:
    from sayso import Materials

_MOST_CLASSES = 12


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
def delete_dataset(dataset: Dataset) -> None:
    if dataset.studies.exists():
        raise InputError("A study uses these materials, so they cannot be deleted.")
    for job in dataset.jobs.all():
        transaction.on_commit(partial(discard_files, job.options.get("files", [])))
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
