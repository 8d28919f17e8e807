"""Source text, positions in it, and diagnostics about it."""
