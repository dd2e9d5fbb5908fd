"""Cuts card numbers, ID numbers, passwords and tokens out of text before it is stored."""

from language.secrets.cutting import Cut, cut
from language.secrets.rules import Rule

__all__ = ["Cut", "Rule", "cut"]
