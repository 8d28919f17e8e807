"""C for SIC/XE, on the software stack of `convention.py`, written in the book's dialect."""

from stepdown.machines.sic.codegen.target import SicTarget

__all__ = ["SicTarget"]
