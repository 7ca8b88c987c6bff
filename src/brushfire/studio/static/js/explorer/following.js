// The user's file: each saved version is taken up, and a line above the board says how that went.

import { h, setText } from "../dom.js";

export function fileNews(explorer) {
  const element = h("p.file-news", { role: "status", hidden: true });
  let asked = null; // the facts and the version for which the file was last read again
  let news = null; // what came of that, and the address for which it holds

  async function reread() {
    const { isKept, error, path } = await explorer.reread();
    if (!path) return;
    const where = isKept ? "" : " The position is no longer in reach, so the board has gone back.";
    news = { words: `Your file was read again.${error ? "" : where}`, at: explorer.addresses.here };
    explorer.channel.repaint();
  }

  explorer.paintWith(({ facts, file }) => {
    const isOwn = facts.name === "own";
    const isNew = isOwn && file.version !== facts.version;
    const isAsked = asked?.facts === facts && asked.version === file.version;
    if (isNew && !isAsked && !explorer.channel.isBusy) {
      asked = { facts, version: file.version };
      reread();
    }
    const fault = isOwn && file.fault;
    element.hidden = !fault && news?.at !== explorer.addresses.here;
    element.dataset.mood = fault ? "bad" : "";
    setText(element, fault ? `${fault.error}\nThe last good version stays.` : (news?.words ?? ""));
  });
  return element;
}
