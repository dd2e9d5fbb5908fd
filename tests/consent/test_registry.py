from django.apps import apps
from django.contrib.postgres.fields import ArrayField

from consent import registry
from identity.models import Person


def points_at_a_person(model):
    return any(
        field.related_model is Person
        or field.name.endswith(("person_id", "person_ids"))
        or (field.name == "people" and isinstance(field, ArrayField))
        for field in model._meta.concrete_fields
    )


PERSONAL = {m for m in apps.get_models() if points_at_a_person(m) and not m._meta.proxy}


def test_every_model_that_points_at_a_person_says_what_erasure_does_with_it():
    assert {*registry.tables, *registry.kept_tables} == PERSONAL
    assert not registry.tables.keys() & registry.kept_tables.keys()
    assert all(map(registry.person_columns, registry.tables))


def test_no_row_that_stays_depends_on_one_that_goes():
    deleted = {Person, *(model for model, table in registry.tables.items() if not table.scrub)}
    dependants = {
        model._meta.concrete_model
        for model in apps.get_models()
        for field in model._meta.concrete_fields
        if field.related_model in deleted and field.db_constraint
    }

    assert dependants <= deleted


def test_what_can_be_imported_is_exported():
    assert registry.loaders.keys() <= registry.sections.keys()
