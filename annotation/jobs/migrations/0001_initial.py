import django.db.models.deletion
import django.db.models.functions.datetime
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Worker",
            fields=[
                ("name", models.CharField(max_length=300, primary_key=True, serialize=False)),
                ("queues", models.CharField(max_length=100)),
                ("device", models.CharField(max_length=100)),
                ("seen_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now()),
                ),
                (
                    "after",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="jobs.run",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("task", models.CharField(max_length=40)),
                (
                    "queue",
                    models.CharField(
                        choices=[("batch", "Batch"), ("quick", "Quick"), ("demo", "Demo")],
                        default="batch",
                        max_length=20,
                    ),
                ),
                ("arguments", models.JSONField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="queued",
                        max_length=20,
                    ),
                ),
                ("attempt", models.PositiveIntegerField(default=0)),
                (
                    "worker",
                    models.CharField(
                        blank=True, help_text="That of its last attempt.", max_length=300
                    ),
                ),
                (
                    "stalls",
                    models.PositiveIntegerField(
                        default=0, help_text="Workers lost since it last saved."
                    ),
                ),
                ("progress", models.FloatField(default=0)),
                ("seconds_left", models.PositiveIntegerField(null=True)),
                ("error", models.TextField(blank=True)),
                ("published_at", models.DateTimeField(null=True)),
                ("heartbeat_at", models.DateTimeField(null=True)),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="jobs",
                        to="jobs.run",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["state", "queue"], name="job_state"),
                    models.Index(
                        condition=models.Q(("state", "done"), _negated=True),
                        fields=["run"],
                        name="job_unfinished",
                    ),
                ],
            },
        ),
    ]
