"""What the processes of one installation share, beside the research."""

from django.db import models


class Installation(models.Model):
    """Its one row has the key 1."""

    # A keyed hash, by which a process notices that it has another secret key.
    key_mark = models.CharField(max_length=32)
    tended_at = models.DateTimeField(null=True)
    tidied_at = models.DateTimeField(null=True)
