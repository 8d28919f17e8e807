"""Passes that make IR faster without knowing the machine. `passes.py` lists them in order."""
