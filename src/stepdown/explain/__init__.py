"""Take an instruction or a line apart, and find the first mistake in another tool's output.

Nothing here knows a machine: see `machines/guide.py` for what each declares.
"""
