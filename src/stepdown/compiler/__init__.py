"""The C compiler: preprocessor, type checker, one typed IR, and the parts that all code generators share."""
