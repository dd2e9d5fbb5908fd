import django.utils.timezone
from django.db import migrations, models

import core.models
import core.tenancy


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Job",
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
                ("person_id", models.UUIDField(db_index=True, null=True)),
                ("kind", models.CharField(max_length=40)),
                ("arguments", models.JSONField(default=dict)),
                ("actor", models.CharField(max_length=64)),
                ("bulk", models.BooleanField(default=False)),
                ("yields", models.BooleanField(default=False)),
                (
                    "status",
                    models.CharField(
                        choices=[("queued", "Queued"), ("done", "Done"), ("failed", "Failed")],
                        default="queued",
                        max_length=8,
                    ),
                ),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("error", models.CharField(blank=True, max_length=200)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("due_at", models.DateTimeField()),
            ],
            options={
                "indexes": [
                    models.Index(fields=["status", "due_at"], name="core_job_status_14db25_idx"),
                    models.Index(
                        condition=models.Q(("status", "queued")),
                        fields=["tenant_id", "bulk"],
                        name="backlog",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Replay",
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
                ("key", models.BinaryField()),
                ("request", models.BinaryField()),
                ("person_id", models.UUIDField(db_index=True, null=True)),
                ("status", models.PositiveSmallIntegerField(default=0)),
                ("outcome", models.JSONField(null=True)),
                (
                    "created_at",
                    models.DateTimeField(db_index=True, default=django.utils.timezone.now),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("tenant_id", "key"), name="one_replay")
                ],
            },
        ),
    ]
