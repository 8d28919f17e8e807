"""Turns a linked image into the address space that a process starts with."""
