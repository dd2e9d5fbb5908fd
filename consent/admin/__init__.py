from consent.admin import rights, webhooks  # noqa: F401
