"""The native tier: hot code becomes LLVM IR, compiled through llvmlite."""
