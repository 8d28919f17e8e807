"""What the stages hand one another: object files, linked images and address spaces."""

# How the two kinds of file that suit any machine begin. Their readers are slow to import.
ARCHIVE_MAGIC = b"!<arch>\n"
PORTABLE_MAGIC = b"stepdown object "
