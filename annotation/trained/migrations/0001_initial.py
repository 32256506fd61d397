import django.db.models.deletion
import django.db.models.functions.datetime
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("jobs", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="TrainedModel",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.SlugField(unique=True)),
                ("system", models.CharField(max_length=40)),
                ("size", models.CharField(max_length=20)),
                ("recipe", models.CharField(max_length=20)),
                ("seed", models.PositiveBigIntegerField()),
                ("is_sample", models.BooleanField(default=False)),
                (
                    "created_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now()),
                ),
                ("corpus_name", models.CharField(max_length=255)),
                (
                    "corpus",
                    models.CharField(
                        blank=True, help_text="In storage, if trained here.", max_length=200
                    ),
                ),
                (
                    "folder",
                    models.CharField(
                        blank=True, help_text="Its files, in storage.", max_length=200
                    ),
                ),
                (
                    "card",
                    models.JSONField(
                        help_text="Of those files, without the vocabulary.", null=True
                    ),
                ),
                (
                    "ready",
                    models.BooleanField(
                        default=False, help_text="From now on, its files never change."
                    ),
                ),
                (
                    "language_settings",
                    models.JSONField(help_text="If it is a language model.", null=True),
                ),
                (
                    "reuses",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="trained.trainedmodel",
                    ),
                ),
                (
                    "run",
                    models.OneToOneField(
                        help_text="None if trained elsewhere.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="jobs.run",
                    ),
                ),
            ],
            options={
                "ordering": ("-pk",),
            },
        ),
    ]
