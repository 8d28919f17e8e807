"""What surrounds the processor: system calls, exceptions and devices."""
