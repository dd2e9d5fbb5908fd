"""Backups that cannot bring back what was erased: data with no keys, and one file of keys."""
