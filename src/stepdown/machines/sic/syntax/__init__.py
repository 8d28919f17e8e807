"""The assembler: lines, then macros, then the dialect, then each control section in two passes."""
