"""What surrounds the LC-3's instructions: traps, exceptions, interrupts and devices."""
