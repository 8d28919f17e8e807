"""How a machine is described: registers, instruction tables and the effects of each instruction."""
