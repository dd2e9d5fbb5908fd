"""Finds what matters to a query among one person's messages and memories, in memory."""

from recall.search.corpus import Entry
from recall.search.index import THRESHOLD, Hit, Index
from recall.search.query import Query

__all__ = ["THRESHOLD", "Entry", "Hit", "Index", "Query"]
