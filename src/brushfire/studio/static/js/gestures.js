// Mouse, touch and keyboard on a stage, reduced to press, drag, release and hover, or to the camera.

const TOUCH_SLOP = 6; // pixels that a finger may wander before it is taken to be drawing
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const KEY_STEP_PIXELS = 8;

export function followPointer(stage) {
  const { canvas, camera } = stage;
  const held = new Map();
  let mode = null; // "tool", "camera", or "undecided" while one finger may yet become two
  let origin = null;

  const place = (event) => {
    const { left, top } = canvas.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };
  const press = (at) => (mode = stage.press(stage.spotAt(at)) ? "tool" : "camera");

  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    held.set(event.pointerId, (origin = place(event)));
    stage.cursor = null;
    if (held.size > 1 || event.button !== 0) {
      stage.release();
      mode = "camera";
    } else if (event.pointerType === "touch") {
      mode = "undecided";
    } else {
      press(origin);
    }
  });

  canvas.addEventListener("pointermove", (event) => {
    const now = place(event);
    if (!held.has(event.pointerId)) return stage.hover(stage.spotAt(now));
    if (mode === "undecided") {
      if (distance(now, origin) < TOUCH_SLOP) return;
      press(origin);
    }
    const before = [...held.values()];
    held.set(event.pointerId, now);
    if (mode === "tool") return stage.drag(stage.spotAt(now, origin));
    const after = [...held.values()];
    const [from, to] = [middle(before), middle(after)];
    camera.pan(to[0] - from[0], to[1] - from[1]);
    if (after.length === 2) {
      camera.zoom(distance(...after) / Math.max(distance(...before), 1), ...stage.inPane(to));
    }
    stage.moved();
  });

  for (const ending of ["pointerup", "pointercancel"]) {
    canvas.addEventListener(ending, (event) => {
      if (!held.delete(event.pointerId)) return;
      if (mode === "undecided" && ending === "pointerup" && press(origin) === "camera") {
        stage.hover(stage.spotAt(origin)); // a finger has no other way to hover
      }
      stage.release();
    });
  }

  canvas.addEventListener(
    "pointerleave",
    (event) => event.pointerType === "touch" || stage.hover(null),
  );
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 20 : 1) * (event.ctrlKey ? 4 : 1);
      camera.zoom(2 ** (-pixels / 400), ...stage.inPane(place(event)));
      stage.moved();
    },
    { passive: false },
  );
}

// Arrows move a cursor, Enter presses there, and Shift with an arrow drags.
export function followKeyboard(stage) {
  const { canvas, camera } = stage;
  const spot = () => ({ cell: stage.cursor, point: stage.cursor.map((at) => at + 0.5), reach: 0 });

  canvas.addEventListener("keydown", (event) => {
    if (!camera.box || !(event.key in ARROWS || event.key === "Enter")) return;
    event.preventDefault();
    stage.cursor ??= stage.within(
      camera.world(camera.width / 2, camera.height / 2).map(Math.floor),
    );
    if (event.key === "Enter") {
      stage.press(spot());
      stage.release();
    } else {
      if (event.shiftKey && !stage.isPressed) stage.press(spot());
      const stride = Math.max(Math.floor(KEY_STEP_PIXELS / camera.scale), 1);
      stage.cursor = stage.within(
        stage.cursor.map((at, axis) => at + ARROWS[event.key][axis] * stride),
      );
      camera.reveal(stage.cursor);
      stage.drag(spot());
    }
    stage.hover(spot());
    stage.moved();
  });
  canvas.addEventListener(
    "keyup",
    (event) => event.key === "Shift" && stage.cursor && stage.release(),
  );
  canvas.addEventListener("blur", () => {
    if (!stage.cursor) return;
    stage.cursor = null;
    stage.release();
    stage.hover(null);
    stage.moved();
  });
}

const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
const middle = (points) =>
  [0, 1].map((axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length);
