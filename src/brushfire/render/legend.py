"""The strip under a heat map: a colour scale, and a key to the other marks."""

import math
from collections.abc import Mapping

import numpy as np
from PIL import Image, ImageDraw

from brushfire.render import palette
from brushfire.render.pen import font, pen_over
from brushfire.render.shading import Shading, number

_SWATCHES = {
    "wall": palette.WALL,
    "floor": palette.FLOOR,
    "not reached": palette.FLOOR,
    "costly": palette.HEAT[1],
}


def legend(
    shading: Shading, label: str, keys: Mapping[str, str], width: int, em: int
) -> Image.Image:
    """Return a legend `width` pixels wide, in type of size `em`. `keys` names each mark."""
    scale_height = 0 if shading.span is None else round((1.8 if shading.groups else 4.6) * em)
    picture = Image.new("RGB", (width, scale_height + round(1.5 * em)), palette.PAPER)
    if shading.span is not None:
        _draw_scale(picture, shading, shading.span, label, em)
    _draw_keys(picture, keys, scale_height + 0.75 * em, em)
    return picture


def ticks(low: float, high: float, count: int) -> list[float]:
    """Return both ends of a scale, and up to about `count` round values that stay clear of them.

    >>> ticks(0, 437, 5)
    [0, 100, 200, 300, 437]
    """
    rough = (high - low) / count
    if rough <= abs(high) * 1e-9:
        return [low]
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * digit for digit in (1, 2, 5, 10) if power * digit >= rough)
    multiples = (step * index for index in range(math.ceil(low / step), math.ceil(high / step)))
    return [low, *(tick for tick in multiples if min(tick - low, high - tick) > 0.7 * rough), high]


def _draw_scale(
    picture: Image.Image, shading: Shading, span: tuple[float, float], label: str, em: int
) -> None:
    draw, (low, high) = ImageDraw.Draw(picture), span
    top, bottom, width = round(1.5 * em), round(2.4 * em), picture.width
    draw.text((0, 0.6 * em), label, palette.INK, font(em), "lm")
    if shading.groups:
        x = font(em).getlength(label) + em
        for group in range(int(low), min(int(high) + 1, int(low) + len(palette.CATEGORIES))):
            colour = tuple(shading.ramp[group % len(palette.CATEGORIES)].tolist())
            draw.rectangle((x, 0, x + 2 * em, 1.2 * em), colour)
            draw.text((x + em, 0.6 * em), str(group), palette.ink_on(colour), font(em), "mm")
            x += 2.2 * em
        if high - low >= len(palette.CATEGORIES):
            more = f"and round again, to {high:,.0f}"
            draw.text((x + 0.3 * em, 0.6 * em), more, palette.MUTED, font(round(0.9 * em)), "lm")
        return
    colours = shading.ramp if low < high else shading.ramp[:1]
    bar = Image.fromarray(colours[None]).resize((width, bottom - top), Image.Resampling.BILINEAR)
    picture.paste(bar, (0, top))
    for tick in ticks(low, high, max(min(width // (6 * em), 10), 2)):
        x = round((tick - low) / (high - low or 1) * (width - 1))
        draw.line((x, bottom, x, bottom + 0.3 * em), palette.MUTED)
        anchor = "lm" if tick == low else "rm" if tick == high else "mm"
        draw.text((x, bottom + em), number(tick), palette.MUTED, font(round(0.9 * em)), anchor)


def _draw_keys(picture: Image.Image, keys: Mapping[str, str], y: float, em: int) -> None:
    draw, x, half = ImageDraw.Draw(picture), 0.0, 0.5 * em
    with pen_over(picture) as pen:
        for key, name in keys.items():
            if key in _SWATCHES:
                draw.rectangle((x, y - half, x + em, y + half), _SWATCHES[key])
            if key == "costly":
                for reach in range(2, em, 4):
                    draw.line((x + reach, y - half, x, y - half + reach), palette.COST[-1])
                    draw.line(
                        (x + em - reach, y + half, x + em, y + half - reach), palette.COST[-1]
                    )
            elif key == "path":
                pen.path([np.array([[x + 0.1 * em, y], [x + 0.9 * em, y]])], 0.22 * em)
            elif key == "source":
                pen.source(x + half, y, 0.33 * em)
            elif key == "goal":
                pen.goal(x + half, y, 0.3 * em)
            draw.text((x + 1.4 * em, y), name, palette.INK, font(round(0.9 * em)), "lm")
            x += 2.6 * em + font(round(0.9 * em)).getlength(name)
