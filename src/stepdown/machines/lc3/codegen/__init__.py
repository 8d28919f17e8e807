"""C for the LC-3, with the frames of Patt and Patel's textbook."""

from stepdown.machines.lc3.codegen.target import Lc3Target

__all__ = ["Lc3Target"]
