"""A small state graph as SVG or as Graphviz's DOT, with its layers running from left to right."""

import math
import operator
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from itertools import pairwise

from rich.cells import cell_len

from brushfire.render import palette
from brushfire.render.captions import Ground, Point
from brushfire.render.layout import Edge, Layout
from brushfire.render.palette import css
from brushfire.render.text import counted, printable

# Pixels.
FONT, CHARACTER, LINE = 12, 7.3, 14
PADDING, MARGIN, HEADER = 7, 24, 56
ROW_GAP, COLUMN_GAP = 22, 64
CAPTION_FONT, CAPTION_CHARACTER, CAPTION_LINE = 10, 6.1, 12
KEY = "Columns: moves from the start. Orange: a solution. Blue: goals. Arrows: one-way moves."

ON_PATH, GOAL, PLAIN = "#fdebc2", css(palette.SKY), "#f4f5f8"
PATH_LINE, LINE_COLOUR = css(palette.VERMILION), css(palette.MUTED)

Curve = tuple[Point, Point, Point, Point]

# Places for a caption, from its edge's busier end. Edges cross in the middle, so that is not first.
_ALONG = (0.7, 0.62, 0.78, 0.3, 0.38, 0.5, 0.22, 0.86, 0.14, 0.93, 0.07)


@dataclass(frozen=True)
class Drawing:
    """A laid-out graph, each state's label of one or more lines, the goals, and a path to mark.

    `captions` are the words for moves, by their source and target.

    >>> from brushfire.render.layout import lay_out
    >>> drawing = Drawing(lay_out([0, 1], [[1], []]), ["a", "b"], goals={1}, path=[0, 1])
    >>> "0 -> 1" in drawing.dot(), drawing.svg().startswith("<svg")
    (True, True)
    """

    layout: Layout
    labels: Sequence[str]
    goals: Collection[int] = ()
    path: Sequence[int] = ()
    captions: Mapping[tuple[int, int], str] = field(default_factory=dict)

    def dot(self) -> str:
        """Return the graph in the DOT language."""
        lines = [
            "digraph states {",
            "  rankdir=LR;",
            '  node [shape=box, style="rounded,filled", fontname="monospace"];',
            f'  edge [color="{LINE_COLOUR}", fontname="monospace", fontsize={CAPTION_FONT}];',
        ]
        for layer in self.layout.layers:
            lines.append("  { rank=same;")
            for state in layer:
                label = _dot_text(_rows(self.labels[state]))
                lines.append(f'    {state} [label="{label}", fillcolor="{self._fill(state)}"];')
            lines.append("  }")
        lines += (self._dot_edge(*each) for each in self._edges())
        return "\n".join([*lines, "}\n"])

    def svg(self) -> str:
        """Return the graph as a picture that stands alone."""
        labels, edges = list(map(_rows, self.labels)), self._edges()
        captions = {edge: rows for edge, _ in edges if (rows := self._caption_rows(edge))}
        box_width = CHARACTER * max(cell_len(row) for rows in labels for row in rows) + 2 * PADDING
        box_height = LINE * max(map(len, labels)) + 2 * PADDING
        tallest = max(map(len, self.layout.layers))
        across, down = self._room_for(captions)
        # Taller layers need more room between them, or their edges would be all but upright.
        pitch = (
            box_width + COLUMN_GAP + min(3 * tallest, 300) + across,
            max(box_height + ROW_GAP, down / tallest),
        )
        left, middle = MARGIN + box_width / 2, HEADER + tallest * pitch[1] / 2
        centres = [(left + d * pitch[0], middle + o * pitch[1]) for d, o in self.layout.places]
        width = max(len(self.layout.layers) * pitch[0] + MARGIN, CHARACTER * len(KEY) + 2 * MARGIN)
        height = HEADER + tallest * pitch[1] + 2 * MARGIN
        parts = [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" '
            f'viewBox="0 0 {width:.0f} {height:.0f}" font-family="monospace" font-size="{FONT}">',
            f"<title>State graph of {counted(len(labels), 'state')}</title>",
            f"<defs>{_arrowhead('move', LINE_COLOUR, 8)}{_arrowhead('step', PATH_LINE, 12)}</defs>",
            f'<rect width="100%" height="100%" fill="{css(palette.PAPER)}"/>',
            f'<text x="{MARGIN}" y="{MARGIN}" fill="{LINE_COLOUR}">{KEY}</text>',
        ]
        parts += (
            f'<text x="{left + depth * pitch[0]:.1f}" y="{HEADER - 4}" text-anchor="middle" '
            f'font-weight="bold">{depth}</text>'
            for depth in range(len(self.layout.layers))
        )
        curves = {}
        for edge, is_marked in edges:
            ends = centres[edge.source], centres[edge.target]
            layers_on = self.layout.places[edge.target][0] - self.layout.places[edge.source][0]
            curves[edge] = _curve(*ends, box_width / 2, box_height / 2, layers_on, pitch[0], across)
            curve = "M{} C{} {} {}".format(*(f"{x:.1f} {y:.1f}" for x, y in curves[edge]))
            if is_marked:
                style = f'class="solution" stroke="{PATH_LINE}" stroke-width="3"'
            else:
                style = f'stroke="{LINE_COLOUR}" opacity="{0.7 if layers_on == 1 else 0.3}"'
            if not edge.two_way:
                style += f' marker-end="url(#{"step" if is_marked else "move"})"'
            parts.append(f'<path d="{curve}" fill="none" {style}/>')
        ground = Ground()
        for state, (x, y) in enumerate(centres):
            ground.take([(x, y)], (box_width, box_height))
            corner = x - box_width / 2, y - box_height / 2
            parts.append(self._box(state, labels[state], corner, (box_width, box_height)))
        leaving, arriving = (Counter(edge[end] for edge, _ in edges) for end in (0, 1))
        for edge, is_marked in reversed(edges):
            if edge in captions:
                colour = PATH_LINE if is_marked else css(palette.INK)
                onward = 1 if leaving[edge.source] >= arriving[edge.target] else -1
                parts.append(_caption(captions[edge], curves[edge][::onward], colour, ground))
        return "\n".join([*parts, "</svg>\n"])

    def _dot_edge(self, edge: Edge, is_marked: bool) -> str:
        style = [f'color="{PATH_LINE}", penwidth=3'] * is_marked
        layers_on = self.layout.places[edge.target][0] - self.layout.places[edge.source][0]
        # Graphviz orders a layer as it likes, so there the ways are told apart by their arrowheads.
        rows = self._caption_rows(edge, None if layers_on else "▶▷")
        if not layers_on and self._reverse_caption(edge) is not None:
            style.append("dir=both, arrowtail=empty")
        elif edge.two_way:
            style.append("dir=none")
        if layers_on <= 0:
            style.append("constraint=false")
        if rows:
            style.append(f'label="{_dot_text(rows)}"')
        return f"  {edge.source} -> {edge.target} [{', '.join(style)}];"

    def _reverse_caption(self, edge: Edge) -> str | None:
        """Return the words for the way back, if they differ and have no edge of their own."""
        back = edge.target, edge.source
        words = None if back in self._steps else self.captions.get(back)
        return None if words == self.captions.get(edge[:2]) else words

    def _caption_rows(self, edge: Edge, arrows: str | None = None) -> list[str]:
        """Return an edge's words. Where its two ways differ, each has an arrow."""
        there, back = self.captions.get(edge[:2]), self._reverse_caption(edge)
        if back is None:
            return [] if there is None else _rows(there)
        source, target = (self.layout.places[end] for end in edge[:2])
        arrows = (
            arrows or ("↓↑" if source[0] == target[0] else "→←")[:: 1 if source < target else -1]
        )
        return [
            f"{' ' if number else arrow} {row}"
            for arrow, words in zip(arrows, (there, back), strict=True)
            if words is not None
            for number, row in enumerate(_rows(words))
        ]

    def _room_for(self, captions: Mapping[Edge, list[str]]) -> Point:
        """Return the width and the height that the captions need between two layers."""
        heights = Counter[int]()
        for edge, rows in captions.items():
            gap = min(self.layout.places[end][0] for end in edge[:2])
            heights[gap] += CAPTION_LINE * (len(rows) + 2)
        widest = max((_size_of(rows)[0] for rows in captions.values()), default=0)
        return 1.6 * widest, max(heights.values(), default=0)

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

    @cached_property
    def _steps(self) -> set[tuple[int, int]]:
        return set(pairwise(self.path))

    def _fill(self, state: int) -> str:
        return GOAL if state in self.goals else ON_PATH if state in self.path else PLAIN

    def _edges(self) -> list[tuple[Edge, bool]]:
        """Return each edge and whether it is on the path. Those on it come last, to be on top."""
        steps = list(pairwise(self.path))
        taken = {*steps, *(step[::-1] for step in steps)}
        others = [(edge, False) for edge in self.layout.edges if edge[:2] not in taken]
        return others + [(Edge(*step, two_way=False), True) for step in steps]


def _rows(text: str) -> list[str]:
    # XML has no way to write the last two characters of the basic plane.
    return re.sub("[\ufffe\uffff]", "\ufffd", printable(text)).expandtabs().split("\n")


def _dot_text(rows: list[str]) -> str:
    escaped = (re.sub(r'(["\\])', r"\\\1", row) for row in rows)
    return "".join(f"{row}\\l" for row in escaped).replace("&", "&amp;")


def _size_of(caption: list[str]) -> Point:
    return CAPTION_CHARACTER * max(map(cell_len, caption)) + 4, CAPTION_LINE * len(caption)


def _caption(rows: list[str], curve: Sequence[Point], colour: str, ground: Ground) -> str:
    """Return words on a curve, where there is room for them."""
    width, height = size = _size_of(rows)
    x, y = ground.take((_point_on(curve, share) for share in _ALONG), size)
    left, top = x - width / 2, y - height / 2
    lines = "".join(
        f'<text x="{left + 2:.1f}" y="{top + CAPTION_LINE * number - 3:.1f}" '
        f'xml:space="preserve">{escape(row)}</text>'
        for number, row in enumerate(rows, 1)
    )
    return (
        f'<g class="move" font-size="{CAPTION_FONT}" fill="{colour}"><rect x="{left:.1f}" '
        f'y="{top:.1f}" width="{width:.1f}" height="{height}" fill="{css(palette.PAPER)}" '
        f'opacity="0.85"/>{lines}</g>'
    )


def _point_on(curve: Sequence[Point], share: float) -> Point:
    rest = 1 - share
    weights = rest**3, 3 * rest**2 * share, 3 * rest * share**2, share**3
    x, y = (sum(map(operator.mul, weights, axis)) for axis in zip(*curve, strict=True))
    return x, y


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
    caption_room: float,
) -> Curve:
    """Return the Bézier curve of an edge between the centres of two boxes."""
    (x0, y0), (x1, y1) = source, target
    gap = pitch - 2 * half_width
    if layers_on == 1:
        x0, x1 = x0 + half_width, x1 - half_width
        return (x0, y0), (x0 + gap / 2, y0), (x1 - gap / 2, y1), (x1, y1)
    if layers_on == 0:
        x = x0 + half_width
        bulge = x + min(gap / 2, 16 + abs(y1 - y0) / 8 + caption_room / 2)
        return (x, y0), (bulge, y0), (bulge, y1), (x, y1)
    # A way back leaves and arrives off centre, to stay clear of the ways forward.
    shift = math.copysign(half_height * 0.6, y1 - y0 or y0 - HEADER)
    x0, x1, y0, y1 = x0 - half_width, x1 + half_width, y0 + shift, y1 + shift
    swing = shift * min(-layers_on, 3)
    return (x0, y0), (x0 - gap / 2, y0 + swing), (x1 + gap / 2, y1 + swing), (x1, y1)
