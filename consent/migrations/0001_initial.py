import django.contrib.postgres.fields
import django.db.models.deletion
import django.utils.timezone
import django_cryptography.fields
from django.db import migrations, models

import core.models
import core.tenancy


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("identity", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="LegalHold",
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
                (
                    "people",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.UUIDField(), default=list, size=None
                    ),
                ),
                ("placed_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Webhook",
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
                ("url", models.CharField(max_length=2000)),
                (
                    "events",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.CharField(max_length=64),
                        blank=True,
                        default=list,
                        size=None,
                    ),
                ),
                (
                    "secret",
                    django_cryptography.fields.encrypt(
                        models.CharField(editable=False, max_length=100)
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("delivered_at", models.DateTimeField(editable=False, null=True)),
                ("error", models.CharField(blank=True, editable=False, max_length=200)),
                (
                    "resting_until",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="ArchiveRecord",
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
                ("person_id", models.UUIDField()),
                ("memory_id", models.UUIDField()),
                (
                    "lookups",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.CharField(max_length=32), size=None
                    ),
                ),
                ("fingerprint", models.BinaryField()),
                ("category", models.CharField(max_length=16)),
                ("public_key", models.CharField(max_length=100)),
                ("envelope", models.BinaryField()),
                ("archived_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("keep_until", models.DateTimeField()),
            ],
            options={
                "indexes": [
                    models.Index(fields=["person_id", "memory_id"], name="archive_by_memory"),
                    models.Index(fields=["tenant_id", "keep_until"], name="archive_to_expire"),
                ],
            },
        ),
        migrations.CreateModel(
            name="ConsentRecord",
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
                ("category", models.CharField(max_length=16)),
                ("granted", models.BooleanField()),
                ("purpose", models.CharField(blank=True, max_length=200)),
                ("notice_version", models.CharField(blank=True, max_length=64)),
                ("notice_hash", models.CharField(blank=True, max_length=64)),
                ("method", models.CharField(max_length=32)),
                ("actor", models.CharField(max_length=64)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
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
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Erasure",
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
                ("at", models.DateTimeField()),
                ("sealed_people", core.models.SealedField()),
                (
                    "lookups",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.UUIDField(), default=list, size=None
                    ),
                ),
                ("cleared", models.JSONField(default=dict)),
                ("kept", models.JSONField(default=list)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["tenant_id", "id"], name="consent_era_tenant__d46c92_idx")
                ],
            },
        ),
        migrations.CreateModel(
            name="Delivery",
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
                ("body", models.JSONField()),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("due_at", models.DateTimeField(null=True)),
                (
                    "webhook",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="consent.webhook",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "deliveries",
                "indexes": [models.Index(fields=["webhook", "due_at"], name="delivery_due")],
            },
        ),
    ]
