from profiles.admin import editing, fields, glossary, probe, review, rollback  # noqa: F401
