"""An MCP server for one person's memory at a time."""
