"""Saves a machine's screens as PNG files. A text screen can also be saved as text."""

from __future__ import annotations

import io
from collections.abc import Mapping

from PIL import Image, ImageDraw, ImageFont

from stepdown.engine.system import Picture
from stepdown.source.diagnostics import BuildError, error

CELL_WIDTH, CELL_HEIGHT = 6, 12  # of Pillow's built-in fixed-width font
TEXT_SCALE = 2


def screen_file(screens: Mapping[str, Picture | str], name: str | None, path: str) -> bytes:
    """The contents for `path`: the screen of that name, or else the first that shows anything."""
    if not screens:
        help = "switch one on with --set; `stepdown run --help` lists each machine's"
        raise BuildError(error("no-screen", f"the program has no screen to save in {path}", help=help))
    if name is not None and name not in screens:
        help = f"its screens are {', '.join(screens)}"
        raise BuildError(error("no-screen", f"the program has no screen called `{name}`", help=help))
    screen = screens[name] if name else max(screens.values(), key=_shows_anything)
    if isinstance(screen, str) and path.lower().endswith(".txt"):
        return screen.encode(errors="replace")
    image, scale = (
        (_typeset(screen), TEXT_SCALE) if isinstance(screen, str) else (_paint(screen), screen.scale)
    )
    png = io.BytesIO()
    image.resize((image.width * scale, image.height * scale), Image.Resampling.NEAREST).save(png, "PNG")
    return png.getvalue()


def _shows_anything(screen: Picture | str) -> bool:
    return bool(screen.strip()) if isinstance(screen, str) else any(screen.pixels)


def _paint(picture: Picture) -> Image.Image:
    return Image.frombytes("RGB", (picture.width, picture.height), picture.pixels)


def _typeset(text: str) -> Image.Image:
    lines = text.encode("latin-1", "replace").decode("latin-1").removesuffix("\n").split("\n")
    image = Image.new("RGB", (1 + CELL_WIDTH * max(map(len, lines)), CELL_HEIGHT * len(lines)))
    draw, font = ImageDraw.Draw(image), ImageFont.load_default_imagefont()
    for row, line in enumerate(lines):
        draw.text((1, row * CELL_HEIGHT), line, "white", font)  # some glyphs reach a pixel to the left
    return image
