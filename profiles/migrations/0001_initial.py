import django.contrib.postgres.fields
import django.db.models.deletion
import django.utils.timezone
import pgvector.django
import pgvector.django.indexes
import pgvector.django.vector
from django.db import migrations, models

import core.models
import core.tenancy


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("consent", "0001_initial"),
        ("identity", "0001_initial"),
    ]

    operations = [
        pgvector.django.VectorExtension(),
        migrations.CreateModel(
            name="Field",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=core.models.new_id,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "tenant_id",
                    models.UUIDField(default=core.tenancy.current_tenant_id, editable=False),
                ),
                ("name", models.CharField(max_length=64)),
                (
                    "type",
                    models.CharField(
                        choices=[
                            ("text", "Text"),
                            ("enum", "Enum"),
                            ("date", "Date"),
                            ("number", "Number"),
                            ("boolean", "Boolean"),
                            ("list", "List"),
                        ],
                        default="text",
                        max_length=8,
                    ),
                ),
                ("max_length", models.PositiveIntegerField(default=200)),
                (
                    "allowed",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.CharField(max_length=200),
                        blank=True,
                        default=list,
                        size=None,
                    ),
                ),
                (
                    "category",
                    models.CharField(
                        choices=[
                            ("general", "general"),
                            ("contact", "contact"),
                            ("health", "health"),
                            ("finance", "finance"),
                        ],
                        default="general",
                        max_length=16,
                    ),
                ),
                ("lifetime_days", models.PositiveIntegerField(blank=True, null=True)),
                (
                    "cache_seconds",
                    models.PositiveIntegerField(default=3600, help_text="0 is never cached."),
                ),
                (
                    "stable",
                    models.BooleanField(default=False, help_text="A second value is disputed."),
                ),
                ("searchable", models.BooleanField(default=False)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("tenant_id", "name"), name="one_field")
                ],
            },
        ),
        migrations.CreateModel(
            name="Memory",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=core.models.new_id,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "tenant_id",
                    models.UUIDField(default=core.tenancy.current_tenant_id, editable=False),
                ),
                ("digest", core.models.SealedField()),
                ("vectors", core.models.SealedField(null=True)),
                ("embedded_by", models.CharField(blank=True, max_length=200)),
                ("version", models.BigIntegerField(default=0)),
                ("sealed", core.models.SealedField()),
                ("slot", models.BinaryField()),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("fact", "fact"),
                            ("preference", "preference"),
                            ("constraint", "constraint"),
                            ("temporary", "temporary"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "category",
                    models.CharField(
                        choices=[
                            ("general", "general"),
                            ("contact", "contact"),
                            ("health", "health"),
                            ("finance", "finance"),
                        ],
                        max_length=16,
                    ),
                ),
                ("field", models.CharField(blank=True, max_length=64)),
                ("search", models.BinaryField(null=True)),
                ("confidence", models.FloatField()),
                ("firm", models.BooleanField()),
                ("disputed", models.BooleanField(default=False)),
                ("held", models.BooleanField(default=False)),
                ("needs_review", models.BooleanField(default=False)),
                ("alone", models.BooleanField(default=False)),
                ("expiry_noted", models.BooleanField(default=False)),
                ("recorded_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("changed_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("active", "Active"),
                            ("pending", "Pending"),
                            ("disputed", "Disputed"),
                        ],
                        default="pending",
                        max_length=8,
                    ),
                ),
                ("spans", models.JSONField(default=list)),
                ("valid_from", models.DateTimeField(default=django.utils.timezone.now)),
                ("valid_until", models.DateTimeField(null=True)),
                ("superseded", models.BooleanField(default=False)),
                ("confirmed_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("text", "Text"),
                            ("voice", "Voice"),
                            ("behaviour", "Behaviour"),
                            ("sync", "Sync"),
                            ("person", "Person"),
                            ("staff", "Staff"),
                        ],
                        default="text",
                        max_length=16,
                    ),
                ),
                ("sealed_origins", core.models.SealedField(null=True)),
                (
                    "consent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="consent.consentrecord",
                    ),
                ),
                (
                    "person",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="identity.person",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "memories",
            },
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=core.models.new_id,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "tenant_id",
                    models.UUIDField(default=core.tenancy.current_tenant_id, editable=False),
                ),
                ("action", models.CharField(max_length=16)),
                ("sealed", core.models.SealedField()),
                ("sealed_before", core.models.SealedField(null=True)),
                ("shared", models.BooleanField(default=False)),
                ("actor", models.CharField(max_length=64)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="revisions",
                        to="profiles.memory",
                    ),
                ),
                (
                    "person",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="identity.person",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Statement",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=core.models.new_id,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "tenant_id",
                    models.UUIDField(default=core.tenancy.current_tenant_id, editable=False),
                ),
                ("message_id", models.UUIDField(db_index=True, null=True)),
                ("sealed", core.models.SealedField()),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("text", "Text"),
                            ("voice", "Voice"),
                            ("behaviour", "Behaviour"),
                            ("sync", "Sync"),
                            ("person", "Person"),
                            ("staff", "Staff"),
                        ],
                        max_length=16,
                    ),
                ),
                ("actor", models.CharField(max_length=64)),
                ("said_at", models.DateTimeField()),
                ("since", models.DateTimeField()),
                ("until", models.DateTimeField(null=True)),
                ("corrected", models.BooleanField(default=False)),
                ("recorded_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="statements",
                        to="profiles.memory",
                    ),
                ),
                (
                    "person",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="identity.person",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Term",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=core.models.new_id,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "tenant_id",
                    models.UUIDField(default=core.tenancy.current_tenant_id, editable=False),
                ),
                ("name", models.CharField(max_length=200)),
                ("kind", models.CharField(blank=True, max_length=32)),
                (
                    "aliases",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.CharField(max_length=200),
                        blank=True,
                        default=list,
                        size=None,
                    ),
                ),
                ("vector", pgvector.django.vector.VectorField(dimensions=384, editable=False)),
            ],
            options={
                "indexes": [
                    pgvector.django.indexes.HnswIndex(
                        fields=["vector"], name="term_vector", opclasses=["vector_ip_ops"]
                    )
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("tenant_id", "name"), name="one_term")
                ],
            },
        ),
        migrations.CreateModel(
            name="Deletion",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=core.models.new_id,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "tenant_id",
                    models.UUIDField(default=core.tenancy.current_tenant_id, editable=False),
                ),
                ("slot", models.BinaryField()),
                ("claim", models.BinaryField()),
                ("supersedes", models.BooleanField()),
                ("statement_id", models.UUIDField()),
                ("said_at", models.DateTimeField()),
                ("since", models.DateTimeField()),
                ("deleted_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "person",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="identity.person",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["person", "slot"], name="profiles_de_person__bdb57b_idx")
                ],
            },
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["person", "version"], name="profiles_me_person__a4c427_idx"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["person", "slot"], name="profiles_me_person__0b5a94_idx"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["person", "id"], name="profiles_me_person__f2e126_idx"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("search__isnull", False)),
                fields=["tenant_id", "field", "search", "confirmed_at"],
                name="memory_by_value",
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("expiry_noted", False), ("superseded", False)),
                fields=["tenant_id", "valid_until"],
                name="memory_to_expire",
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("needs_review", True), ("status", "disputed"), _connector="OR"),
                fields=["tenant_id", "id"],
                name="memory_to_review",
            ),
        ),
        migrations.AddIndex(
            model_name="revision",
            index=models.Index(
                fields=["tenant_id", "actor", "at"], name="profiles_re_tenant__5c69ea_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="revision",
            index=models.Index(
                condition=models.Q(("shared", True)),
                fields=["tenant_id", "id"],
                name="revision_shared",
            ),
        ),
        migrations.AddIndex(
            model_name="statement",
            index=models.Index(
                fields=["tenant_id", "actor", "recorded_at"], name="profiles_st_tenant__b1dfc2_idx"
            ),
        ),
    ]
