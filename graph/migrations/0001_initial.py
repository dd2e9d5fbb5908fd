import django.contrib.postgres.fields
import django.contrib.postgres.indexes
import django.db.models.deletion
import django.db.models.functions.comparison
import django.utils.timezone
import pgvector.django.halfvec
import pgvector.django.indexes
from django.db import migrations, models

import core.models
import core.tenancy


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("profiles", "0001_initial"),  # for pgvector
        ("identity", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Change",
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
                ("key", models.CharField(blank=True, max_length=200)),
                ("retracts", models.BooleanField(default=False)),
            ],
            options={
                "indexes": [
                    models.Index(
                        fields=["tenant_id", "key", "retracts"],
                        name="graph_chang_tenant__533af9_idx",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Knowledge",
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
                ("key", models.CharField(max_length=200, verbose_name="id")),
                ("title", models.CharField(max_length=300)),
                ("category", models.CharField(blank=True, max_length=100)),
                ("summary", models.TextField(blank=True, max_length=4000)),
                ("url", models.CharField(blank=True, max_length=2000, verbose_name="URL")),
                (
                    "related",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.CharField(max_length=200),
                        blank=True,
                        default=list,
                        size=None,
                    ),
                ),
                ("vector", pgvector.django.halfvec.HalfVectorField(editable=False, null=True)),
                ("size", models.PositiveSmallIntegerField(default=0, editable=False)),
                ("embedded_by", models.CharField(blank=True, editable=False, max_length=200)),
                (
                    "updated_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
            ],
            options={
                "verbose_name": "document",
                "verbose_name_plural": "knowledge",
                "indexes": [
                    pgvector.django.indexes.HnswIndex(
                        django.contrib.postgres.indexes.OpClass(
                            django.db.models.functions.comparison.Cast(
                                "vector", pgvector.django.halfvec.HalfVectorField(dimensions=384)
                            ),
                            name="halfvec_ip_ops",
                        ),
                        condition=models.Q(("size", 384)),
                        name="knowledge_vector_384",
                    ),
                    pgvector.django.indexes.HnswIndex(
                        django.contrib.postgres.indexes.OpClass(
                            django.db.models.functions.comparison.Cast(
                                "vector", pgvector.django.halfvec.HalfVectorField(dimensions=768)
                            ),
                            name="halfvec_ip_ops",
                        ),
                        condition=models.Q(("size", 768)),
                        name="knowledge_vector_768",
                    ),
                    pgvector.django.indexes.HnswIndex(
                        django.contrib.postgres.indexes.OpClass(
                            django.db.models.functions.comparison.Cast(
                                "vector", pgvector.django.halfvec.HalfVectorField(dimensions=1024)
                            ),
                            name="halfvec_ip_ops",
                        ),
                        condition=models.Q(("size", 1024)),
                        name="knowledge_vector_1024",
                    ),
                    pgvector.django.indexes.HnswIndex(
                        django.contrib.postgres.indexes.OpClass(
                            django.db.models.functions.comparison.Cast(
                                "vector", pgvector.django.halfvec.HalfVectorField(dimensions=1536)
                            ),
                            name="halfvec_ip_ops",
                        ),
                        condition=models.Q(("size", 1536)),
                        name="knowledge_vector_1536",
                    ),
                    pgvector.django.indexes.HnswIndex(
                        django.contrib.postgres.indexes.OpClass(
                            django.db.models.functions.comparison.Cast(
                                "vector", pgvector.django.halfvec.HalfVectorField(dimensions=3072)
                            ),
                            name="halfvec_ip_ops",
                        ),
                        condition=models.Q(("size", 3072)),
                        name="knowledge_vector_3072",
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("tenant_id", "key"), name="one_document")
                ],
            },
        ),
        migrations.CreateModel(
            name="Projection",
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
                ("step", models.BigIntegerField(default=0)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("tenant_id",), name="one_projection")
                ],
            },
        ),
        migrations.CreateModel(
            name="Action",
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
                    "type",
                    models.CharField(
                        choices=[
                            ("asked", "Asked"),
                            ("clicked", "Clicked"),
                            ("applied", "Applied"),
                            ("filled_in", "Filled in"),
                            ("confirmed", "Confirmed"),
                            ("dismissed", "Dismissed"),
                        ],
                        max_length=16,
                    ),
                ),
                ("question", core.models.SealedField(null=True)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("actor", models.CharField(max_length=64)),
                (
                    "person",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="identity.person",
                    ),
                ),
                (
                    "knowledge",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="graph.knowledge",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["tenant_id", "at"], name="graph_actio_tenant__2924c6_idx")
                ],
            },
        ),
    ]
