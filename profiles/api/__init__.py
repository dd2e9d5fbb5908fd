"""The REST routes for memories, profiles, fields and the glossary."""
