"""MIPS assembly as SPIM, MARS and GNU as read it. `program.assemble` is the way in."""
