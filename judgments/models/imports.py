"""Results that were collected with another tool."""

from typing import Any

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
    # How the files were read: "saved" as TOML, and "in_words". Empty for imports of version 1.
    reading = models.JSONField(default=dict)
    # Pairs of a column and its levels, for the columns that could be factors.
    levels = models.JSONField(default=list)
    # Arguments of `sayso.analyze`: the signal, the noise, the groups and the task.
    analysis = models.JSONField(default=dict)
    # Pairs of a further question and the arguments of `sayso.read_results` that take it from
    # ``table``; null in their place if its answers are in doubt.
    questions = models.JSONField(default=list)
    # The further question that is analysed. Empty for the first.
    question = models.TextField(default="")
    # The stored `AnalysisPlan`; empty for none.
    plan = models.TextField(default="")
    # Each pseudonym, by a keyed hash of the ID that it replaced. It lets a table of participants be
    # joined, and gives no ID away.
    id_marks = models.JSONField(default=dict)

    @property
    def question_arguments(self) -> dict[str, Any]:
        return dict(self.questions).get(self.question) or {}
