"""`python -m stepdown`, for where the `stepdown` script is not on the PATH."""

from stepdown.cli.main import main

main()
