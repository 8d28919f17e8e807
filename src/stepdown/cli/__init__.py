"""The `stepdown` command. Only this package and the engine's `Host` touch the terminal."""
