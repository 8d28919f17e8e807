"""The two-pass assembler core. Each machine adds its own syntax."""
