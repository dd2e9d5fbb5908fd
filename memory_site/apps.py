from django.apps import AppConfig

from memory_site import celery  # noqa: F401  (jobs are published through this app)


class SiteConfig(AppConfig):
    name = "memory_site"
