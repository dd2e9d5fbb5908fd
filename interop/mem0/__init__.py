"""mem0's wire protocol."""
