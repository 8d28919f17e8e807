"""What surrounds the processor: devices, channels, interrupts, screens and built-in services."""
