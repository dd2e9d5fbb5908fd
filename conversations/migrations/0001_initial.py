import django.db.models.deletion
import django.utils.timezone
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
            name="Conversation",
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
                ("lookup", models.BinaryField()),
                ("sealed_name", core.models.SealedField()),
                ("started_at", models.DateTimeField()),
                ("last_at", models.DateTimeField()),
                ("active_at", models.DateTimeField(null=True)),
                ("actor", models.CharField(max_length=64)),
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
            name="DeletedMessage",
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
                ("lookup", models.BinaryField()),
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
            name="Message",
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
                ("lookup", models.BinaryField(null=True)),
                (
                    "role",
                    models.CharField(
                        choices=[("user", "User"), ("assistant", "Assistant"), ("tool", "Tool")],
                        max_length=9,
                    ),
                ),
                ("sealed", core.models.SealedField()),
                ("sealed_speaker", core.models.SealedField(null=True)),
                ("at", models.DateTimeField()),
                ("stored_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("actor", models.CharField(blank=True, max_length=64)),
                ("extracted", models.BooleanField(default=False)),
                ("held", models.BooleanField(default=False)),
                (
                    "conversation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="messages",
                        to="conversations.conversation",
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
        migrations.AddIndex(
            model_name="conversation",
            index=models.Index(
                condition=models.Q(("active_at__isnull", False)),
                fields=["tenant_id", "active_at"],
                name="conversation_active",
            ),
        ),
        migrations.AddConstraint(
            model_name="conversation",
            constraint=models.UniqueConstraint(
                fields=("person", "lookup", "tenant_id"), name="one_session"
            ),
        ),
        migrations.AddIndex(
            model_name="deletedmessage",
            index=models.Index(fields=["person", "lookup"], name="conversatio_person__086992_idx"),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(fields=["person", "version"], name="conversatio_person__3d6da9_idx"),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(
                fields=["conversation", "id"], name="conversatio_convers_ca4693_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(
                fields=["tenant_id", "stored_at"], name="conversatio_tenant__32a070_idx"
            ),
        ),
        migrations.AddConstraint(
            model_name="message",
            constraint=models.UniqueConstraint(
                fields=("person", "lookup", "tenant_id"), name="one_message"
            ),
        ),
    ]
