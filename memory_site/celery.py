import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memory_site.settings")

app = Celery("keepwell")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()
