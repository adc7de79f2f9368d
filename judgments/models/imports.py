"""Results that were collected with another tool."""

from django.db import models

from judgments.models.materials import Dataset


class ImportedResults(models.Model):
    """Version 1 of ``table`` is the trial table as gzipped CSV."""

    dataset = models.OneToOneField(Dataset, models.CASCADE, related_name="results")
    format_version = models.PositiveSmallIntegerField(default=1)
    table = models.BinaryField()
    trial_count = models.PositiveIntegerField()
    participant_count = models.PositiveIntegerField()
    item_count = models.PositiveIntegerField()
    notices = models.JSONField(default=list)
    # Pairs of a column and its levels, for the columns that could be factors.
    levels = models.JSONField(default=list)
    # Arguments of `sayso.analyze`: the signal, the noise, the groups and the task.
    analysis = models.JSONField(default=dict)
