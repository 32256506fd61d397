import django.db.models.deletion
import django.db.models.functions.datetime
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("jobs", "0001_initial"),
        ("trained", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Campaign",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slug", models.SlugField(unique=True)),
                ("title", models.CharField(max_length=200)),
                (
                    "stage",
                    models.CharField(
                        choices=[
                            ("importing", "Importing"),
                            ("draft", "Draft"),
                            ("open", "Open"),
                            ("paused", "Paused"),
                            ("closed", "Closed"),
                        ],
                        default="importing",
                        max_length=20,
                    ),
                ),
                ("opens_when_filled", models.BooleanField(default=False)),
                ("is_sample", models.BooleanField(default=False)),
                (
                    "origin",
                    models.CharField(
                        choices=[
                            ("collected", "Collected"),
                            ("uploaded", "Uploaded"),
                            ("simulated", "Simulated"),
                        ],
                        default="collected",
                        max_length=20,
                    ),
                ),
                (
                    "drew_posts",
                    models.BooleanField(default=False, help_text="They are a sample of a file's."),
                ),
                (
                    "created_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now()),
                ),
                (
                    "resumed_at",
                    models.DateTimeField(help_text="When it was last opened again.", null=True),
                ),
                (
                    "round",
                    models.PositiveIntegerField(
                        default=0, help_text="How often dealt pools have grown."
                    ),
                ),
                (
                    "levels",
                    models.JSONField(help_text="The names of the scale's levels, worst first."),
                ),
                ("acceptable_from", models.PositiveSmallIntegerField()),
                ("grouping", models.BooleanField(default=True)),
                ("guidelines", models.TextField(blank=True)),
                ("overlap", models.PositiveSmallIntegerField()),
                ("lease_minutes", models.PositiveIntegerField()),
                (
                    "link_days",
                    models.PositiveIntegerField(
                        help_text="How long an invite link works.", null=True
                    ),
                ),
                (
                    "checks_a_task",
                    models.PositiveSmallIntegerField(default=1, help_text="If it has any checks."),
                ),
                ("repeats_a_task", models.PositiveSmallIntegerField(default=0)),
                ("main_measure", models.TextField(blank=True)),
                (
                    "main_comparison",
                    models.JSONField(default=list, help_text="Two systems' names, or none."),
                ),
            ],
            options={
                "ordering": ("-pk",),
            },
        ),
        migrations.CreateModel(
            name="Crowd",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("admitting", models.BooleanField(default=True)),
                (
                    "key",
                    models.CharField(
                        help_text="The end of the public link.", max_length=40, unique=True
                    ),
                ),
                ("consent", models.TextField()),
                ("tasks_each", models.PositiveIntegerField()),
                ("completion_code", models.CharField(max_length=200)),
                (
                    "participant_parameter",
                    models.CharField(blank=True, default="PROLIFIC_PID", max_length=50),
                ),
                (
                    "study_parameter",
                    models.CharField(blank=True, default="STUDY_ID", max_length=50),
                ),
                (
                    "session_parameter",
                    models.CharField(blank=True, default="SESSION_ID", max_length=50),
                ),
                (
                    "campaign",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, to="campaigns.campaign"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                (
                    "who",
                    models.CharField(
                        help_text="A name, so that it outlasts the account.", max_length=150
                    ),
                ),
                (
                    "what",
                    models.CharField(
                        choices=[
                            ("excluded", "Excluded"),
                            ("readmitted", "Exclusion undone"),
                            ("stage", "Stage changed"),
                            ("added_systems", "Systems added"),
                            ("added_posts", "Posts added"),
                            (
                                "outside_sample",
                                "Responses left out, as their posts were not sampled",
                            ),
                            ("filled_gaps", "Posts given responses that they lacked"),
                            ("plan", "Main measure or comparison changed"),
                            ("recall_pool", "Recall pool changed"),
                            ("seeds", "Seeds grouped anew"),
                        ],
                        max_length=20,
                    ),
                ),
                ("subject", models.TextField()),
                ("reason", models.TextField(blank=True)),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="events",
                        to="campaigns.campaign",
                    ),
                ),
            ],
            options={
                "ordering": ("pk",),
            },
        ),
        migrations.CreateModel(
            name="Fill",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("beam", models.PositiveIntegerField()),
                ("seen_as_posts", models.PositiveIntegerField(default=0)),
                ("seen_as_responses", models.PositiveIntegerField(default=0)),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="fills",
                        to="campaigns.campaign",
                    ),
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
            ],
            options={
                "ordering": ("pk",),
            },
        ),
        migrations.CreateModel(
            name="Post",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "key",
                    models.TextField(help_text="The file's post_id, or else the post's number."),
                ),
                ("turns", models.JSONField()),
                ("references", models.JSONField(default=list)),
                (
                    "free_seats",
                    models.PositiveSmallIntegerField(help_text="Labelers that it still lacks."),
                ),
                (
                    "round",
                    models.PositiveIntegerField(
                        default=0, help_text="The last in which its pool grew."
                    ),
                ),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="posts",
                        to="campaigns.campaign",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="KnownAnswer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "use",
                    models.CharField(
                        choices=[("practice", "Practice"), ("check", "Check")], max_length=20
                    ),
                ),
                ("turns", models.JSONField(default=list, help_text="For practice, its post.")),
                ("text", models.TextField(blank=True)),
                ("levels", models.JSONField(help_text="Each of these is right.")),
                ("explanation", models.TextField(blank=True)),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="known_answers",
                        to="campaigns.campaign",
                    ),
                ),
                (
                    "post",
                    models.ForeignKey(
                        help_text="For a check; None suits any.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="campaigns.post",
                    ),
                ),
            ],
            options={
                "ordering": ("pk",),
            },
        ),
        migrations.CreateModel(
            name="Reply",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveSmallIntegerField()),
                ("text", models.TextField(blank=True)),
                ("problem", models.TextField(blank=True)),
                ("seed", models.PositiveIntegerField(null=True)),
                ("made_by", models.TextField()),
                (
                    "fill",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="replies",
                        to="campaigns.fill",
                    ),
                ),
                (
                    "post",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="campaigns.post",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="System",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                (
                    "kind",
                    models.CharField(
                        blank=True, help_text="Its name in the catalogue.", max_length=40
                    ),
                ),
                (
                    "depth",
                    models.PositiveSmallIntegerField(
                        default=1000, help_text="Lists are cut to this."
                    ),
                ),
                ("in_recall_pool", models.BooleanField(default=True)),
                (
                    "seed_of",
                    models.CharField(
                        blank=True, help_text="Results average it under this name.", max_length=200
                    ),
                ),
                (
                    "pending",
                    models.BooleanField(default=False, help_text="Added late, and not yet whole."),
                ),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="systems",
                        to="campaigns.campaign",
                    ),
                ),
                (
                    "fill",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="systems",
                        to="campaigns.fill",
                    ),
                ),
            ],
            options={
                "ordering": ("pk",),
            },
        ),
        migrations.CreateModel(
            name="Response",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("rank", models.PositiveSmallIntegerField()),
                (
                    "text",
                    models.TextField(
                        blank=True, help_text="As it was given. Labelers see its pooled form."
                    ),
                ),
                ("mechanism", models.PositiveSmallIntegerField(null=True)),
                ("score", models.FloatField(null=True)),
                (
                    "seed",
                    models.PositiveIntegerField(
                        help_text="That a language model sampled it with.", null=True
                    ),
                ),
                (
                    "made_by",
                    models.TextField(
                        blank=True, help_text="The version that a language model reported."
                    ),
                ),
                (
                    "post",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="responses",
                        to="campaigns.post",
                    ),
                ),
                (
                    "system",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="responses",
                        to="campaigns.system",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Labeler",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=20)),
                ("token_salt", models.CharField(max_length=32)),
                ("token_digest", models.CharField(max_length=64, unique=True)),
                (
                    "invited_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, help_text="When the token was made."
                    ),
                ),
                (
                    "revoked",
                    models.BooleanField(default=False, help_text="The token opens nothing."),
                ),
                (
                    "excluded",
                    models.BooleanField(
                        default=False, help_text="The labels are kept, but not counted."
                    ),
                ),
                ("consented_at", models.DateTimeField(null=True)),
                ("browser_digest", models.CharField(blank=True, max_length=64)),
                ("participant", models.CharField(blank=True, max_length=200)),
                ("study", models.CharField(blank=True, max_length=200)),
                ("session", models.CharField(blank=True, max_length=200)),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="labelers",
                        to="campaigns.campaign",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        help_text="A member who also labels.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ("pk",),
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("participant", ""), _negated=True),
                        fields=("campaign", "participant"),
                        name="a_participant_joins_once",
                    ),
                    models.UniqueConstraint(
                        fields=("campaign", "name"), name="labeler_names_differ"
                    ),
                    models.UniqueConstraint(
                        fields=("campaign", "user"), name="a_member_labels_once"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[("researcher", "Researcher"), ("admin", "Admin")], max_length=20
                    ),
                ),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to="campaigns.campaign",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("campaign", "user"), name="one_role_each")
                ],
            },
        ),
        migrations.AddIndex(
            model_name="post",
            index=models.Index(
                condition=models.Q(("free_seats__gt", 0)),
                fields=["campaign", "id"],
                name="post_free",
            ),
        ),
        migrations.AddConstraint(
            model_name="reply",
            constraint=models.UniqueConstraint(
                fields=("fill", "post", "number"), name="each_is_asked_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="system",
            constraint=models.UniqueConstraint(
                fields=("campaign", "name"), name="system_names_differ"
            ),
        ),
        migrations.AddConstraint(
            model_name="response",
            constraint=models.UniqueConstraint(
                fields=("post", "system", "rank"), name="one_response_a_rank"
            ),
        ),
    ]
