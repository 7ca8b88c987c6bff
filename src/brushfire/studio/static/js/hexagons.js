// Hexagons that stand on a point, with odd rows shifted right. Heights are measured in rows.

export const ROW_HEIGHT = Math.sqrt(3) / 2; // of a hexagon's width
export const OVERHANG = 1 / 6; // how far a point reaches into the next row

export const shiftOf = (row) => (row % 2 ? 0.5 : 0);

export function hexagonAt([down, across]) {
  const near = [Math.floor(down - 0.5), Math.floor(down + 0.5)].map((row) => {
    const col = Math.floor(across - shiftOf(row));
    const away = Math.hypot((down - row - 0.5) * ROW_HEIGHT, across - col - 0.5 - shiftOf(row));
    return { cell: [row, col], away };
  });
  return (near[0].away < near[1].away ? near[0] : near[1]).cell;
}

// Trace a row's upper edge (`side` -1) or its lower one (1), from one column's left to another's.
function zigzag(path, camera, row, side, from, to) {
  const step = Math.sign(to - from) / 2 || 1;
  for (let col = from; (to - col) * step >= 0; col += step) {
    const reach = 0.5 + (col % 1 ? OVERHANG : -OVERHANG);
    path.lineTo(camera.x(col + shiftOf(row)), camera.y(row + 0.5 + side * reach));
  }
}

// The outline of the part of a row that is in sight.
export function rowOutline(camera, row) {
  const [, left, , right] = camera.window;
  const path = new Path2D();
  zigzag(path, camera, row, -1, left, right);
  zigzag(path, camera, row, 1, right, left);
  return path;
}

// Every edge that is in sight, once.
export function honeycomb(camera) {
  const [top, left, bottom, right] = camera.window;
  const path = new Path2D();
  for (let row = top; row < bottom; row++) {
    const [upper, lower] = [camera.y(row + OVERHANG), camera.y(row + 1 - OVERHANG)];
    for (let col = right; col >= left; col--) {
      path.moveTo(camera.x(col + shiftOf(row)), lower);
      path.lineTo(camera.x(col + shiftOf(row)), upper);
    }
    zigzag(path, camera, row, -1, left, right);
  }
  return path;
}
