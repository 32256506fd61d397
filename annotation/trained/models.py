from django.db import models
from django.db.models.functions import Now

from annotation.jobs.models import Run
from models_core.catalogue import systems_served_by


class TrainedModel(models.Model):
    name = models.SlugField(unique=True)
    system = models.CharField(max_length=40)
    size = models.CharField(max_length=20)
    is_sample = models.BooleanField(default=False)
    created_at = models.DateTimeField(db_default=Now())

    run = models.OneToOneField(
        Run, models.PROTECT, null=True, help_text="None if trained elsewhere."
    )
    corpus_name = models.CharField(max_length=255)

    folder = models.CharField(max_length=200, blank=True, help_text="Its files, in storage.")
    ready = models.BooleanField(default=False)
    validation_loss = models.FloatField(null=True)

    class Meta:
        ordering = ("-pk",)

    def __str__(self) -> str:
        return self.name

    @property
    def served_systems(self) -> list[str]:
        return systems_served_by(self.system)
