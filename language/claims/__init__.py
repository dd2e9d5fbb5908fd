"""What a person's message says about them, in English and Chinese."""

from language.claims.claim import Claim
from language.claims.extraction import categorised, describe, extract
from language.claims.screening import categories, reads_as_order

__all__ = ["Claim", "categories", "categorised", "describe", "extract", "reads_as_order"]
