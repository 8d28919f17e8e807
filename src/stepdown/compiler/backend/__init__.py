"""From IR to assembly text. `generate.py` lists the steps; `target.py` says what a machine supplies."""
