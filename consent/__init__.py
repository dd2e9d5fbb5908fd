"""Consent records, the compliance archive, export and erasure."""
