"""C for MIPS32 release 2, little-endian, under the o32 convention, written in GNU syntax."""

from stepdown.machines.mips.codegen.target import MipsTarget

__all__ = ["MipsTarget"]
