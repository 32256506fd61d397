from django.db import models

from annotation.campaigns.models import Campaign
from annotation.jobs.models import Run


class Measuring(models.Model):
    """A campaign's automatic measures, which a worker computes whenever its responses change."""

    campaign = models.OneToOneField(Campaign, models.CASCADE)
    run = models.OneToOneField(Run, models.CASCADE)
    state = models.TextField(help_text="Of the responses that it is for.")
    automatic = models.JSONField(null=True)
