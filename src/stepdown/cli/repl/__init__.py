"""The command languages of `stepdown debug` and `stepdown lc3sim`."""
