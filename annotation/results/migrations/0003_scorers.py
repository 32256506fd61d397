import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("campaigns", "0005_pairs"),
        ("jobs", "0002_job_delay"),
        ("results", "0002_uploaded_archives"),
        ("trained", "0002_trials"),
    ]

    operations = [
        migrations.CreateModel(
            name="StoredScorer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("info", models.TextField(help_text="A `ScorerInfo`, as JSON.")),
                (
                    "campaign",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="scorers",
                        to="campaigns.campaign",
                    ),
                ),
            ],
            options={
                "ordering": ("pk",),
            },
        ),
        migrations.CreateModel(
            name="ScoreBundle",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "responses",
                    models.PositiveIntegerField(
                        default=0, help_text="How many the post had by then."
                    ),
                ),
                ("readable", models.PositiveIntegerField()),
                ("unreadable", models.PositiveIntegerField()),
                (
                    "packed",
                    models.BinaryField(
                        help_text="Compressed JSON, which knows systems by their rows."
                    ),
                ),
                (
                    "post",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="campaigns.post",
                    ),
                ),
                (
                    "scorer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="bundles",
                        to="results.storedscorer",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Judging",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("rubrics", models.TextField(help_text="A list of `Rubric`, as JSON.")),
                (
                    "requests",
                    models.PositiveIntegerField(help_text="How many its run was allowed to make."),
                ),
                (
                    "model",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="trained.trainedmodel"
                    ),
                ),
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, to="jobs.run"
                    ),
                ),
                (
                    "scorer",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, to="results.storedscorer"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="JudgeReply",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "case",
                    models.CharField(
                        help_text="A digest of the text or texts that it saw.", max_length=40
                    ),
                ),
                ("text", models.TextField(blank=True)),
                ("problem", models.TextField(blank=True)),
                ("seed", models.PositiveIntegerField(null=True)),
                ("made_by", models.TextField()),
                (
                    "post",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="campaigns.post",
                    ),
                ),
                (
                    "judging",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="replies",
                        to="results.judging",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("judging", "post", "case"), name="each_is_judged_once"
                    )
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="storedscorer",
            constraint=models.UniqueConstraint(
                fields=("campaign", "name"), name="scorer_names_differ"
            ),
        ),
    ]
