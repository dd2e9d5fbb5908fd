from identity.admin import audit, conflicts, jobs, keys, overview, people, staff, tenant  # noqa: F401
