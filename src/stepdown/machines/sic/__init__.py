"""SIC and SIC/XE."""
