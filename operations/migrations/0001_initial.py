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
        ("profiles", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Chat",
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
                    "service",
                    models.CharField(
                        choices=[("wecom", "WeCom"), ("dingtalk", "DingTalk"), ("slack", "Slack")],
                        max_length=8,
                    ),
                ),
                ("url", django_cryptography.fields.encrypt(models.CharField(max_length=2000))),
                (
                    "secret",
                    django_cryptography.fields.encrypt(
                        models.CharField(blank=True, max_length=256)
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("tenant_id",), name="one_chat")],
            },
        ),
        migrations.CreateModel(
            name="Cleanup",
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
                ("night", models.DateField(null=True)),
                ("dry_run", models.BooleanField(default=False)),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("finished_at", models.DateTimeField(null=True)),
                ("seconds", models.FloatField(default=0)),
                ("people", models.PositiveIntegerField(default=0)),
                ("skipped", models.PositiveIntegerField(default=0)),
                ("counts", models.JSONField(default=dict)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("tenant_id", "night"), name="one_a_night")
                ],
            },
        ),
        migrations.CreateModel(
            name="Reading",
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
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("profile_age_days", models.FloatField(null=True)),
                ("recall_error_ratio", models.FloatField(null=True)),
                ("cache_disagreements", models.PositiveIntegerField(null=True)),
                ("people_in_several_sessions", models.PositiveIntegerField(null=True)),
                ("sealed_ratio", models.FloatField(null=True)),
                ("questions_per_person", models.FloatField(null=True)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["tenant_id", "at"], name="operations__tenant__7ec1eb_idx")
                ],
            },
        ),
        migrations.CreateModel(
            name="StaffTask",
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
                    "kind",
                    models.CharField(
                        choices=[("reassess_risk", "Assess the risk level again")], max_length=32
                    ),
                ),
                ("opened_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("closed_at", models.DateTimeField(null=True)),
                ("closed_by", models.CharField(blank=True, max_length=64)),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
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
            options={
                "verbose_name": "task",
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("closed_at", None)),
                        fields=("tenant_id", "person", "kind"),
                        name="one_open_task",
                    )
                ],
            },
        ),
    ]
