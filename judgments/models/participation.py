"""People, their sittings and their answers."""

from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from judgments.models.accounts import Project
from judgments.models.materials import Stimulus
from judgments.models.studies import StimulusList, Study


class Participant(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="participants")
    pseudonym = models.CharField(max_length=40)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "pseudonym"], name="one_pseudonym")
        ]


class Participation(models.Model):
    class Kind(models.TextChoices):
        REAL = "real"
        SIMULATED = "simulated"
        PREVIEW = "preview"

    study = models.ForeignKey(Study, models.PROTECT, related_name="participations")
    participant = models.ForeignKey(Participant, models.CASCADE, related_name="participations")
    stimulus_list = models.ForeignKey(StimulusList, models.PROTECT, related_name="participations")
    kind = models.CharField(max_length=10, choices=Kind)
    # Counts arrivals of one kind. With the study's seed it fixes the order of the trials.
    number = models.PositiveIntegerField()
    token = models.CharField(max_length=64, unique=True)
    trial_count = models.PositiveIntegerField()
    answer_count = models.PositiveIntegerField(default=0)
    consented_at = models.DateTimeField(default=timezone.now)
    # Each answer moves this on. After it the place is free, though answers are still taken.
    expires_at = models.DateTimeField()
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "participant"], name="one_sitting"),
            models.UniqueConstraint(fields=["study", "kind", "number"], name="one_arrival_number"),
            models.CheckConstraint(
                condition=Q(answer_count__lt=F("trial_count"), finished_at=None)
                | Q(answer_count=F("trial_count"), finished_at__isnull=False),
                name="finished_means_all_answered",
            ),
        ]

    @property
    def status(self) -> str:
        if self.finished_at:
            return "finished"
        return "active" if self.expires_at > timezone.now() else "dropped"


class Trial(models.Model):
    """Planned on enrolment, with positions from 1."""

    participation = models.ForeignKey(
        Participation, models.CASCADE, related_name="trials", db_index=False
    )
    position = models.PositiveIntegerField()
    stimulus = models.ForeignKey(Stimulus, models.PROTECT, related_name="trials")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["participation", "position"], name="one_per_position")
        ]


class Judgment(models.Model):
    """Written once and never updated. ``response`` is a rating, or 1 for yes and 0 for no."""

    trial = models.OneToOneField(Trial, models.CASCADE, primary_key=True, related_name="judgment")
    response = models.SmallIntegerField()
    confidence = models.PositiveSmallIntegerField(null=True)
    rt_ms = models.PositiveIntegerField(null=True)
    confidence_rt_ms = models.PositiveIntegerField(null=True)
    received_at = models.DateTimeField(default=timezone.now)
