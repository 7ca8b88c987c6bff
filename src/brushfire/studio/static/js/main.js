// The shell: it connects, builds each view when it is first shown, and follows the address.

import { h } from "./dom.js";
import { Link } from "./link.js";
import { Screen } from "./screen.js";
import { tabStore } from "./storage.js";
import { theme } from "./theme.js";
import { balls } from "./views/balls.js";
import { games } from "./views/games.js";
import { jugs } from "./views/jugs.js";
import { life } from "./views/life.js";
import { map } from "./views/map.js";
import { puzzles } from "./views/puzzles.js";
import { wildfire } from "./views/wildfire.js";
import { zombies } from "./views/zombies.js";
import { button, iconButton } from "./widgets.js";

const VIEWS = { jugs, puzzles, games, map, zombies, wildfire, life, balls };

const [nav, main, offline] = ["nav", "main", "#offline"].map((name) =>
  document.querySelector(name),
);
const screens = new Map();
const tabs = new Map();
const label = (name) => name[0].toUpperCase() + name.slice(1);
let shown = null;

const link = new Link({
  onHello(hello) {
    theme.ramps = hello.ramps;
    offline.hidden = true;
    document.querySelector("#title").textContent = hello.title;
    for (const name of hello.views) {
      if (!tabs.has(name)) tabs.set(name, makeTab(name));
    }
    nav.replaceChildren(...hello.views.map((name) => tabs.get(name)));
    follow();
  },
  onClose(reason) {
    const words = reason || `The studio has stopped, or the connection was lost. ${whatIsKept()}`;
    offline.replaceChildren(
      `${words} `,
      button("Reconnect", () => link.connect()),
    );
    offline.hidden = false;
  },
});

// A view's tab leads back to the place where it was left.
function makeTab(name) {
  const onclick = () => (tab.href = tabStore.get(`tab ${name}`) ?? `#${name}`);
  const tab = h("a", { href: `#${name}`, onclick }, label(name));
  return tab;
}

function whatIsKept() {
  if (link.hello?.isLearner) return "What was drawn ends with your program. Run it again, then";
  const isAll = [...screens.values()].every(({ channel }) => channel.backup.isCurrent);
  return `Your scene is kept in this tab${isAll ? "" : ", but for its last moments"}.`;
}

function follow() {
  if (!link.hello) return;
  const [, wanted, query] = location.hash.match(/^#?([^?]*)\??(.*)$/s);
  const name = link.hello.views.includes(wanted) ? wanted : link.hello.first;
  if (name !== wanted) history.replaceState(null, "", `#${name}`);
  if (!screens.has(name)) {
    screens.set(name, new Screen(link.channel(name), label(name), VIEWS[name]));
    main.append(screens.get(name).element);
  }
  if (shown !== screens.get(name)) shown?.leave();
  shown = screens.get(name);
  for (const [other, tab] of tabs) tab.ariaCurrent = other === name ? "page" : null;
  document.title = `${label(name)} · brushfire studio`;
  shown.enter(new URLSearchParams(name === wanted ? query : ""));
}

document.querySelector("header").append(iconButton("theme", "Switch light and dark", theme.toggle));
addEventListener("hashchange", follow);
addEventListener("focus", () => link.connect());
addEventListener("keydown", (event) => shown?.press(event));
link.connect();
