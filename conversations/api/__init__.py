"""The REST routes for messages, conversations and session state."""
