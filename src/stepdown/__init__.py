"""From C to execution, one step down at a time."""
