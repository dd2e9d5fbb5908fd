"""The REST routes for knowledge and actions."""
