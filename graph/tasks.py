from graph import catalogue  # noqa: F401  (it registers its job)
