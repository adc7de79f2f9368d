"""A study with its specification, its sets of materials and its lists."""

import json
import secrets
from functools import lru_cache

from django.db import models

from judgments.models.accounts import Project
from judgments.models.materials import Dataset
from sayso.design.orders import Slot

# The first migration names these two here.
from sayso.spec.lists import new_seed as new_seed
from sayso.spec.sample import new_completion_code as new_completion_code
from sayso.spec.stored import from_stored, to_stored
from sayso.spec.study import StudySpec


def new_key() -> str:
    return secrets.token_hex(12)


def spec_text(spec: StudySpec) -> str:
    return json.dumps(to_stored(spec))


@lru_cache(maxsize=128)
def parse_spec(text: str) -> StudySpec:
    """Cached by the text itself, so that it is never stale, and an answer parses nothing."""
    return from_stored(json.loads(text))


class Study(models.Model):
    """What a researcher decides is in `spec`. The columns hold what has happened to the study."""

    class State(models.TextChoices):
        DRAFT = "draft"
        PUBLISHED = "published"
        PAUSED = "paused"
        CLOSED = "closed"

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="studies")
    slug = models.SlugField(max_length=60, unique=True)
    # JSON with its format version. It is text, since PostgreSQL would reorder an object's keys.
    specification = models.TextField()
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)

    version = models.PositiveIntegerField(default=0)  # How many amendments it has had.
    # The blocks' names in the order of their numbers, as found when the lists were dealt.
    blocks = models.JSONField(default=list)
    # The kinds of participation whose rows of Coverage are all there.
    covered_kinds = models.JSONField(default=list)
    # The report tells of a change to the rules after data came.
    rules_changed_at = models.DateTimeField(null=True, blank=True)
    # The analysis plan as it was when the first participant arrived; empty until that is changed.
    planned_analysis = models.TextField(default="", blank=True)
    # Real participants whose data was erased at their request; the report says how many.
    erased_count = models.PositiveIntegerField(default=0)
    spending_cap_cents = models.PositiveIntegerField(null=True, blank=True)

    dry_run_key = models.CharField(max_length=40, default=new_key)
    preview_key = models.CharField(max_length=40, default=new_key)
    created_at = models.DateTimeField(auto_now_add=True)
    published_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["created_at"]
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return self.title

    @property
    def spec(self) -> StudySpec:
        return parse_spec(self.specification)

    @spec.setter
    def spec(self, spec: StudySpec) -> None:
        self.specification = spec_text(spec)

    @property
    def title(self) -> str:
        return self.spec.title

    @property
    def is_draft(self) -> bool:
        return self.state == Study.State.DRAFT

    @property
    def has_batches(self) -> bool:
        return self.spec.batches.batch_size is not None


class RetiredLink(models.Model):
    """The link name of a study that was deleted or renamed. Only its project can use it again."""

    slug = models.SlugField(max_length=60, primary_key=True)
    project = models.ForeignKey(Project, models.SET_NULL, null=True, related_name="retired_links")


class AddedSet(models.Model):
    """Materials beside a study's own. In their order, these are the rest of `spec.materials`."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="added_sets")
    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="additions")

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["study", "dataset"], name="one_addition")]


class StimulusList(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="lists")
    number = models.PositiveIntegerField()
    # The list's level of each of `spec.lists.group_columns`.
    group = models.JSONField(default=list)
    # The `Slot.entry` of each trial: enrolment then reads one row, however long the list.
    entries = models.JSONField(default=list)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="one_list_number")]

    @property
    def slots(self) -> list[Slot]:
        return [Slot.from_entry(entry) for entry in self.entries]
