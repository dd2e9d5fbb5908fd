"""Tenants, API keys, people, identifiers, links and each person's key."""
