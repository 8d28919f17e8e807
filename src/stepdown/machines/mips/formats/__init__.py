"""ELF32 for the o32 ABI, in both byte orders: objects, executables and shared objects."""
