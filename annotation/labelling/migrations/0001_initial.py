import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("campaigns", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Assignment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("seat", models.PositiveSmallIntegerField(null=True)),
                (
                    "leased_until",
                    models.DateTimeField(help_text="None once it is finished.", null=True),
                ),
                (
                    "finished_at",
                    models.DateTimeField(help_text="When its first task was.", null=True),
                ),
                (
                    "round",
                    models.PositiveIntegerField(default=0, help_text="Of the pool that it covers."),
                ),
                (
                    "handed_over",
                    models.BooleanField(
                        default=False,
                        help_text="The post has one more seat, for someone to rate what was added.",
                    ),
                ),
                (
                    "labeler",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="assignments",
                        to="campaigns.labeler",
                    ),
                ),
                (
                    "post",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="assignments",
                        to="campaigns.post",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Task",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("round", models.PositiveIntegerField(default=0)),
                (
                    "groups",
                    models.JSONField(
                        default=list, help_text="In a top-up, the earlier groups' texts."
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("finished_at", models.DateTimeField(null=True)),
                ("touched_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("active_seconds", models.FloatField(default=0)),
                (
                    "flag",
                    models.TextField(blank=True, help_text="The labeler's comment on a bad post."),
                ),
                (
                    "skipped",
                    models.BooleanField(
                        default=False, help_text="Finished by its flag, with no labels."
                    ),
                ),
                (
                    "assignment",
                    models.ForeignKey(
                        help_text="None for practice.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="tasks",
                        to="labelling.assignment",
                    ),
                ),
                (
                    "labeler",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="tasks",
                        to="campaigns.labeler",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Item",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("position", models.PositiveIntegerField()),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("real", "Real"),
                            ("repeat", "Repeat"),
                            ("check", "Check"),
                            ("practice", "Practice"),
                        ],
                        default="real",
                        max_length=20,
                    ),
                ),
                ("text", models.TextField(blank=True)),
                ("level", models.PositiveSmallIntegerField(null=True)),
                (
                    "meaning",
                    models.PositiveIntegerField(help_text="A group within the task.", null=True),
                ),
                (
                    "linked_meaning",
                    models.PositiveBigIntegerField(
                        help_text="In a top-up, the same group as the assignment numbers it.",
                        null=True,
                    ),
                ),
                (
                    "revision",
                    models.PositiveIntegerField(
                        default=0, help_text="How often the answer has changed."
                    ),
                ),
                (
                    "client",
                    models.CharField(
                        blank=True, help_text="Who last sent the answer.", max_length=64
                    ),
                ),
                ("seq", models.PositiveBigIntegerField(null=True)),
                (
                    "known",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="campaigns.knownanswer",
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="items",
                        to="labelling.task",
                    ),
                ),
            ],
            options={
                "ordering": ("position",),
            },
        ),
        migrations.CreateModel(
            name="UploadedLabel",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("level", models.PositiveSmallIntegerField()),
                ("meaning", models.TextField(blank=True)),
                (
                    "labeler",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="campaigns.labeler",
                    ),
                ),
                (
                    "response",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="campaigns.response",
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(
                condition=models.Q(("leased_until__isnull", False)),
                fields=["labeler"],
                name="assignment_open",
            ),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.UniqueConstraint(
                fields=("labeler", "post"), name="nobody_gets_a_post_twice"
            ),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.UniqueConstraint(fields=("post", "seat"), name="one_holder_a_seat"),
        ),
        migrations.AddIndex(
            model_name="task",
            index=models.Index(fields=["labeler", "finished_at"], name="task_by_labeler"),
        ),
        migrations.AddConstraint(
            model_name="item",
            constraint=models.UniqueConstraint(
                fields=("task", "position"), name="one_item_a_place"
            ),
        ),
        migrations.AddConstraint(
            model_name="uploadedlabel",
            constraint=models.UniqueConstraint(
                fields=("response", "labeler"), name="one_label_a_response"
            ),
        ),
    ]
