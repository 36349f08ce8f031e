"""The public API: one call for each command, each returning a table or a summary."""
