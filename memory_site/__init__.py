"""Settings, URLs, the Celery app, the `keepwell` command and the local servers."""
