// The state graph in breadth-first layers from left to right, with the path lit.

import { clamp, h, plural, setText, svg, whenChanged } from "../dom.js";
import { key, note } from "../widgets.js";

const PAD = 14;
const HEAD = 26;

export function graphCard(explorer) {
  const frame = h("div.graph");
  const summary = note();
  const legend = key(["Here", "accent", "round"], ["Goal", "exit", "round"]);
  const head = h(
    "div.bar.spread",
    {},
    h("div.row", {}, h("h2", {}, "State graph"), summary),
    legend,
  );
  const element = h("section.card.fill.graph-card", { hidden: true }, head, frame);
  let drawn = null;

  const draw = whenChanged((graph, width, height) => {
    drawn = drawGraph(graph, width, height, async (node) => {
      const { path } = await explorer.channel.tell("route", { node });
      if (path) explorer.go(path);
    });
    frame.replaceChildren(drawn.picture);
    setText(summary, plural(graph.places.length, "state"));
  });
  const light = whenChanged((drawing, trail) => drawing.light(trail, frame));
  explorer.paintWith(({ graph, trail }) => {
    element.hidden = !graph;
    if (!graph || !frame.offsetWidth) return;
    draw(graph, frame.offsetWidth - PAD, frame.offsetHeight - PAD);
    light(drawn, trail);
  });
  new ResizeObserver(() => explorer.channel.repaint()).observe(frame);
  return element;
}

function drawGraph({ places, edges, layers, labels, goals }, roomAcross, roomDown, onPick) {
  const longest = Math.max(...labels.map((label) => label.length));
  const widest = Math.max(...layers);
  const spread = (size) => (roomAcross - 2 * PAD - size) / Math.max(layers.length - 1, 1);
  const headroom = (roomDown - HEAD - PAD) / widest;
  const labelled = longest * 7.4 + 18;
  // Labels are worth a little scrolling, and no more.
  const hasLabels =
    headroom > 20 && layers.length * (labelled + 20) < Math.max(roomAcross * 1.25, 700);
  const dot = clamp(headroom - 2, 7, 14);
  const [wide, tall] = hasLabels ? [labelled, 24] : [dot, dot];
  const pitch = Math.max(spread(wide), wide + 20);
  const rise = clamp(headroom, tall + 2, 76);
  const width = (layers.length - 1) * pitch + wide + 2 * PAD;
  const height = Math.max(widest * rise + HEAD + PAD, roomDown);
  const x = (depth) => PAD + wide / 2 + depth * pitch;
  const points = places.map(([depth, offset]) => [
    x(depth),
    (height + HEAD - PAD) / 2 + offset * rise,
  ]);

  const curve = (from, to) => {
    const [[x1, y1], [x2, y2]] = [points[from], points[to]];
    if (x1 === x2) return `M${x1} ${y1}Q${x1 + wide / 2 + pitch / 4} ${(y1 + y2) / 2} ${x2} ${y2}`;
    return `M${x1} ${y1}C${(x1 + x2) / 2} ${y1} ${(x1 + x2) / 2} ${y2} ${x2} ${y2}`;
  };
  const isOnward = ([from, to]) => places[to][0] > places[from][0];
  const strand = (list) => list.map(([from, to]) => curve(from, to)).join("");
  const onward = svg("path.edge", { d: strand(edges.filter(isOnward)) });
  const others = svg("path.edge.back", { d: strand(edges.filter((edge) => !isOnward(edge))) });
  const lit = svg("path.edge.lit");
  const depths = layers.map((_, depth) => svg("text.depth", { x: x(depth), y: HEAD - 10 }, depth));

  const nodes = points.map(([cx, cy], node) => {
    const onkeydown = (event) => {
      const towards = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
      if (towards) nodes[node + towards]?.focus();
      else if (event.key === "Enter" || event.key === " ") onPick(node);
      else return;
      event.preventDefault();
    };
    const name = labels[node];
    return svg(
      goals.includes(node) ? "g.node.goal" : "g.node",
      {
        transform: `translate(${cx} ${cy})`,
        role: "button",
        "aria-label": name,
        onclick: () => onPick(node),
        onkeydown,
      },
      svg("title", {}, name),
      svg("rect", { x: -wide / 2, y: -tall / 2, width: wide, height: tall, rx: tall / 2 }),
      hasLabels && svg("text", {}, name),
    );
  });

  function light(trail, frame) {
    const [passed, here] = [new Set(trail), trail.at(-1)];
    lit.setAttribute("d", strand(trail.slice(1).map((to, index) => [trail[index], to])));
    nodes.forEach((each, node) => {
      each.classList.toggle("passed", passed.has(node));
      each.classList.toggle("here", node === here);
      each.setAttribute("tabindex", node === (here ?? 0) ? 0 : -1);
    });
    const [x, y] = points[here ?? 0];
    frame.scrollTo(x - frame.clientWidth / 2, y - frame.clientHeight / 2);
  }

  const described = { role: "group", "aria-label": "State graph" };
  return {
    picture: svg("svg", { width, height, ...described }, depths, others, onward, lit, nodes),
    light,
  };
}
