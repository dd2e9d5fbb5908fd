from consent import decisions, erasure  # noqa: F401  (they register their jobs)
