"""LC-3 assembly language: the union of what lc3as, lc3tools, PennSim and lc3-ensemble read."""
