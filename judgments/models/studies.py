"""A task on a dataset, and its lists."""

import secrets

from django.db import models

from judgments.models.materials import Dataset, Stimulus

CONFIDENCE_LABELS = ("Not confident", "Somewhat confident", "Very confident")


def new_seed() -> int:
    return secrets.randbelow(2**31)


def new_key() -> str:
    return secrets.token_hex(12)


def new_completion_code() -> str:
    # Without the letters and digits that people confuse when copying by hand.
    return "".join(secrets.choice("ACDEFGHJKMNPQRTUVWXY34679") for _ in range(8))


class Study(models.Model):
    class Task(models.TextChoices):
        YES_NO = "yes_no_confidence", "Yes/no with confidence"
        LIKERT = "likert", "Likert scale"

    class State(models.TextChoices):
        DRAFT = "draft"
        PUBLISHED = "published"
        CLOSED = "closed"

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="studies")
    title = models.CharField(max_length=200)
    slug = models.SlugField(max_length=60, unique=True)
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)

    task = models.CharField(max_length=30, choices=Task, default=Task.YES_NO)
    question = models.CharField(max_length=300)
    # One for each point of a Likert scale, possibly empty; or for each level of confidence.
    labels = models.JSONField(default=list)
    consent = models.TextField(max_length=20_000)
    instructions = models.TextField(max_length=20_000)
    completion_code = models.CharField(max_length=100, default=new_completion_code)

    # Empty for a study without signal detection. An empty noise is the factor's other levels.
    contrast_factor = models.TextField(blank=True)
    signal = models.JSONField(default=list, blank=True)
    noise = models.JSONField(default=list, blank=True)

    items_per_list = models.PositiveIntegerField(null=True, blank=True)
    places = models.PositiveIntegerField(null=True, blank=True)
    seed = models.PositiveIntegerField(default=new_seed)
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
    def has_confidence(self) -> bool:
        return self.task == Study.Task.YES_NO

    @property
    def has_end_labels_only(self) -> bool:
        return not all(self.labels)

    @property
    def scale_points(self) -> int:
        return len(self.labels) * (2 if self.has_confidence else 1)

    @property
    def task_summary(self) -> str:
        if self.has_confidence:
            return self.get_task_display()
        return f"{self.scale_points}-point scale"


class StimulusList(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="lists")
    number = models.PositiveIntegerField()
    stimuli = models.ManyToManyField(Stimulus, related_name="lists")

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="one_list_number")]
