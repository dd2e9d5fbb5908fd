"""Memories: typed fields, validity, conflicts, decay and the glossary."""
