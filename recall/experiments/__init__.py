"""A/B tests of memory itself: who gets it, what came of it, and the lift."""
