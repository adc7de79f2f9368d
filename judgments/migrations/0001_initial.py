import django.contrib.auth.models
import django.contrib.auth.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import judgments.models.recruiting
import judgments.models.studies


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
    ]

    operations = [
        migrations.CreateModel(
            name="Dataset",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("description", models.TextField(blank=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("uploaded", "Uploaded materials"),
                            ("round_trip", "Round-trip test set"),
                            ("imported", "Imported results"),
                        ],
                        default="uploaded",
                        max_length=20,
                    ),
                ),
                ("is_ready", models.BooleanField(default=True)),
                ("factors", models.JSONField(default=list)),
                ("conditions", models.JSONField(default=list)),
                ("columns", models.JSONField(default=list)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "ordering": ["created_at"],
            },
        ),
        migrations.CreateModel(
            name="Installation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key_mark", models.CharField(max_length=32)),
                ("tended_at", models.DateTimeField(null=True)),
                ("tidied_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Trial",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("target", "Target"),
                            ("filler", "Filler"),
                            ("check", "Check"),
                            ("practice", "Practice"),
                        ],
                        max_length=10,
                    ),
                ),
                ("block", models.PositiveSmallIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Participant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("pseudonym", models.CharField(max_length=40)),
            ],
        ),
        migrations.CreateModel(
            name="Participation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("real", "Real"),
                            ("simulated", "Simulated"),
                            ("preview", "Preview"),
                        ],
                        max_length=10,
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("token", models.CharField(max_length=64, unique=True)),
                (
                    "stage",
                    models.CharField(
                        choices=[
                            ("questionnaire", "Questionnaire"),
                            ("screened_out", "Screened Out"),
                            ("trials", "Trials"),
                        ],
                        default="trials",
                        max_length=15,
                    ),
                ),
                ("is_excluded", models.BooleanField(default=False)),
                ("is_exempt", models.BooleanField(default=False)),
                ("sitting", models.PositiveIntegerField(default=1)),
                ("is_counted", models.BooleanField(default=False)),
                ("needs_review", models.BooleanField(default=False)),
                ("trial_count", models.PositiveIntegerField()),
                ("answer_count", models.PositiveIntegerField(default=0)),
                ("consented_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("expires_at", models.DateTimeField()),
                ("finished_at", models.DateTimeField(blank=True, null=True)),
                (
                    "participant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="participations",
                        to="judgments.participant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Project",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("description", models.TextField(blank=True, max_length=2000)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "ordering": ["-created_at"],
            },
        ),
        migrations.CreateModel(
            name="Recruitment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("platform", models.CharField(max_length=20)),
                (
                    "key",
                    models.CharField(
                        default=judgments.models.studies.new_key, max_length=40, unique=True
                    ),
                ),
                ("state", models.CharField(max_length=10)),
                ("settings", models.JSONField(default=dict)),
                ("sealed", models.TextField(blank=True)),
                ("qualification", models.CharField(blank=True, max_length=64)),
                ("places", models.PositiveIntegerField(default=0)),
                ("reward_cents", models.PositiveIntegerField(default=0)),
                ("fee_cents", models.PositiveIntegerField(default=0)),
                ("currency", models.CharField(blank=True, max_length=3)),
                ("approves_finishers", models.BooleanField(default=False)),
                ("published_by", models.CharField(blank=True, max_length=150)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("ended_at", models.DateTimeField(null=True)),
                ("erased_at", models.DateTimeField(null=True)),
                ("checked_at", models.DateTimeField(null=True)),
                ("due_at", models.DateTimeField(db_index=True, null=True)),
                ("error", models.TextField(blank=True)),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Stimulus",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("condition", models.TextField()),
                ("text", models.TextField()),
                ("levels", models.JSONField(default=dict)),
                ("is_dropped", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="StimulusList",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("group", models.JSONField(default=list)),
                ("entries", models.JSONField(default=list)),
            ],
            options={
                "ordering": ["number"],
            },
        ),
        migrations.CreateModel(
            name="User",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                (
                    "last_login",
                    models.DateTimeField(blank=True, null=True, verbose_name="last login"),
                ),
                (
                    "is_superuser",
                    models.BooleanField(
                        default=False,
                        help_text="Designates that this user has all permissions without explicitly assigning them.",
                        verbose_name="superuser status",
                    ),
                ),
                (
                    "username",
                    models.CharField(
                        error_messages={"unique": "A user with that username already exists."},
                        help_text="Required. 150 characters or fewer. Letters, digits and @/./+/-/_ only.",
                        max_length=150,
                        unique=True,
                        validators=[django.contrib.auth.validators.UnicodeUsernameValidator()],
                        verbose_name="username",
                    ),
                ),
                (
                    "first_name",
                    models.CharField(blank=True, max_length=150, verbose_name="first name"),
                ),
                (
                    "last_name",
                    models.CharField(blank=True, max_length=150, verbose_name="last name"),
                ),
                (
                    "email",
                    models.EmailField(blank=True, max_length=254, verbose_name="email address"),
                ),
                (
                    "is_staff",
                    models.BooleanField(
                        default=False,
                        help_text="Designates whether the user can log into this admin site.",
                        verbose_name="staff status",
                    ),
                ),
                (
                    "is_active",
                    models.BooleanField(
                        default=True,
                        help_text="Designates whether this user should be treated as active. Unselect this instead of deleting accounts.",
                        verbose_name="active",
                    ),
                ),
                (
                    "date_joined",
                    models.DateTimeField(
                        default=django.utils.timezone.now, verbose_name="date joined"
                    ),
                ),
                (
                    "groups",
                    models.ManyToManyField(
                        blank=True,
                        help_text="The groups this user belongs to. A user will get all permissions granted to each of their groups.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.group",
                        verbose_name="groups",
                    ),
                ),
                (
                    "user_permissions",
                    models.ManyToManyField(
                        blank=True,
                        help_text="Specific permissions for this user.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.permission",
                        verbose_name="user permissions",
                    ),
                ),
            ],
            options={
                "verbose_name": "user",
                "verbose_name_plural": "users",
                "abstract": False,
            },
            managers=[
                ("objects", django.contrib.auth.models.UserManager()),
            ],
        ),
        migrations.CreateModel(
            name="ImportedResults",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("format_version", models.PositiveSmallIntegerField(default=1)),
                ("table", models.BinaryField()),
                ("trial_count", models.PositiveIntegerField()),
                ("participant_count", models.PositiveIntegerField()),
                ("item_count", models.PositiveIntegerField()),
                ("notices", models.JSONField(default=list)),
                ("levels", models.JSONField(default=list)),
                ("analysis", models.JSONField(default=dict)),
                (
                    "dataset",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="results",
                        to="judgments.dataset",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Item",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("label", models.CharField(max_length=120)),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("target", "Target"),
                            ("filler", "Filler"),
                            ("check", "Check"),
                            ("practice", "Practice"),
                        ],
                        default="target",
                        max_length=10,
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="items",
                        to="judgments.dataset",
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
                ("kind", models.CharField(max_length=40)),
                ("options", models.JSONField(default=dict)),
                ("result", models.TextField(blank=True)),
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
                        db_index=True,
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("files", models.JSONField(default=dict)),
                ("stage", models.CharField(blank=True, max_length=300)),
                ("done", models.PositiveIntegerField(default=0)),
                ("total", models.PositiveIntegerField(default=0)),
                ("error", models.TextField(blank=True)),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("lease", models.CharField(blank=True, max_length=32)),
                ("leased_until", models.DateTimeField(blank=True, null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "dataset",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="jobs",
                        to="judgments.dataset",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="jobs",
                        to="judgments.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Judgment",
            fields=[
                (
                    "trial",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="judgment",
                        serialize=False,
                        to="judgments.trial",
                    ),
                ),
                ("response", models.FloatField(null=True)),
                ("confidence", models.PositiveSmallIntegerField(null=True)),
                ("rt_ms", models.PositiveIntegerField(null=True)),
                ("confidence_rt_ms", models.PositiveIntegerField(null=True)),
                ("question_response", models.TextField(blank=True)),
                ("question_rt_ms", models.PositiveIntegerField(null=True)),
                ("reading_ms", models.TextField(blank=True)),
                ("replays", models.PositiveSmallIntegerField(default=0)),
                ("restarts", models.PositiveSmallIntegerField(default=0)),
                ("tab_leaves", models.PositiveSmallIntegerField(default=0)),
                ("is_scripted", models.BooleanField(default=False)),
                ("received_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Profile",
            fields=[
                (
                    "participation",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="profile",
                        serialize=False,
                        to="judgments.participation",
                    ),
                ),
                ("consent", models.TextField()),
                ("background", models.JSONField(default=dict)),
                ("comment", models.TextField(blank=True)),
                ("flags", models.JSONField(default=list)),
                ("browser", models.CharField(blank=True, db_index=True, max_length=32)),
                ("identity", models.CharField(blank=True, db_index=True, max_length=32)),
                ("filled_hidden_field", models.BooleanField(default=False)),
            ],
        ),
        migrations.AddField(
            model_name="trial",
            name="participation",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="trials",
                to="judgments.participation",
            ),
        ),
        migrations.CreateModel(
            name="Exclusion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("rule", models.CharField(blank=True, max_length=100)),
                ("reason", models.TextField()),
                ("author", models.CharField(blank=True, max_length=150)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("lifted_at", models.DateTimeField(blank=True, null=True)),
                ("lifted_by", models.CharField(blank=True, max_length=150)),
                ("lift_reason", models.TextField(blank=True)),
                (
                    "participation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="exclusions",
                        to="judgments.participation",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.AddField(
            model_name="participant",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="participants",
                to="judgments.project",
            ),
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
                        choices=[("owner", "Owner"), ("editor", "Editor"), ("viewer", "Viewer")],
                        default="editor",
                        max_length=10,
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to="judgments.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="KeptModel",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("about", models.TextField(blank=True)),
                ("file", models.CharField(blank=True, max_length=100)),
                (
                    "job",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="model",
                        to="judgments.job",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="language_models",
                        to="judgments.project",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Invitation",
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
                        choices=[("owner", "Owner"), ("editor", "Editor"), ("viewer", "Viewer")],
                        max_length=10,
                    ),
                ),
                ("email", models.EmailField(blank=True, max_length=254)),
                ("key_mark", models.CharField(max_length=32, unique=True)),
                ("expires_at", models.DateTimeField()),
                (
                    "inviter",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="invitations",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="invitations",
                        to="judgments.project",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="dataset",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="datasets",
                to="judgments.project",
            ),
        ),
        migrations.CreateModel(
            name="Account",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("platform", models.CharField(max_length=20)),
                ("sealed", models.TextField()),
                ("added_by", models.CharField(max_length=150)),
                ("added_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="accounts",
                        to="judgments.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Recording",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=255)),
                ("content_type", models.CharField(max_length=40)),
                ("content", models.BinaryField()),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="recordings",
                        to="judgments.dataset",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Posting",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("remote_id", models.CharField(blank=True, max_length=64)),
                ("state", models.CharField(max_length=10)),
                ("label", models.CharField(blank=True, max_length=40)),
                ("places", models.PositiveIntegerField()),
                ("expires_at", models.DateTimeField(null=True)),
                ("checked_at", models.DateTimeField(null=True)),
                (
                    "recruitment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="postings",
                        to="judgments.recruitment",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.AddField(
            model_name="trial",
            name="other",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="second_in",
                to="judgments.stimulus",
            ),
        ),
        migrations.AddField(
            model_name="trial",
            name="stimulus",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="trials",
                to="judgments.stimulus",
            ),
        ),
        migrations.AddField(
            model_name="stimulus",
            name="item",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="stimuli",
                to="judgments.item",
            ),
        ),
        migrations.CreateModel(
            name="RoundTrip",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("source_language", models.CharField(max_length=20)),
                ("pivot", models.CharField(max_length=20)),
                ("intermediate", models.TextField()),
                ("flags", models.CharField(blank=True, max_length=200)),
                ("engine", models.CharField(max_length=200)),
                ("engine_version", models.TextField()),
                (
                    "stimulus",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="round_trip",
                        to="judgments.stimulus",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="participation",
            name="stimulus_list",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="participations",
                to="judgments.stimuluslist",
            ),
        ),
        migrations.CreateModel(
            name="Study",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("contrast_factor", models.TextField(blank=True)),
                ("signal", models.JSONField(blank=True, default=list)),
                ("noise", models.JSONField(blank=True, default=list)),
                ("title", models.CharField(max_length=200)),
                ("slug", models.SlugField(max_length=60, unique=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("published", "Published"),
                            ("paused", "Paused"),
                            ("closed", "Closed"),
                        ],
                        default="draft",
                        max_length=10,
                    ),
                ),
                (
                    "task",
                    models.CharField(
                        choices=[
                            ("yes_no_confidence", "Yes/no with confidence"),
                            ("yes_no", "Yes/no"),
                            ("likert", "Likert scale"),
                            ("slider", "Slider"),
                            ("forced-choice", "Forced choice"),
                            ("magnitude", "Magnitude estimation"),
                        ],
                        default="yes_no_confidence",
                        max_length=30,
                    ),
                ),
                ("question", models.CharField(max_length=300)),
                ("labels", models.JSONField(default=list)),
                ("reference", models.TextField(blank=True)),
                ("reference_value", models.PositiveIntegerField(default=100)),
                ("pair_factor", models.TextField(blank=True)),
                ("no_key", models.CharField(default="f", max_length=1)),
                ("yes_key", models.CharField(default="j", max_length=1)),
                (
                    "presentation",
                    models.CharField(
                        choices=[
                            ("whole", "The whole sentence"),
                            ("timed", "Word by word, at a fixed rate"),
                            ("self_paced", "Word by word, self-paced"),
                            ("audio", "A recording"),
                            ("audio_text", "A recording, with the text"),
                        ],
                        default="whole",
                        max_length=20,
                    ),
                ),
                ("word_ms", models.PositiveIntegerField(default=300)),
                ("allows_replay", models.BooleanField(default=True)),
                ("deadline_ms", models.PositiveIntegerField(blank=True, null=True)),
                ("context_column", models.TextField(blank=True)),
                ("prompt_column", models.TextField(blank=True)),
                ("asks_questions", models.BooleanField(default=False)),
                ("gives_feedback", models.BooleanField(default=False)),
                ("break_every", models.PositiveIntegerField(blank=True, null=True)),
                ("shows_progress", models.BooleanField(default=True)),
                ("language", models.CharField(default="en", max_length=35)),
                ("direction", models.CharField(blank=True, max_length=3)),
                ("sentence_language", models.CharField(blank=True, max_length=35)),
                ("consent", models.TextField(max_length=20000)),
                ("instructions", models.TextField(max_length=20000)),
                ("debriefing", models.TextField(blank=True, max_length=20000)),
                ("asks_comment", models.BooleanField(default=True)),
                ("words", models.JSONField(default=dict)),
                ("questionnaire", models.JSONField(default=list)),
                ("between", models.JSONField(default=list)),
                ("items_per_list", models.PositiveIntegerField(blank=True, null=True)),
                ("block_column", models.TextField(blank=True)),
                ("blocks", models.JSONField(default=list)),
                ("block_texts", models.JSONField(default=dict)),
                ("shuffle", models.BooleanField(default=True)),
                ("shuffle_blocks", models.BooleanField(default=False)),
                ("fillers_first", models.PositiveIntegerField(default=0)),
                ("fillers_between", models.PositiveIntegerField(default=0)),
                ("longest_run", models.PositiveIntegerField(blank=True, null=True)),
                ("seed", models.PositiveIntegerField(default=judgments.models.studies.new_seed)),
                ("batch_size", models.PositiveIntegerField(blank=True, null=True)),
                ("batches_per_sitting", models.PositiveIntegerField(default=20)),
                ("ratings_wanted", models.PositiveIntegerField(default=10)),
                ("rater_cap", models.PositiveIntegerField(blank=True, null=True)),
                ("hourly_cents", models.PositiveIntegerField(default=1200)),
                ("fee_percent", models.PositiveIntegerField(default=33)),
                ("rules", models.JSONField(default=dict)),
                ("rules_changed_at", models.DateTimeField(blank=True, null=True)),
                ("erased_count", models.PositiveIntegerField(default=0)),
                ("places", models.PositiveIntegerField(blank=True, null=True)),
                ("spending_cap_cents", models.PositiveIntegerField(blank=True, null=True)),
                ("idle_minutes", models.PositiveIntegerField(default=30)),
                (
                    "completion_code",
                    models.CharField(
                        default=judgments.models.studies.new_completion_code, max_length=100
                    ),
                ),
                (
                    "dry_run_key",
                    models.CharField(default=judgments.models.studies.new_key, max_length=40),
                ),
                (
                    "preview_key",
                    models.CharField(default=judgments.models.studies.new_key, max_length=40),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("published_at", models.DateTimeField(blank=True, null=True)),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="studies",
                        to="judgments.dataset",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "studies",
                "ordering": ["created_at"],
            },
        ),
        migrations.AddField(
            model_name="stimuluslist",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="lists",
                to="judgments.study",
            ),
        ),
        migrations.AddField(
            model_name="recruitment",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="recruitments",
                to="judgments.study",
            ),
        ),
        migrations.AddField(
            model_name="participation",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="participations",
                to="judgments.study",
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="study",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="jobs",
                to="judgments.study",
            ),
        ),
        migrations.CreateModel(
            name="Coverage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=10)),
                ("path", models.PositiveSmallIntegerField()),
                ("taken", models.PositiveIntegerField(default=0)),
                ("draw", models.BigIntegerField()),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="coverage",
                        to="judgments.item",
                    ),
                ),
                (
                    "stimulus",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="coverage",
                        to="judgments.stimulus",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="coverage",
                        to="judgments.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="AddedSet",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("contrast_factor", models.TextField(blank=True)),
                ("signal", models.JSONField(blank=True, default=list)),
                ("noise", models.JSONField(blank=True, default=list)),
                ("as_fillers", models.BooleanField(default=False)),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="additions",
                        to="judgments.dataset",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="added_sets",
                        to="judgments.study",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Submission",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=32)),
                ("remote_id", models.CharField(blank=True, max_length=100)),
                ("worker", models.CharField(blank=True, db_index=True, max_length=100)),
                ("status", models.CharField(max_length=15)),
                ("label", models.CharField(blank=True, max_length=40)),
                ("code", models.CharField(blank=True, max_length=100)),
                ("is_listed", models.BooleanField(default=False)),
                ("site", models.CharField(blank=True, max_length=200)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "participation",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="submission",
                        to="judgments.participation",
                    ),
                ),
                (
                    "posting",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="submissions",
                        to="judgments.posting",
                    ),
                ),
                (
                    "recruitment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="submissions",
                        to="judgments.recruitment",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Order",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=15)),
                ("lane", models.CharField(db_index=True, max_length=40)),
                (
                    "token",
                    models.CharField(
                        default=judgments.models.recruiting.new_token, max_length=32, unique=True
                    ),
                ),
                ("cents", models.PositiveIntegerField(default=0)),
                ("fee_cents", models.PositiveIntegerField(default=0)),
                ("places", models.PositiveIntegerField(default=0)),
                ("until", models.DateTimeField(null=True)),
                ("text", models.TextField(blank=True)),
                ("memo", models.JSONField(default=dict)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "waiting"),
                            ("sent", "sent"),
                            ("unclear", "unclear"),
                            ("done", "done"),
                            ("failed", "failed"),
                            ("cancelled", "cancelled"),
                        ],
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("error", models.TextField(blank=True)),
                ("tries", models.PositiveIntegerField(default=0)),
                ("ordered_by", models.CharField(max_length=200)),
                ("decided_by", models.CharField(blank=True, max_length=150)),
                ("ordered_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("sent_at", models.DateTimeField(null=True)),
                ("settled_at", models.DateTimeField(null=True)),
                (
                    "posting",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="orders",
                        to="judgments.posting",
                    ),
                ),
                (
                    "recruitment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="orders",
                        to="judgments.recruitment",
                    ),
                ),
                (
                    "submission",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="orders",
                        to="judgments.submission",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Translation",
            fields=[
                ("key", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("result", models.TextField()),
                (
                    "project",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="translations",
                        to="judgments.project",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="item",
            constraint=models.UniqueConstraint(fields=("dataset", "label"), name="one_item_label"),
        ),
        migrations.AddConstraint(
            model_name="exclusion",
            constraint=models.UniqueConstraint(
                condition=models.Q(("lifted_at", None)),
                fields=("participation", "rule"),
                name="one_standing_exclusion",
            ),
        ),
        migrations.AddConstraint(
            model_name="participant",
            constraint=models.UniqueConstraint(
                fields=("project", "pseudonym"), name="one_pseudonym"
            ),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.UniqueConstraint(fields=("project", "user"), name="one_membership"),
        ),
        migrations.AddConstraint(
            model_name="account",
            constraint=models.UniqueConstraint(fields=("project", "platform"), name="one_account"),
        ),
        migrations.AddConstraint(
            model_name="recording",
            constraint=models.UniqueConstraint(fields=("dataset", "name"), name="one_recording"),
        ),
        migrations.AddConstraint(
            model_name="trial",
            constraint=models.UniqueConstraint(
                fields=("participation", "position"), name="one_per_position"
            ),
        ),
        migrations.AddConstraint(
            model_name="stimulus",
            constraint=models.UniqueConstraint(fields=("item", "condition"), name="one_per_cell"),
        ),
        migrations.AddConstraint(
            model_name="stimuluslist",
            constraint=models.UniqueConstraint(fields=("study", "number"), name="one_list_number"),
        ),
        migrations.AddConstraint(
            model_name="participation",
            constraint=models.UniqueConstraint(
                fields=("study", "participant", "sitting"), name="one_sitting"
            ),
        ),
        migrations.AddConstraint(
            model_name="participation",
            constraint=models.UniqueConstraint(
                fields=("study", "kind", "number"), name="one_arrival_number"
            ),
        ),
        migrations.AddConstraint(
            model_name="participation",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("answer_count__lt", models.F("trial_count")), ("finished_at", None)),
                    models.Q(
                        ("answer_count", models.F("trial_count")), ("finished_at__isnull", False)
                    ),
                    _connector="OR",
                ),
                name="finished_means_all_answered",
            ),
        ),
        migrations.AddIndex(
            model_name="coverage",
            index=models.Index(
                fields=["study", "kind", "path", "taken", "draw"], name="least_covered"
            ),
        ),
        migrations.AddConstraint(
            model_name="coverage",
            constraint=models.UniqueConstraint(
                fields=("stimulus", "study", "kind"), name="one_coverage"
            ),
        ),
        migrations.AddConstraint(
            model_name="addedset",
            constraint=models.UniqueConstraint(fields=("study", "dataset"), name="one_addition"),
        ),
        migrations.AddConstraint(
            model_name="submission",
            constraint=models.UniqueConstraint(
                fields=("recruitment", "key"), name="one_submission"
            ),
        ),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(fields=["state", "due_at"], name="due_orders"),
        ),
        migrations.AddConstraint(
            model_name="order",
            constraint=models.UniqueConstraint(
                condition=models.Q(
                    ("kind", "approve"),
                    models.Q(("state__in", ["failed", "cancelled"]), _negated=True),
                ),
                fields=("submission",),
                name="one_reward",
            ),
        ),
    ]
