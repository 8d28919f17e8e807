"""What a whole program can assume of the machine, where the book and SicTools differ."""

BOOK_FLOATS = "book-floats"
IEEE_FLOATS = "ieee-floats"
SHORT_STATUS = "short-status-word"  # STSW stores only CC, in bits 7 and 6, as SicTools does
INDEXED_INDIRECT = "indexed-indirect"  # `@POINTER,X` adds X after the fetch

FLOATS = {"book": BOOK_FLOATS, "ieee": IEEE_FLOATS}  # by the names that users give
