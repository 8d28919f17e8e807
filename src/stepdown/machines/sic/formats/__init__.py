"""Object programs: the H, D, R, T, M and E records."""
