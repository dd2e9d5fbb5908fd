"""Other products' formats: mem0's wire protocol and the importers."""
