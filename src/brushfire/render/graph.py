"""A small state graph as SVG or as Graphviz's DOT, with its layers running from left to right."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from html import escape
from itertools import pairwise

from rich.cells import cell_len

from brushfire.render import palette
from brushfire.render.layout import Edge, Layout
from brushfire.render.palette import css
from brushfire.render.text import printable

# Pixels.
FONT, CHARACTER, LINE = 12, 7.3, 14
PADDING, MARGIN, HEADER = 7, 24, 56
ROW_GAP, COLUMN_GAP = 22, 64
KEY = "Columns: moves from the start. Orange: a solution. Blue: goals. Arrows: one-way moves."

ON_PATH, GOAL, PLAIN = "#fdebc2", css(palette.SKY), "#f4f5f8"
PATH_LINE, LINE_COLOUR = css(palette.VERMILION), css(palette.MUTED)


@dataclass(frozen=True)
class Drawing:
    """A laid-out graph, each state's label of one or more lines, the goals, and a path to mark.

    >>> from brushfire.render.layout import lay_out
    >>> drawing = Drawing(lay_out([0, 1], [[1], []]), ["a", "b"], goals={1}, path=[0, 1])
    >>> "0 -> 1" in drawing.dot(), drawing.svg().startswith("<svg")
    (True, True)
    """

    layout: Layout
    labels: Sequence[str]
    goals: Collection[int] = ()
    path: Sequence[int] = ()

    def dot(self) -> str:
        """Return the graph in the DOT language."""
        lines = [
            "digraph states {",
            "  rankdir=LR;",
            '  node [shape=box, style="rounded,filled", fontname="monospace"];',
            f'  edge [color="{LINE_COLOUR}"];',
        ]
        for layer in self.layout.layers:
            lines.append("  { rank=same;")
            for state in layer:
                rows = [re.sub(r'(["\\])', r"\\\1", row) for row in self._rows(state)]
                label = "".join(f"{row}\\l" for row in rows).replace("&", "&amp;")
                lines.append(f'    {state} [label="{label}", fillcolor="{self._fill(state)}"];')
            lines.append("  }")
        for edge, is_marked in self._edges():
            style = [f'color="{PATH_LINE}", penwidth=3'] * is_marked + ["dir=none"] * edge.two_way
            if self.layout.places[edge.target][0] <= self.layout.places[edge.source][0]:
                style.append("constraint=false")
            lines.append(f"  {edge.source} -> {edge.target} [{', '.join(style)}];")
        return "\n".join([*lines, "}\n"])

    def svg(self) -> str:
        """Return the graph as a picture that stands alone."""
        labels = [self._rows(state) for state in range(len(self.labels))]
        box_width = CHARACTER * max(cell_len(row) for rows in labels for row in rows) + 2 * PADDING
        box_height = LINE * max(map(len, labels)) + 2 * PADDING
        tallest = max(map(len, self.layout.layers))
        # Taller layers need more room between them, or their edges would be all but upright.
        pitch = box_width + COLUMN_GAP + min(3 * tallest, 300), box_height + ROW_GAP
        left, middle = MARGIN + box_width / 2, HEADER + tallest * pitch[1] / 2
        centres = [(left + d * pitch[0], middle + o * pitch[1]) for d, o in self.layout.places]
        width = max(len(self.layout.layers) * pitch[0] + MARGIN, CHARACTER * len(KEY) + 2 * MARGIN)
        height = HEADER + tallest * pitch[1] + 2 * MARGIN
        parts = [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" '
            f'viewBox="0 0 {width:.0f} {height:.0f}" font-family="monospace" font-size="{FONT}">',
            f"<title>State graph of {len(labels):,} states</title>",
            f"<defs>{_arrowhead('move', LINE_COLOUR, 8)}{_arrowhead('step', PATH_LINE, 12)}</defs>",
            f'<rect width="100%" height="100%" fill="{css(palette.PAPER)}"/>',
            f'<text x="{MARGIN}" y="{MARGIN}" fill="{LINE_COLOUR}">{KEY}</text>',
        ]
        parts += (
            f'<text x="{left + depth * pitch[0]:.1f}" y="{HEADER - 4}" text-anchor="middle" '
            f'font-weight="bold">{depth}</text>'
            for depth in range(len(self.layout.layers))
        )
        for edge, is_marked in self._edges():
            ends = centres[edge.source], centres[edge.target]
            layers_on = self.layout.places[edge.target][0] - self.layout.places[edge.source][0]
            curve = _curve(*ends, box_width / 2, box_height / 2, layers_on, pitch[0])
            if is_marked:
                style = f'class="solution" stroke="{PATH_LINE}" stroke-width="3"'
            else:
                style = f'stroke="{LINE_COLOUR}" opacity="{0.7 if layers_on == 1 else 0.3}"'
            if not edge.two_way:
                style += f' marker-end="url(#{"step" if is_marked else "move"})"'
            parts.append(f'<path d="{curve}" fill="none" {style}/>')
        for state, (x, y) in enumerate(centres):
            corner = x - box_width / 2, y - box_height / 2
            parts.append(self._box(state, labels[state], corner, (box_width, box_height)))
        return "\n".join([*parts, "</svg>\n"])

    def _box(
        self, state: int, rows: list[str], corner: tuple[float, float], size: tuple[float, float]
    ) -> str:
        x = corner[0] + (size[0] - CHARACTER * max(map(cell_len, rows))) / 2
        outline = PATH_LINE if state in self.path else LINE_COLOUR
        lines = "".join(
            f'<text x="{x:.1f}" y="{corner[1] + PADDING + LINE * number - 3:.1f}" '
            f'xml:space="preserve">{escape(row)}</text>'
            for number, row in enumerate(rows, 1)
        )
        return (
            f'<g class="state"><rect x="{corner[0]:.1f}" y="{corner[1]:.1f}" width="{size[0]:.1f}" '
            f'height="{size[1]}" rx="5" fill="{self._fill(state)}" stroke="{outline}"/>{lines}</g>'
        )

    def _rows(self, state: int) -> list[str]:
        # XML has no way to write the last two characters of the basic plane.
        text = re.sub("[\ufffe\uffff]", "\ufffd", printable(self.labels[state]))
        return text.expandtabs().split("\n")

    def _fill(self, state: int) -> str:
        return GOAL if state in self.goals else ON_PATH if state in self.path else PLAIN

    def _edges(self) -> list[tuple[Edge, bool]]:
        """Return each edge and whether it is on the path. Those on it come last, to be on top."""
        steps = list(pairwise(self.path))
        taken = {*steps, *(step[::-1] for step in steps)}
        others = [(edge, False) for edge in self.layout.edges if edge[:2] not in taken]
        return others + [(Edge(*step, two_way=False), True) for step in steps]


def _arrowhead(name: str, colour: str, size: int) -> str:
    return (
        f'<marker id="{name}" viewBox="0 0 10 10" refX="9" refY="5" markerUnits="userSpaceOnUse" '
        f'markerWidth="{size}" markerHeight="{size}" orient="auto">'
        f'<path d="M0 0L10 5L0 10z" fill="{colour}"/></marker>'
    )


def _curve(
    source: tuple[float, float],
    target: tuple[float, float],
    half_width: float,
    half_height: float,
    layers_on: int,
    pitch: float,
) -> str:
    """Return the path data of an edge between the centres of two boxes."""
    (x0, y0), (x1, y1) = source, target
    gap = pitch - 2 * half_width
    if layers_on == 1:
        x0, x1 = x0 + half_width, x1 - half_width
        points = [x0, y0, x0 + gap / 2, y0, x1 - gap / 2, y1, x1, y1]
    elif layers_on == 0:
        x = x0 + half_width
        bulge = x + min(gap / 2, 16 + abs(y1 - y0) / 8)
        points = [x, y0, bulge, y0, bulge, y1, x, y1]
    else:  # a way back leaves and arrives off centre, to stay clear of the ways forward
        shift = math.copysign(half_height * 0.6, y1 - y0 or y0 - HEADER)
        x0, x1, y0, y1 = x0 - half_width, x1 + half_width, y0 + shift, y1 + shift
        swing = shift * min(-layers_on, 3)
        points = [x0, y0, x0 - gap / 2, y0 + swing, x1 + gap / 2, y1 + swing, x1, y1]
    return "M{:.1f} {:.1f}C{:.1f} {:.1f} {:.1f} {:.1f} {:.1f} {:.1f}".format(*points)
