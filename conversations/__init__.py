"""Messages, session state and extraction."""
