"""How many ratings each sentence of a study in batches has."""

from django.db import models

from judgments.models.materials import Item, Stimulus
from judgments.models.studies import Study


class Coverage(models.Model):
    """Kept as counts with an index, so that finding the least covered reads only those."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="coverage", db_index=False)
    kind = models.CharField(max_length=10)
    stimulus = models.ForeignKey(Stimulus, models.CASCADE, related_name="coverage", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="coverage")
    path = models.PositiveSmallIntegerField()  # The place of its condition in the dataset's.
    taken = models.PositiveIntegerField(default=0)  # Usable, or planned for an active rater.
    draw = models.BigIntegerField()  # Breaks ties; it starts from the study's seed.

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["stimulus", "study", "kind"], name="one_coverage")
        ]
        indexes = [
            models.Index(fields=["study", "kind", "path", "taken", "draw"], name="least_covered")
        ]
