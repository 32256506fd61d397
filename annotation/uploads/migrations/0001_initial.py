import uuid

import django.db.models.deletion
import django.db.models.functions.datetime
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("jobs", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Upload",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                (
                    "created_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now()),
                ),
                ("page", models.TextField(help_text="The path that it came from.")),
                ("form", models.CharField(help_text="Its class.", max_length=200)),
                (
                    "slug",
                    models.SlugField(
                        blank=True, db_index=False, help_text="Of its campaign, if it has one."
                    ),
                ),
                ("data", models.TextField(help_text="Its other fields, as a query string.")),
                ("files", models.JSONField()),
                (
                    "importing",
                    models.BooleanField(default=False, help_text="Or else the run only previews."),
                ),
                ("error", models.TextField(blank=True)),
                (
                    "destination",
                    models.TextField(blank=True, help_text="The page of what was made."),
                ),
                (
                    "run",
                    models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, to="jobs.run"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
    ]
