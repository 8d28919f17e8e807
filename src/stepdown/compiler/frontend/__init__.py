"""From C text to the IR.

    text --preprocessor--> tokens --parser--> syntax --checker--> typed tree --lowering--> ir.Module

All that these stages know about a machine is its `DataModel`. The entry points are in `translate`.
"""
