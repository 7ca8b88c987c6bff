// A line chart of a view's `history`: rows of a tick and then one count for each series.

import { numeral, setText, svg, whenChanged } from "./dom.js";

const [WIDTH, HEIGHT, TOP, BASE] = [286, 112, 16, 96];
const DASHES = ["none", "6 3", "2 3", "8 3 2 3"]; // so that colour is not the only difference

export function chart(channel, label, colours) {
  const lines = colours.map((colour, index) =>
    svg("polyline", { style: { stroke: `var(--${colour})`, strokeDasharray: DASHES[index] } }),
  );
  const most = svg("text", { x: 0, y: TOP - 5 });
  const first = svg("text", { x: 0, y: HEIGHT - 2 });
  const last = svg("text", { x: WIDTH, y: HEIGHT - 2, "text-anchor": "end" });
  const axes = [TOP, BASE].map((y) => svg("line.axis", { x1: 0, x2: WIDTH, y1: y, y2: y }));

  const draw = whenChanged((history) => {
    const [from, to] = [history[0][0], history.at(-1)[0]];
    const top = Math.max(1, ...history.flatMap((entry) => entry.slice(1)));
    const rows = history.length > 1 ? history : [history[0], [from + 1, ...history[0].slice(1)]];
    const x = (tick) => ((tick - from) / Math.max(to - from, 1)) * WIDTH;
    const y = (count) => BASE - (count / top) * (BASE - TOP);
    lines.forEach((line, index) => {
      const isUsed = rows.some((entry) => entry[index + 1] > 0);
      const points = rows.map(
        (entry) => `${x(entry[0]).toFixed(1)},${y(entry[index + 1]).toFixed(1)}`,
      );
      line.setAttribute("points", isUsed ? points.join(" ") : "");
    });
    setText(most, numeral(top));
    setText(first, numeral(from));
    setText(last, `tick ${numeral(to)}`);
  });
  channel.paintWith(({ history }) => draw(history));
  const attributes = { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": label };
  return svg("svg.chart", attributes, axes, lines, most, first, last);
}
