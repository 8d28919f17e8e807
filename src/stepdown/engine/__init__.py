"""Runs programs, exactly, in Python or as native code."""
