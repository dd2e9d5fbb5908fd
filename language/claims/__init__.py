"""What a person's message says about them, in English and Chinese."""

from language.claims.claim import Claim

__all__ = ["Claim"]
