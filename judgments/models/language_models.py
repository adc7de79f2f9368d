"""A project's language models."""

from django.db import models

from judgments.models.accounts import Project
from judgments.models.jobs import Job


class KeptModel(models.Model):
    """``file`` is the key of its zipped folder, once ``job`` has made that."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="language_models")
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="model")
    name = models.CharField(max_length=200)
    about = models.TextField(blank=True)
    file = models.CharField(max_length=100, blank=True)

    class Meta:
        ordering = ["pk"]
