from functools import cached_property

import msgspec
from django.db import models
from django.db.models.functions import Now

from annotation.jobs.models import Run
from models_core.card import Summary
from models_core.catalogue import parts_needed_by, systems_served_by


class TrainedModel(models.Model):
    name = models.SlugField(unique=True)
    system = models.CharField(max_length=40)
    size = models.CharField(max_length=20)
    recipe = models.CharField(max_length=20)
    seed = models.PositiveBigIntegerField()
    is_sample = models.BooleanField(default=False)
    created_at = models.DateTimeField(db_default=Now())

    corpus_name = models.CharField(max_length=255)
    corpus = models.CharField(max_length=200, blank=True, help_text="In storage, if trained here.")
    run = models.OneToOneField(
        Run, models.PROTECT, null=True, help_text="None if trained elsewhere."
    )
    reuses = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")

    folder = models.CharField(max_length=200, blank=True, help_text="Its files, in storage.")
    card = models.JSONField(null=True, help_text="Of those files, without the vocabulary.")
    ready = models.BooleanField(default=False, help_text="From now on, its files never change.")

    class Meta:
        ordering = ("-pk",)

    def __str__(self) -> str:
        return self.name

    @cached_property
    def summary(self) -> Summary | None:
        return msgspec.convert(self.card, Summary | None)

    @property
    def parts(self) -> list[str]:
        """Those that it has, or will have."""
        return (
            self.summary.stored_parts
            if self.summary and self.ready
            else parts_needed_by(self.system)
        )

    @property
    def served_systems(self) -> list[str]:
        return systems_served_by(self.parts)

    @property
    def can_respond(self) -> bool:
        return self.summary is not None and self.system in systems_served_by(
            self.summary.stored_parts
        )
