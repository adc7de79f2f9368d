"""Change materials, until a study that uses them is published."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from django.db import transaction
from django.db.models import Max

from judgments.domain.datasets import target_levels
from judgments.domain.sets import sets_of, studies_using
from judgments.domain.studies import redeal
from judgments.models import Dataset, Item, Participant, RoundTrip, Stimulus, Study
from sayso import InputError

EDITED = "edited"


@contextmanager
def editing(dataset: Dataset) -> Iterator[None]:
    """Hold the dataset and its studies, and deal the drafts' lists again afterwards."""
    with transaction.atomic():
        locked = Dataset.objects.select_for_update().get(pk=dataset.pk)
        if not locked.is_ready or locked.kind == Dataset.Kind.IMPORTED:
            raise InputError("Only complete materials can be edited.")
        studies = list(studies_using(dataset).select_for_update(of=["self"]))
        if any(study.state != Study.State.DRAFT for study in studies):
            raise InputError(
                "A published study uses these materials, so they are fixed. "
                "Copy the study with its materials, and change those."
            )
        # Only drafts get here, so these are previews and dry runs, which hold on to sentences.
        Participant.objects.filter(participations__study__in=studies).delete()
        yield
        if not dataset.items.filter(role=Item.Role.TARGET, stimuli__is_dropped=False).exists():
            raise InputError("The last item set cannot go. Delete the materials instead.")
        levels = target_levels(dataset)
        for study in studies:
            own = next(each.contrast for each in sets_of(study) if each.dataset.pk == dataset.pk)
            if not {*own.signal, *own.noise} <= {*levels.get(own.contrast_factor, [])}:
                raise InputError(f"The study “{study}” needs every item's “{own.contrast_factor}”.")
            redeal(study)


def blank_stimuli(dataset: Dataset, role: str) -> list[Stimulus]:
    """Unsaved sentences for a new item, with each condition's levels filled in."""
    if role != Item.Role.TARGET:
        return [Stimulus(condition=role)]
    factors = dict(dataset.factors)
    model = Stimulus.objects.filter(item=dataset.items.filter(role=role).first()).order_by("pk")
    return [
        Stimulus(condition=s.condition, levels={k: v for k, v in s.levels.items() if k in factors})
        for s in model
    ]


def save_item(
    dataset: Dataset,
    item: Item | None,
    *,
    label: str,
    role: str,
    versions: Mapping[str, tuple[str, dict[str, str]]],
) -> Item:
    """``versions`` has the text and the levels for each of the item's conditions."""
    with editing(dataset):
        if dataset.items.filter(label=label).exclude(pk=item.pk if item else 0).exists():
            raise InputError(f"There is already an item “{label}”. Choose another name.")
        if item is None:
            last = dataset.items.aggregate(last=Max("position"))["last"] or 0
            item = Item(dataset=dataset, role=role, position=last + 1)
        item.label = label
        item.save()
        for condition, (text, levels) in versions.items():
            stimulus, _ = item.stimuli.get_or_create(condition=condition)
            # It is no longer what the engine returned.
            if stimulus.text != text and RoundTrip.objects.filter(stimulus=stimulus).update(
                flags=EDITED
            ):
                levels = levels | {"flags": EDITED}
            stimulus.text, stimulus.levels = text, levels
            stimulus.save()
    return item


def delete_item(item: Item) -> None:
    with editing(item.dataset):
        item.delete()
