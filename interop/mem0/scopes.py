"""mem0 files a memory under a user, an agent, an app and a run. Here the user is the person."""

#: The others are kept in its metadata.
TAGS = ("agent_id", "app_id", "run_id")
